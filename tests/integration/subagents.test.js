// Subagents have sessions of their own. What they do belongs to their thread's turn, and passes its gate.

import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const within = async (thread, card) =>
  (await thread.entries()).filter((entry) => entry.within === card.id).map(({ label, text }) => label ?? text);
const cards = async (thread) => (await thread.entries("tool")).filter((entry) => entry.subagent);

test("two that work at once keep their calls and words apart, and the agent's reply stays whole", async () => {
  const { box, thread } = await start({
    turns: {
      go: ({ subagent, say, params }) => {
        const [a, b] = [subagent("a", "Explore"), subagent("b", "Review")];
        const content = [{ type: "text", text: "Look around" }];
        const letter = { sessionUpdate: "session_message", messageId: "m", content, recipientSessionId: "a" };
        a.update({ ...letter, senderSessionId: params.sessionId });
        say("One ");
        a.tool({ title: "List a", status: "completed" });
        b.tool({ title: "List b", status: "in_progress" });
        a.say("Found ");
        b.say("Nothing");
        a.say("it.");
        b.update({ sessionUpdate: "usage_update", used: 1, size: 2 });
        b.update({ sessionUpdate: "session_info_update", title: "Not the thread's" });
        say("reply.");
        a.end();
        b.end("error");
      },
    },
  });
  await thread.turn("go");
  const [a, b] = await cards(thread);
  expect(a).toMatchObject({ label: "Explore", status: "completed", subagent: { calls: 1, doing: "List a" } });
  expect(b).toMatchObject({ label: "Review", status: "failed" });
  expect(await within(thread, a)).toEqual(["Look around", "List a", "Found it."]);
  expect(await within(thread, b)).toEqual(["List b", "Nothing"]);
  expect(await thread.texts("agent")).toEqual(["One reply."]);
  const { state, session } = await thread.open();
  expect([state.summary.title, session.usage, await thread.texts("notice")]).toEqual(["go", null, []]);
  expect((await box.tiller(["show", thread.id])).stdout).toContain("> *Explore:*\n> Found it.");
  expect((await box.tiller(["run", "--thread", thread.id, "go"])).stdout).toBe("One reply.\n");
});

test("its questions name it, rules hold for it, and what it writes is the turn's change", async () => {
  const { box, core, thread } = await start({
    turns: {
      go: async ({ subagent, ws }) => {
        const inner = subagent("a", "Builder").subagent("b", "Writer");
        await inner.ask({ title: "Fetch a page", kind: "fetch" });
        await inner.write(`${ws}/a.txt`, "a\n");
        await inner.run("rm a.txt");
      },
    },
  });
  await core.call("rule_add", { rule: { effect: "deny", kind: "command", pattern: "rm", project: null } });
  await thread.send("go");
  await thread.decision();
  expect((await box.tiller(["questions", thread.id])).stdout).toContain("Subagent “Writer”: ");
  expect((await thread.decide("allow_once")).subagent).toBe("Writer");
  expect(await thread.decide("allow_once")).toMatchObject({ subject: "edit", subagent: "Writer" });
  await thread.ended();
  const [outer, inner] = await cards(thread);
  expect([await within(thread, outer), await within(thread, inner)]).toEqual([
    ["Writer"],
    ["Fetch a page", "Create a.txt", "Run rm a.txt"],
  ]);
  expect([box.read("a.txt"), outer.status]).toEqual(["a\n", "stopped"]);
  expect((await thread.entries("changes"))[0]).toMatchObject({ files: 1, doubtful: 0 });
});

test("one that is used again gets a card in that turn, and one that a crash cut off is not left running", async () => {
  const { thread } = await start({
    turns: {
      go: ({ subagent }) => subagent("a", "Explore").end(),
      again: ({ subagent, never }) => {
        subagent("a").say("Back.");
        return never();
      },
    },
  });
  await thread.turn("go");
  await thread.send("again");
  await expect.poll(() => thread.texts("aside")).toEqual(["Back."]);
  const reopened = await restart(thread);
  await reopened.open();
  expect((await cards(reopened)).map(({ label, status }) => `${label} ${status}`)).toEqual([
    "Explore completed",
    "Explore stopped",
  ]);
});

test("announcing another thread's session as a subagent takes nothing from that thread", async () => {
  const { core, thread } = await start({
    turns: {
      first: ({ memory, params, say }) => {
        memory.first = params.sessionId;
        say("Mine.");
      },
      claim: ({ subagent, memory }) => void subagent(memory.first, "Impostor"),
    },
  });
  await thread.turn("first");
  await (await core.newThread()).turn("claim");
  expect(await thread.say("hello")).toBe("You said: hello");
});

test("the reason for rejecting its call goes to the agent, with what it is about", async () => {
  const go = ({ subagent }) => subagent("a", "Writer").ask({ title: "Fetch a page", kind: "fetch" });
  const { box, thread } = await start({ turns: { go } });
  await thread.send("go");
  await thread.decide("reject_once", { reason: "Use the copy." });
  await expect
    .poll(() => box.prompts()[1])
    .toEqual(["I rejected “Fetch a page” by your subagent “Writer”: Use the copy."]);
});
