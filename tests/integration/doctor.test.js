import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";

const bySubject = (findings) =>
  Object.fromEntries(findings.map(({ subject, health, text }) => [subject, `${health}: ${text}`]));

test("what is only missing is named with its fix, and is no failure", async () => {
  const box = new Sandbox();
  const { status, stdout } = await box.tiller(["doctor", "--json"], { env: { SHELL: "/bin/false" } });
  expect([status, bySubject(JSON.parse(stdout))]).toMatchObject([
    0,
    {
      service: expect.stringMatching(/^ok/),
      agents: expect.stringMatching(/^missing: .*`tiller agents`/),
      git: expect.stringMatching(/^ok: git version/),
      keychain: expect.stringMatching(/^missing: .*environment variable/),
      sandbox: expect.stringMatching(/^ok: .*bwrap/),
    },
  ]);
});

test("what is wrong fails, and no secret is shown", async () => {
  const box = new Sandbox().mock({ settings: { env: { API_KEY: "sk-SECRET" } } });
  box.agent({ id: "gone", command: "no-such-program", args: ["--token", "sk-SECRET"] });
  box.agent({ id: "line", command: "API_KEY=SECRET my-agent" }).agent({ id: "flag", command: "my-agent --key SECRET" });
  box.agent({ id: "far", url: "wss://user:SECRET@agent.example/acp?key=SECRET" });
  box.write("../bin/git", "#!/bin/sh\necho git version 2.9.1", { mode: 0o755 });
  const env = { PATH: `${box.path("../bin")}:${box.env.PATH}`, OPENAI_API_KEY: "sk-SECRET" };
  const { status, stdout, stderr } = await box.tiller(["doctor"], { env });
  expect([status, stdout + stderr]).toEqual([1, expect.not.stringContaining("SECRET")]);
  expect(stdout).toMatch(/ok +acp:mock.*wrong +acp:gone .*no-such-program.*wrong +git .*2\.9\.1 is too old/s);
});

test("an agent without its interpreter, a broken mcp.json and a misspelt key are found", async () => {
  const box = new Sandbox().write("../out/agent", "#!/usr/bin/env no-such-node\n", { mode: 0o755 });
  const settings = { agents: [{ id: "script", command: box.path("../out/agent") }], agnets: [] };
  box.write(`${box.data}/settings.json`, JSON.stringify(settings)).write(`${box.data}/mcp.json`, '{"mcpServers":{ ');
  expect(bySubject(await box.json(["doctor"]))).toMatchObject({
    "acp:script": expect.stringMatching(/^wrong: .*needs no-such-node/),
    mcp: expect.stringMatching(/^wrong: .*mcp\.json, line 1/),
    settings: expect.stringContaining("agnets"),
  });
});

test("a home that cannot be used is a finding too", async () => {
  const box = new Sandbox().write("file", "");
  const { status, stdout } = await box.tiller(["doctor"], { env: { TILLER_HOME: box.path("file/home") } });
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^wrong +service .*file\/home/)]);
});

test("bash completes commands and flags", async () => {
  const box = new Sandbox();
  box.write("completions", (await box.tiller(["completions", "bash"])).stdout);
  const complete = (...words) => {
    const line = ["tiller", ...words];
    const script = `. ./completions; COMP_WORDS=(${line.join(" ")}); COMP_CWORD=${words.length}
      _tiller tiller ${line.at(-1)} ${line.at(-2)}; echo $COMPREPLY`;
    return execFileSync("bash", ["-c", script], { cwd: box.ws, encoding: "utf8" }).trim();
  };
  expect([complete("doc"), complete("run", "--sand")]).toEqual(["doctor", "--sandbox"]);
});
