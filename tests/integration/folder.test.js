import { describe, expect, test } from "vitest";
import { NINE } from "../support/committing.js";
import { Core, start } from "../support/core.js";
import { sh } from "../support/git.js";
import { binary } from "../support/sandbox.js";

describe("a thread's files", () => {
  test("are listed folder by folder, and read as what they are", async () => {
    const { box, thread } = await start();
    box.write(".gitignore", "built\n").write("built/x", "").write("B.txt", "\ufeffé\r\n").write("a.bin", "\0");
    box
      .write("wide.txt", Buffer.from("\ufeffwide", "utf16le"))
      .write("p.png", Buffer.from("89504e470d0a1a0a0000000d", "hex"));
    sh(box, "git init -q; mkfifo pipe; truncate -s 9M huge");
    const entries = await thread.call("files_list", { folder: "" });
    expect(entries.slice(0, 4).map(({ name, isIgnored }) => name + (isIgnored ? "!" : ""))).toEqual([
      "built!",
      ".gitignore",
      "a.bin",
      "B.txt",
    ]);
    const read = async (path) => (await thread.call("file_read", { path })).content;
    expect([(await read("B.txt")).text, (await read("wide.txt")).text, (await read("p.png")).mimeType]).toEqual([
      "é\r\n",
      "wide",
      "image/png",
    ]);
    for (const path of ["a.bin", "pipe", "huge"]) expect((await read(path)).type).toBe("other");
    await expect(read("absent")).rejects.toThrow("There is no file");
    const { path, stamp: known } = await thread.call("file_read", { path: box.path("B.txt") });
    expect([path, (await thread.call("file_read", { path, known })).content]).toEqual(["B.txt", null]);
  });

  test("a mention with lines sends those lines", async () => {
    const initialize = () => ({
      protocolVersion: 1,
      agentCapabilities: { promptCapabilities: { embeddedContext: true } },
    });
    const { box, thread } = await start({ methods: { initialize } });
    box.write("a", NINE).write("b c", NINE);
    const text = 'See @a#L2-L3, and @"b c#L9".';
    expect(await thread.call("files_mentioned", { text })).toEqual(["a#L2-L3", "b c#L9"]);
    await thread.turn(text);
    expect(
      box
        .sent("session/prompt")[0]
        .prompt.slice(1)
        .map(({ resource }) => resource),
    ).toMatchObject([
      { uri: `file://${box.ws}/a#L2-L3`, text: "two\nthree\n" },
      { uri: `file://${box.ws}/b%20c#L9`, text: "nine\n" },
    ]);
  });
});

describe("the user's terminal", () => {
  async function opened() {
    const world = await start({}, { SHELL: "/bin/bash" });
    const { id, name } = await world.thread.call("shell_start");
    const type = (text, core = world.core) => core.call("shell_write", { id, text });
    const shows = (text, core = world.core) =>
      expect.poll(async () => (await core.call("shell_read", { id, from: 0 })).text).toContain(text);
    return { ...world, id, name, type, shows };
  }

  test("is their shell in the thread's folder, outlasts its client, and ends with all that it started", async () => {
    const { box, core, thread, id, name, type, shows } = await opened();
    await core.call("shell_resize", { id, columns: 91, rows: 17 });
    await type("echo $PWD $(stty size); kept=$((6 * 7)); sleep 600 &\nsleep 500\n");
    await shows(`${box.ws} 17 91`);
    await expect.poll(() => box.children().some(({ command }) => command === "sleep 500 ")).toBe(true);
    expect(await core.call("shell_status", { id })).toEqual(["sleep", "sleep"]);
    await core.disconnect();
    const later = new Core(box);
    expect(await later.call("shells_list", { threadId: thread.id })).toEqual([{ id, name: "bash" }]);
    await type("\x03", later);
    await shows("^C", later);
    await type("echo is $kept\n", later);
    await shows("is 42", later);
    await later.call("thread_delete", { threadId: thread.id });
    expect([name, box.children()]).toEqual(["bash", []]);
  });

  test("speaks for the user, and leaves the list when it exits", async () => {
    const { box, thread, type, shows } = await opened();
    box.write(".tiller/project.json", '{"check": "true"}');
    await type(`${binary("tiller")} trust .\n`);
    await shows("Trusted");
    await type("exit\n");
    await expect.poll(() => thread.call("shells_list")).toEqual([]);
  });
});
