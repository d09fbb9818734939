import { expect, test } from "vitest";
import { start } from "../support/core.js";

test("a write that is repeated after the file changed is refused, and made once the file is read again", async () => {
  const go = async ({ write, read, fs, ws, say }) => {
    await write(`${ws}/a`, "A\n");
    fs.writeFileSync(`${ws}/a`, "B\n");
    say((await write(`${ws}/a`, "A\n")).error.message);
    await read(`${ws}/a`);
    await write(`${ws}/a`, "A\n");
  };
  const { box } = await start({ turns: { go } });
  const { stdout } = await box.tiller(["run", "--model", "acp:mock", "--approve", "all", "go"]);
  expect([stdout, box.read("a")]).toEqual([expect.stringContaining("Read it again."), "A\n"]);
});

test("threads in two processes that write one file at once lose no write that was answered as made", async () => {
  const go = async ({ write, read, ws }) => {
    for (let made = 0; made < 20; ) {
      const { content } = (await read(`${ws}/a`)).result;
      if (!(await write(`${ws}/a`, `${content}${process.pid} ${made}\n`)).error) made++;
    }
  };
  const { box } = await start({ turns: { go } });
  box.write("a", "");
  const run = () => box.tiller(["run", "--model", "acp:mock", "--approve", "all", "go"]);
  await Promise.all([run(), run()]);
  expect(new Set(box.read("a").trim().split("\n")).size).toBe(40);
});
