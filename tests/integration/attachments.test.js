import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";
import { PNG } from "../support/png.js";

const capabilities = { promptCapabilities: { image: true, embeddedContext: true } };
const blocks = (box) => box.sent("session/prompt").at(-1).prompt;

test("the picker matches loosely and leaves out what is ignored", async () => {
  const { box, thread } = await start();
  for (const path of ["src/main.rs", "src/Domain.rs", "target/main.rs", ".git/main", ".github/ci.yml"])
    box.write(path, "");
  box.write(".gitignore", "\ufefftarget/\r\n");
  expect(await thread.call("files_search", { query: "MAINrs" })).toEqual(["src/main.rs", "src/Domain.rs"]);
  expect(await thread.call("files_search", { query: "ciyml" })).toEqual([".github/ci.yml"]);
});

test("a mentioned file is embedded; a large, binary or outside one is linked", async () => {
  const { box, thread } = await start({ capabilities });
  box
    .write("a b.txt", "one\r\n")
    .write("big", "x".repeat(300_000))
    .write("bin", Buffer.from([0xff]))
    .write("../out/o", "o");
  const text = 'See @"a b.txt", no: @"a b.txt" (@big), @bin and @../out/o. Mail me@big or @nobody.';
  await thread.turn(text);
  const uri = (path) => pathToFileURL(box.path(path)).href;
  expect(blocks(box)).toMatchObject([
    { type: "text", text },
    { type: "resource", resource: { uri: uri("a b.txt"), text: "one\n" } },
    ...["big", "bin", "../out/o"].map((path) => ({ type: "resource_link", uri: uri(path) })),
  ]);
});

test("a mention may stand in quotes or before punctuation, and a folder can be one", async () => {
  const { box, thread } = await start();
  for (const path of ["a.md", "src/b (1).rs", "src/[id].ts"]) box.write(path, "");
  const mentioned = (text) => thread.call("files_mentioned", { text });
  for (const text of ["@a.md's", "@a.md’s", "`@a.md`", "**@a.md**", "[@a.md]", "@a.md:12", "@a.md...", "看，@a.md。"]) {
    expect(await mentioned(text), text).toEqual(["a.md"]);
  }
  expect(await mentioned('@src/[id].ts, @"src/b (1).rs" @src.')).toEqual(["src/[id].ts", "src/b (1).rs", "src/"]);
  expect(await mentioned("me@a.md @a.mdx @src.old @")).toEqual([]);
  expect((await thread.call("files_search", { query: "src" }))[0]).toBe("src/");
});

test("an agent without those capabilities gets a link, and a note says that the image stayed", async () => {
  const { box, thread } = await start();
  box.write("a", "one");
  await thread.call("image_attach", { name: "shot", data: PNG });
  await thread.turn("@a");
  expect(blocks(box).map((block) => block.type)).toEqual(["text", "resource_link"]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("takes no images")]);
  expect((await thread.open()).session.agent.images).toBe(false);
});

test("an attached image survives a restart and goes with the message", async () => {
  const started = await start({ capabilities });
  const { box } = started;
  box.write("../out/my shot.png", Buffer.from(PNG, "base64"));
  await started.thread.call("image_attach_file", { path: box.path("../out/my shot.png") });
  const thread = await restart(started.thread);
  await thread.turn("");
  expect(blocks(box)).toEqual([{ type: "image", mimeType: "image/png", data: PNG }]);
  const [{ images }] = await thread.entries("user");
  expect(await thread.call("image_read", { imageId: images[0].id })).toMatchObject({ data: PNG });
  expect(await thread.state()).toMatchObject({ images: [], summary: { title: "my shot.png" } });
});

test("what is no image, or too large, is refused by name", async () => {
  const { box, thread } = await start();
  await expect(thread.call("image_attach", { name: "a.png", data: btoa("<svg/>") })).rejects.toThrow(
    "a.png is not a PNG",
  );
  box.write("b.png", Buffer.alloc(11 << 20));
  await expect(thread.call("image_attach_file", { path: box.path("b.png") })).rejects.toThrow("b.png is over 10 MiB");
});

test("earlier prompts come latest first, this thread's before the project's others", async () => {
  const { core, thread } = await start();
  await thread.turn("one");
  await thread.turn("two");
  await (await core.newThread()).turn("elsewhere");
  expect(await thread.call("thread_prompts")).toEqual(["two", "one", "elsewhere"]);
});
