import { execFileSync } from "node:child_process";

export function git(box, folder, ...args) {
  const author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
  return execFileSync("git", [...author, ...args], { cwd: folder, env: box.env, encoding: "utf8", stdio: "pipe" });
}

/** Makes the project a repository with one commit of these files. */
export function commitFiles(box, files) {
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  git(box, box.ws, "init");
  git(box, box.ws, "add", "--all");
  git(box, box.ws, "commit", "--message", "First");
}

/** Lets any git command of a test, or of its agent, commit and clone from a folder. */
export function configureGit(box) {
  const settings =
    '[user]\nname=Test\nemail=test@localhost\n[init]\ndefaultBranch=main\n[protocol "file"]\nallow=always\n';
  box.write(`${box.home}/.gitconfig`, settings);
}

/** Runs a shell line as the user, and returns what it printed. */
export function sh(box, line, cwd = box.ws) {
  return execFileSync("sh", ["-ec", line], { cwd, env: box.env, encoding: "utf8", stdio: "pipe" }).trim();
}
