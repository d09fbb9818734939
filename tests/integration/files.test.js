// The files that an agent reads and writes through Tiller, where no question about the edit comes between.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const DIRECT = { writePolicy: "direct" };

test("what the user adds between a read and a write survives, and the next read sees it", async () => {
  const go = async ({ read, write, fs, ws, say }) => {
    await read(`${ws}/a`);
    fs.appendFileSync(`${ws}/a`, "mine\n");
    await write(`${ws}/a`, "b\n");
    say((await read(`${ws}/a`)).result.content);
  };
  const { box, thread } = await start({ turns: { go }, settings: DIRECT });
  box.write("a", "a\n");
  expect(await thread.say("go")).toMatch(/mine\n$/);
  expect(box.read("a")).toMatch(/mine\n$/);
});

test.each([
  ["mock", { error: { code: -32002 } }],
  ["gemini-cli", { result: { content: "" } }],
])("%s is told of a missing file in the way it needs, and can create it in new folders", async (name, answer) => {
  const go = async ({ read, write, ws, say }) => {
    say(JSON.stringify(await read(`${ws}/new/d/x`)));
    await write(`${ws}/new/d/x`, "made\n");
  };
  const { box, thread } = await start({ name, turns: { go }, settings: DIRECT });
  expect(JSON.parse(await thread.say("go"))).toMatchObject(answer);
  expect(box.read("new/d/x")).toBe("made\n");
});

test("a file in GBK, Latin-1 or UTF-16 is neither read nor overwritten", async () => {
  const files = { gbk: "d6d0cec40a", latin: "636166e90a", wide: "fffe6100" };
  const go = async ({ read, write, fs, ws, say }) => {
    const outcome = async (path) => [
      (await read(path)).error.message,
      (await write(path, "x\n")).error.message,
      fs.readFileSync(path, "hex"),
    ];
    say(JSON.stringify(await Promise.all(["gbk", "latin", "wide"].map((name) => outcome(`${ws}/${name}`)))));
  };
  const { box, thread } = await start({ turns: { go }, settings: DIRECT });
  for (const [name, hex] of Object.entries(files)) box.write(name, Buffer.from(hex, "hex"));
  const refusal = (name) => expect.stringContaining(`${name} is not UTF-8`);
  expect(JSON.parse(await thread.say("go"))).toEqual(
    Object.entries(files).map(([name, hex]) => [refusal(name), refusal(name), hex]),
  );
});

test("a project opened through a link is inside; its neighbour is outside until that folder is allowed", async () => {
  const go = async ({ write, out, ws }) => {
    for (const path of [`${out}/link/a`, `${ws}-2/plan.md`, `${ws}-2/more.md`, `${out}/x`]) await write(path, "x");
  };
  const box = new Sandbox().mock({ turns: { go }, settings: DIRECT }).write("../project-2/keep", "");
  symlinkSync(box.ws, join(box.out, "link"));
  const thread = await new Core(box).newThread("acp:mock", join(box.out, "link"));
  await thread.send("go");
  expect(await thread.decide("allow_always")).toMatchObject({
    outside: true,
    title: expect.stringContaining("project-2/plan.md"),
  });
  expect(await thread.decide("reject_once")).toMatchObject({
    outside: true,
    title: expect.stringContaining("out/x"),
  });
  await thread.ended();
  expect(["a", "../project-2/more.md", "../out/x"].map((path) => box.read(path))).toEqual(["x", "x", null]);
});
