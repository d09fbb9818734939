// Seeded random turns, each followed by an undo. `ROUNDS=500 npm test -- integration undo-random` runs longer, and SEED
// picks other ones.

import { basename, dirname } from "node:path";
import { expect, test } from "vitest";
import { sh } from "../support/git.js";
import { seeded } from "../support/random.js";
import { filesIn, undoing } from "../support/undo.js";

const { ROUNDS = 32, SEED = "undo" } = process.env;
const RECORDED = ["a", "b", "draft", "src/c", "src/deep/d", "lib/e", "stashed", "theirs"];
const UNRECORDED = ["build/f", "build/run/g", "src/h.log", "../away/i", "../away/box/j"];
const UNRECORDED_FOLDERS = ["build", "build/run", "../away/box"];
const FREE = ["new", "src/new", "web/c", "build/new", "../away/new"];
const FOLDERS = ["src", "src/deep", "lib", "build/run", "../away/box", "web"];
const GIT = [
  "git add -A; git commit -qm agent",
  "git switch -q other",
  "git switch -qc fix",
  "git merge -q --no-edit other",
  "git rebase -q other",
  "git stash pop -q",
  "git stash -qu",
  "git reset -q --hard",
  "git reset -q --soft HEAD~1",
  "git -C lib commit -qam agent",
];

/** Every line of the user's is unique, and begins with "user". */
const SET_UP = `
  own() { mkdir -p "$(dirname "$1")"; for n in 1 2 3 4 5; do echo "user $1 $n"; done > "$1"; }
  git init -q; printf 'build/\\n*.log\\n' > .gitignore
  for path in a b src/c src/deep/d; do own $path; done
  git add -A; git commit -qm first; echo "user second" >> src/c; git commit -qam second
  git switch -qc other; sed -i '1i user other' a; own theirs; git add -A; git commit -qm other; git switch -q main
  sed -i '3i user stash' src/c; own stashed; git stash -qu
  echo "user uncommitted" >> b; own draft
  for path in ${UNRECORDED.join(" ")} lib/e; do own $path; done
  cd lib; git init -q; git add -A; git commit -qm first`;

function anyCommand(random) {
  const pick = (...lists) => lists.flat()[random(lists.flat().length)];
  const file = () => pick(RECORDED, UNRECORDED, FREE);
  const kinds = [
    () => `echo agent ${random(1000)} >> ${file()}`,
    () => `sed -i '2i agent' ${file()}`,
    () => `rm ${file()}`,
    () => `cp -p ${file()} ${pick(FREE)}`,
    () => `mv ${file()} ${file()}`,
    () => `mv ${pick(UNRECORDED)} ${pick(RECORDED, FREE)}`,
    () => `mv ${pick(RECORDED)} ${pick(FREE)}`,
    () => `mv ${pick(FOLDERS)} ${pick(FOLDERS, ["pkg", "build/moved", "../away/moved"])}`,
    () => {
      const to = pick(FREE);
      return `mv ${pick(UNRECORDED)} ${to} && sed -i '2i agent' ${to}`;
    },
    () => {
      const from = pick(UNRECORDED);
      return `top=$PWD; cd ${dirname(from)} && mv ${basename(from)} "$top/taken" && sed -i '2i agent' "$top/taken"`;
    },
    () => `find ${pick(UNRECORDED_FOLDERS)} -type f -exec mv {} . \\; ; sed -i '2i agent' f g j`,
    () => {
      const from = pick(UNRECORDED_FOLDERS);
      return `${pick([`cp -r ${from} copy`, `tar cf - ${from} | tr '\\0' '\\n' > packed`])} && rm -r ${from}`;
    },
    () => pick(GIT),
    () => pick(GIT),
  ];
  return pick(kinds)();
}

const usersLines = (files) => Object.values(files).flatMap((text) => text.match(/^user .*$/gm) ?? []);
const seeds = Array.from({ length: ROUNDS }, (_, index) => `${SEED}-${index}`);

test.each(seeds)("an undo takes nothing of the user's, spares git, and can be undone (%s)", async (seed) => {
  const random = seeded(seed);
  const { box, thread, run, undo, undoRestore } = await undoing();
  sh(box, SET_UP);
  const disk = () => ({ project: filesIn(box.ws), away: filesIn(box.path("../away")) });
  const onDisk = ({ project, away }) => new Set([...usersLines(project), ...usersLines(away)]);
  const shape = () => sh(box, "find . ../away -name .git -prune -o -printf '%p %y %m\\n' | sort");
  const repositories = () => sh(box, "find . ../away -path '*/.git/*' -type f -exec md5sum {} + | sort");
  const before = disk();
  const stash = sh(box, "git rev-parse stash");

  const commands = Array.from({ length: 2 + random(7) }, () => anyCommand(random));
  const story = commands.join("\n");
  await run(...commands, "echo agent > made; echo '# agent' >> .gitignore");
  const after = { disk: disk(), shape: shape(), repositories: repositories() };
  const { status, stderr } = await undo();
  const undone = disk();

  const stillThere = onDisk(undone);
  // A pop that fails half way writes files and keeps the stash, which is where they were before the turn.
  const isStillStashed = sh(box, "git stash list --format=%H").includes(stash);
  const isSafe = (line) => stillThere.has(line) || (isStillStashed && line.startsWith("user stash"));
  const lost = [...onDisk(after.disk)].filter((line) => !isSafe(line));
  expect(lost, story).toEqual([]);
  expect(repositories(), story).toBe(after.repositories);
  sh(box, "find . ../away -name .git -type d | while read -r git; do git --git-dir=$git fsck --no-dangling; done");
  const gone = UNRECORDED.filter(
    (path) => !(path in after.disk.project || path.slice("../away/".length) in after.disk.away),
  );
  if (gone.length === 0 || !/Left made\..* is gone/.test(stderr)) expect(undone.project.made, story).toBeUndefined();
  if (status === 0 && !stderr.includes("Git changed")) {
    const recorded = ({ project }) => Object.entries(project).filter(([path]) => !/^build\/|\.log$/.test(path));
    expect(Object.fromEntries(recorded(undone)), story).toEqual(Object.fromEntries(recorded(before)));
  }

  // The undo ran in another process.
  await thread.open();
  expect(await thread.entries("restore"), story).toHaveLength(1);
  await undoRestore();
  expect({ disk: disk(), shape: shape(), repositories: repositories() }, story).toEqual(after);
});
