// A thread opens without reading the middle of a huge reply or the rest of a huge output.

import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";

/** The benchmarks have 50 MB, which a debug build takes a minute to index. */
const BYTES = 10_000_000;
const LITTLE = 500_000;
const line = "One line of very many.\n\n";
const values = { line, count: Math.ceil(BYTES / line.length) };
const whole = `FIRST\n\n${line.repeat(values.count)}LAST`;

/** What `work` returns, and how much the service read from files and sockets meanwhile. */
async function reading(box, work) {
  const read = () => Number(box.read(join("/proc", String(box.service().pid), "io")).match(/^rchar: (\d+)/)[1]);
  const before = read();
  return { result: await work(), bytes: read() - before };
}

/** In a new service, which has nothing in memory, and nothing left to index. */
async function afresh(thread) {
  await thread.core.call("search", { query: "first" });
  await thread.core.quit();
  const core = new Core(thread.core.box);
  await core.call("service_status");
  return core.thread(thread.id);
}

test("of a huge reply only the ends are read, and all of it comes to whoever asks as before", async () => {
  const huge = ({ say, line, count }) => say(`FIRST\n\n${line.repeat(count)}LAST`);
  const { box, thread: first } = await start({ values, turns: { huge } });
  await first.turn("huge");
  const thread = await afresh(first);

  const { result, bytes } = await reading(box, () => thread.call("thread_open", { excerpts: true }));
  const [cut] = result.cuts;
  const { text } = result.entries[cut.entryId];
  expect(bytes).toBeLessThan(LITTLE);
  expect([whole.startsWith(cut.head), whole.endsWith(text)]).toEqual([true, true]);
  expect(cut.head.length + cut.folded + text.length).toBe(whole.length);
  expect((await thread.call("thread_page", { from: 0, count: 50, excerpts: true })).cuts).toEqual([cut]);

  const released = await reading(box, () => thread.open());
  expect(released.bytes).toBeGreaterThan(BYTES);
  expect(released.result).not.toHaveProperty("cuts");
  expect(released.result.entries[cut.entryId].text === whole).toBe(true);
});

test("of a huge output only the start is read", async () => {
  const huge = ({ tool, line, count }) => {
    const content = [{ type: "content", content: { type: "text", text: `FIRST\n\n${line.repeat(count)}LAST` } }];
    tool({ toolCallId: "big", kind: "execute", status: "completed", content });
  };
  const { box, thread: first } = await start({ values, turns: { huge } });
  await first.turn("huge");
  const thread = await afresh(first);

  const { result, bytes } = await reading(box, async () => {
    const { entries } = await thread.call("thread_open", { excerpts: true });
    return thread.call("entry_detail", { entryId: entries.find(({ kind }) => kind === "tool").id });
  });
  expect(bytes).toBeLessThan(LITTLE);
  expect(result).toMatchObject({ truncated: true, output: [{ text: whole.slice(0, 65_536) }] });
  const all = await thread.call("entry_detail", { entryId: 1, whole: true });
  expect([all.truncated, all.output[0].text === whole]).toEqual([false, true]);
});

test("an excerpt follows its reply as that grows, and an output that is replaced by a short one has none", async () => {
  const grow = async ({ say, tool, update, signal }) => {
    const content = (text) => [{ type: "content", content: { type: "text", text } }];
    tool({ toolCallId: "big", kind: "execute", status: "in_progress", content: content("long ".repeat(50_000)) });
    say("A paragraph.\n\n".repeat(20_000));
    await signal("more");
    say("Later.");
    await signal("end");
    update({ sessionUpdate: "tool_call_update", toolCallId: "big", status: "completed", content: content("short") });
  };
  const { box, thread } = await start({ turns: { grow } });
  const ending = async () => {
    const { entries, cuts } = await thread.call("thread_open", { excerpts: true });
    return cuts && entries[cuts[0].entryId].text.slice(-6);
  };
  await thread.send("grow");
  await expect.poll(ending).toBe("aph.\n\n");
  expect((await thread.call("entry_detail", { entryId: 1 })).truncated).toBe(true);
  box.signal("more");
  await expect.poll(ending).toBe("Later.");
  box.signal("end");
  await thread.ended();
  expect(await ending()).toBe("Later.");
  expect(await thread.call("entry_detail", { entryId: 1 })).toMatchObject({
    truncated: false,
    output: [{ text: "short" }],
  });
});
