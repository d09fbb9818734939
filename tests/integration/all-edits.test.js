// "Allow all edits", and taking it back.

import { expect, test } from "vitest";
import { start } from "../support/core.js";

test("Tiller's own “Allow all edits” is taken back in the middle of a turn", async () => {
  const go = async ({ write, signal, ws }) => {
    await write(`${ws}/a`, "1");
    await write(`${ws}/b`, "2");
    await signal("again");
    await write(`${ws}/c`, "3");
  };
  const { box, thread } = await start({ turns: { go } });
  await thread.send("go");
  await thread.decide("allow_always");
  await expect.poll(() => box.read("b")).toBe("2");
  expect(await thread.state()).toMatchObject({ edits: "direct", allowsAllEdits: true });
  await thread.call("edits_ask_again");
  box.signal("again");
  await thread.decide("reject_once");
  await thread.ended();
  expect([box.read("c"), (await thread.state()).allowsAllEdits]).toEqual([null, false]);
});

test("an agent that was told “always” gets cards that say so, and asks again once that is taken back", async () => {
  const edit = async ({ ask, tool, fs, memory, signal, ws }) => {
    const path = `${ws}/${Math.random()}`;
    const call = { toolCallId: path, kind: "edit", content: [{ type: "diff", path, newText: "new" }] };
    memory.always ||= (await ask(call)) === "a";
    fs.writeFileSync(path, "new");
    tool({ ...call, status: "completed" });
    await signal("end");
  };
  const { box, thread } = await start({ id: "mock", name: "OpenCode", turns: { edit } });
  await thread.send("edit");
  await thread.decide("allow_always");
  await expect(thread.call("edits_ask_again")).rejects.toThrow("Stop the running turn");
  box.signal("end");
  await thread.ended();
  await thread.turn("edit");
  expect((await thread.entries("tool"))[1].verdict).toMatchObject({ label: "You allowed all edits in this thread" });

  await thread.call("edits_ask_again");
  expect(await thread.state()).toMatchObject({ edits: "asks", allowsAllEdits: false });
  await thread.send("edit");
  expect(await thread.decision()).toMatchObject({ subject: "edit" });
  expect(box.sent("session/resume")).toHaveLength(1);
});
