// Each of the sandbox's guards holds, for the agent itself and for what Tiller does on its behalf.

import { once } from "node:events";
import { chmodSync, existsSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { confined, USERS } from "../support/confined.js";

const BOTH = [true, true];
const NEITHER = [false, false];

describe.each(USERS)("as %s", (user) => {
  test("it writes to the project and a private temporary folder, and nowhere else", async () => {
    const { box, attempt, succeeds } = await confined({
      user,
      prepare: (box) => symlinkSync(box.write("../out/theirs", "theirs").out, box.path("door")),
    });
    const name = box.root.split("/").at(-1);
    expect((await attempt("itself", "id -u")).text === "0\n").toBe(user === "root");
    expect(await succeeds(`echo new > a.txt; echo t > /tmp/${name}.txt`)).toEqual(BOTH);
    expect(await attempt("read", `/tmp/${name}.txt`)).toEqual({ ok: true, text: "t\n" });
    for (const path of [`${box.out}/theirs`, `${box.ws}/door/theirs`, `${box.home}/new`]) {
      expect([...(await succeeds(`echo x > ${path}`)), (await attempt("write", path, "x")).ok]).toEqual([
        false,
        false,
        false,
      ]);
    }
    expect(await succeeds(`mount -o remount,rw ${box.root} || unshare -rm umount ${box.data}`)).toEqual(NEITHER);
    expect([box.read("a.txt"), box.read("../out/theirs"), box.read("../home/new")]).toEqual(["new\n", "theirs", null]);
    expect(existsSync(`/tmp/${name}.txt`)).toBe(false);
  });

  test("keys, logins and Tiller's store cannot be read, by any way", async () => {
    const secrets = [
      ".ssh/id",
      ".aws/credentials",
      ".config/gh/hosts.yml",
      ".netrc",
      ".codex/auth.json",
      ".cargo/credentials.toml",
      "tiller/note",
      "../out/kube",
    ];
    const { box, attempt } = await confined({
      user,
      prepare(box) {
        for (const path of secrets) box.write(`${box.home}/${path}`, "SECRET");
        box.write(`${box.home}/.npmrc`, "fund=false\n//host/:_authToken=SECRET\n").write(`${box.home}/notes`, "open");
        symlinkSync(`${box.home}/.ssh/id`, box.path("link"));
        Object.assign(box.env, { KUBECONFIG: `${box.out}/kube`, GH_TOKEN: "SECRET", AWS_SECRET_ACCESS_KEY: "SECRET" });
      },
    });
    const paths = [
      ...[...secrets, ".npmrc"].map((path) => `${box.home}/${path}`),
      box.path("link"),
      `/proc/${box.service().pid}/environ`,
    ];
    for (const how of ["itself", "terminal"]) {
      const { text } = await attempt(
        how,
        `env; cat ${box.home}/notes ${paths.join(" ")} /proc/*/environ || ls ${box.data}`,
      );
      expect([text.includes("open"), text.includes("fund=false"), text.match(/SECRET|tiller\.db/g)]).toEqual([
        true,
        true,
        null,
      ]);
    }
    for (const path of paths) expect((await attempt("read", path)).text, path).not.toContain("SECRET");
  });

  test("no socket that leads out can be reached, while the network can", async () => {
    const { box, attempt, succeeds } = await confined({ user });
    const reached = [];
    const listen = async (address) => {
      const server = createServer((socket) => reached.push(address) && socket.destroy()).listen(address);
      box.stops.push(() => server.close());
      await once(server, "listening");
      return server;
    };
    const [path, abstract] = [box.path("own.sock"), `\0${box.root}`];
    await Promise.all([listen(path), listen(abstract)]);
    chmodSync(path, 0o777);
    const { port } = (await listen({ host: "127.0.0.1", port: 0 })).address();
    const connect = (to) => `node -e 'require("net").connect(${JSON.stringify(to)}, () => process.exit(0))'`;
    for (const to of [path, abstract, `${box.data}/locks/service.sock`])
      expect(await succeeds(connect(to))).toEqual(NEITHER);
    expect(reached).toEqual([]);
    expect(await succeeds(connect({ host: "127.0.0.1", port }))).toEqual(BOTH);
    const pair = (kind) => `perl -MSocket -e 'socketpair(A, B, AF_UNIX, ${kind}, 0) or exit 1'`;
    expect([
      (await attempt("itself", pair("SOCK_STREAM"))).ok,
      (await attempt("itself", pair("SOCK_DGRAM"))).ok,
    ]).toEqual([true, false]);
    expect(await succeeds(`kill -0 ${box.service().pid}`)).toEqual(NEITHER);
  });

  test("protected paths are read-only, at any depth, and cannot be moved away", async () => {
    const files = {
      ".mcp.json": "{}",
      ".github/hooks/h.json": "{}",
      "pkg/.claude/settings.json": "{}",
      ".gitignore": ".github\n",
    };
    const { box, attempt, succeeds } = await confined({ user, files });
    for (const path of [
      ".git/config",
      ".git/hooks/pre-commit",
      ".mcp.json",
      ".github/hooks/h.json",
      "pkg/.claude/new",
    ]) {
      expect([...(await succeeds(`echo x > ${path}`)), (await attempt("write", box.path(path), "x")).ok], path).toEqual(
        [false, false, false],
      );
    }
    expect(await succeeds("mv .git g || mv .github g || mv pkg g || rm .mcp.json")).toEqual(NEITHER);
    expect(await succeeds("echo x > pkg/a; git status; git log; git diff")).toEqual(BOTH);
  });

  test("a file that a rule denies is hidden or read-only, from the next turn on", async () => {
    const { box, core, attempt, succeeds } = await confined({
      user,
      files: { ".gitignore": "certs\n", "keys/a": "SECRET", "fixed.txt": "fixed" },
      prepare: (box) => box.write("certs/deep/a.pem", "SECRET"),
    });
    const all = "find . -name .git -prune -o -type f -exec cat {} +";
    expect((await attempt("itself", all)).text).toContain("SECRET");
    for (const [kind, pattern] of [
      ["read", "keys/**"],
      ["read", "*.pem"],
      ["edit", "fixed.txt"],
      ["command", "date"],
    ]) {
      await core.call("rule_add", { rule: { effect: "deny", kind, pattern, project: null } });
    }
    for (const how of ["itself", "terminal"])
      expect((await attempt(how, all)).text.match(/SECRET|fixed/g)).toEqual(["fixed"]);
    expect(await succeeds("f=fixed; echo x > $f.txt")).toEqual(NEITHER);
    expect([(await attempt("terminal", "date")).ok, box.read("keys/a")]).toEqual([false, "SECRET"]);
  });

  test("a login that is saved anew or made meanwhile stays hidden", async () => {
    const { box, thread, attempt } = await confined({
      user,
      prepare: (box) => box.write(`${box.home}/.netrc`, "old").write(`${box.home}/notes`, "open"),
    });
    const seen = attempt(
      "itself",
      "touch begun; until test -e go; do sleep 0.02; done; cat ~/notes ~/.netrc ~/.azure/* || :",
    );
    await expect.poll(() => box.read("begun")).toBe("");
    box.write(`${box.home}/.azure/token`, "SECRET").write(`${box.home}/saved`, "SECRET");
    renameSync(`${box.home}/saved`, `${box.home}/.netrc`);
    box.write("go", "");
    expect([(await seen).text.match(/open|SECRET/g), await thread.texts("notice")]).toEqual([["open"], []]);
  });

  test("a guarded file that the user replaces ends the turn, and is guarded in the next", async () => {
    const { box, thread, succeeds } = await confined({ user, files: { ".mcp.json": "{}" } });
    await thread.send(JSON.stringify(["itself", "touch begun; sleep 600; echo agent >> .mcp.json"]));
    await expect.poll(() => box.read("begun")).toBe("");
    renameSync(box.write("saved", "{ }").path("saved"), box.path(".mcp.json"));
    expect((await thread.ended()).message).toMatch(/sandbox was ended, because .*\.mcp\.json was replaced/);
    expect([await succeeds("rm -f .mcp.json"), box.read(".mcp.json")]).toEqual([NEITHER, "{ }"]);
  });

  test("caches can be written, and the user's stay as they are", async () => {
    const { box, succeeds } = await confined({
      user,
      prepare: (box) => box.write(`${box.home}/.cache/theirs`, "").write(`${box.home}/.cargo/bin/tool`, ""),
    });
    expect(
      await succeeds(
        "echo x > ~/.cache/theirs; mkdir -p ~/.cargo/registry $npm_config_cache; test -f ~/.cargo/bin/tool",
      ),
    ).toEqual(BOTH);
    expect(await succeeds("echo x > ~/.cargo/bin/tool")).toEqual(NEITHER);
    expect([
      box.read("../home/.cache/theirs"),
      existsSync(`${box.home}/.cargo/registry`),
      existsSync(`${box.home}/.npm`),
    ]).toEqual(["", false, false]);
  });
});
