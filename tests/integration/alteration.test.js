import { expect, test } from "vitest";
import { start } from "../support/core.js";
import { LINES } from "../support/review.js";

const values = { before: LINES, after: LINES.replace("one", "ONE").replace("nine", "NINE") };
const writes = ({ write, ws, after }) => write(`${ws}/a`, after);
const asksFirst = async ({ ask, write, ws, before, after }) => {
  await ask({ kind: "edit", content: [{ type: "diff", path: `${ws}/a`, oldText: before, newText: after }] });
  await write(`${ws}/a`, after);
};
const crlf = (text) => text.replaceAll("\n", "\r\n");

test.each([
  ["a write", writes, { hunks: [1] }, LINES.replace("nine", "NINE")],
  ["a write", writes, { content: "mine\n" }, "mine\n"],
  ["a permission", asksFirst, { hunks: [0] }, LINES.replace("one", "ONE")],
  ["a permission", asksFirst, { content: "mine\n" }, "mine\n"],
])("%s is altered before it reaches the disk, and the agent is told (%#)", async (_, go, answer, expected) => {
  const { box, thread } = await start({ name: "gemini-cli", values, turns: { go } });
  box.write("a", crlf(LINES));
  await thread.send("go");
  const decision = await thread.decision();
  expect(await thread.call("decision_text", { decisionId: decision.id })).toBe(values.after);
  await thread.decide("allow_once", answer);
  await thread.ended();
  expect(box.read("a")).toBe(crlf(expected));
  expect(await thread.call("changes_list", { scope: { type: "since", entryId: 0 } })).toMatchObject([
    { mark: "approved" },
  ]);
  await thread.turn("next");
  expect(box.prompts().at(-1)[0]).toContain("The user altered your change to a");
});

test("an edit that the agent writes itself cannot be altered, and the question stays open", async () => {
  const { box, thread } = await start({ values, turns: { go: asksFirst } });
  box.write("a", LINES);
  await thread.send("go");
  await expect(thread.decide("allow_once", { hunks: [0] })).rejects.toThrow("writes this itself");
  expect((await thread.decision()).alterable).toBe(false);
});
