// What the user has typed in a question or a review, and where they were, outlast whatever comes between.

import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { LINES, shell } from "../support/review.js";

async function leaveAndReturn(tab) {
  const threadId = await tab.run(() => document.querySelector("main").dataset.threadId);
  await tab.press("Alt+t");
  await tab.lacks(id("thread-view", `[data-thread-id="${threadId}"]`));
  await tab.click(`nav [data-thread-id="${threadId}"] [data-row]`);
  await tab.appears(id("thread-view", `[data-thread-id="${threadId}"]`));
}

test("a half-filled form waits in its thread, takes the keys, and its card shows the answer", async () => {
  const { tab } = await openOnMock({
    turns: {
      go: async ({ request, say }) => {
        const colour = { title: "Colour", oneOf: ["Red", "Green"].map((title) => ({ const: title[0], title })) };
        const requestedSchema = { type: "object", properties: { colour, note: { type: "string", title: "Note" } } };
        const ask = () => request("elicitation/create", { mode: "form", message: "Which?", requestedSchema });
        say([(await ask()).result.content.colour, (await ask()).result.action].join());
      },
    },
  });
  await tab.send("go");
  await tab.click("[value=G]");
  await tab.type("[name=field-1]", "matt");
  await leaveAndReturn(tab);
  await tab.appears(".agent-form [type=submit]:enabled");
  expect(await tab.value("[name=field-1]")).toBe("matt");
  await tab.click(".agent-form [type=submit]");
  await tab.shows("[data-kind=tool]", "You answered: Colour: Green · Note: matt");
  await tab.hasFocus(id("composer"));
  await tab.appears(".agent-form [type=submit]:enabled");
  await tab.screenshot("form-answered");
  await tab.press("Alt+n");
  await tab.shows("[data-kind=agent]", "G,decline");
});

test("an edited proposal outlasts a click outside and a clashing save, and an unused reason moves to the composer", async () => {
  const { box, tab } = await openOnMock({
    turns: {
      go: async ({ read, write, ws }) => {
        const { content } = (await read(`${ws}/a`)).result;
        await write(`${ws}/a`, content.replace("one", "ONE").replace("nine", "NINE"));
      },
    },
  });
  box.write("a", LINES);
  await tab.send("go");
  await tab.click(id("edit-proposal"));
  await expect.poll(() => tab.value(".proposal textarea")).toContain("NINE");
  await tab.click(".proposal textarea");
  await tab.press("Control+End", ..."mine");
  await tab.page.mouse.click(5, 5);
  await tab.lacks(".proposal");
  await tab.click('role=button[name="Go on editing…"]');
  expect(await tab.value(".proposal textarea")).toMatch(/NINE\nmine$/);

  box.write("a", LINES.replace("five", "saved"));
  await tab.click('role=button[name="Write this"]');
  await tab.shows(id("decision"), "changed");
  await tab.click('role=button[name="Go on editing…"]');
  expect(await tab.value(".proposal textarea")).toMatch(/NINE\nmine$/);
  await tab.shows(".proposal", "have changed since you began");
  await tab.screenshot("proposal-outdated");
  await tab.click('role=button[name="Cancel"]');

  await tab.type(id("reject-reason"), "Keep the first");
  await leaveAndReturn(tab);
  await tab.click('[data-asking=true] [data-hunk="0"] input');
  await tab.decide("allow_once");
  await tab.idle();
  expect(box.read("a")).toMatch(/^one.*saved.*NINE/s);
  expect(await tab.value(id("composer"))).toBe("Keep the first");
  await tab.hasFocus(id("composer"));
});

test("a comment is kept half written, follows its line, and goes by itself; the panel outlasts a restart", async () => {
  const { box, tab: first } = await openOnMock({ turns: { shell } });
  box.write("a", LINES).write("b", LINES);
  box.write("../out/command", "sed -i 's/one/one\\nmore/; s/nine/NINE/' a b");
  await first.turn("shell");
  await first.click(id("review"));
  await first.click('[aria-label="Side by side"]');
  await first.appears('[data-file="a"] [data-hunk="1"]');
  await first.press("Alt+ArrowDown");
  await first.press("Alt+c");
  await first.type(".line-comment textarea", "No shout");
  await first.click(id("changed-file", '[data-path="b"]'));
  await first.shows(id("comments"), /a:10 No shout\s+Not added yet/);
  await first.screenshot("comment-half-written");
  await expect.poll(async () => (await first.layout())?.views.changes?.split).toBe(true);

  const tab = await first.crash();
  await tab.appears('[aria-label="Side by side"][aria-pressed=true]');
  await tab.type(".line-comment textarea", "ing");
  await tab.press("Enter", "Enter");
  await tab.shows(id("comments"), "a:10 No shouting");
  await tab.click(`[data-file="a"] [data-hunk="0"] ${id("revert-hunk")}`);
  await tab.shows(id("comments"), "a:9 No shouting");
  await tab.shows('[data-file="a"]:has(.line-comment)', /NINE\s+No shouting/);
  await tab.click(id("send-comments"));
  await tab.shows("[data-kind=agent]", "address my comments");
  expect(box.prompts().at(-1)[0]).toContain("a:9\n> NINE\nNo shouting");
});

test("the reading place within the last reply is kept on leaving the thread and on a reload", async () => {
  const { tab } = await openOnMock({
    turns: { go: ({ say }) => say(Array.from({ length: 300 }, (_, index) => `Paragraph ${index}.`).join("\n\n")) },
  });
  await tab.turn("go");
  await tab.shows("[data-kind=agent]", "Paragraph 299");
  await tab.page.mouse.move(700, 300);
  await tab.page.mouse.wheel(0, -2000);
  await tab.appears(id("jump-to-latest"));
  const top = () =>
    tab.run(
      () =>
        -Math.round(
          document.querySelector("[data-kind=agent]")?.getBoundingClientRect().top -
            document.querySelector("[data-testid=transcript]").getBoundingClientRect().top,
        ),
    );
  await expect.poll(async () => Math.abs((await tab.layout()).places[0][1].offset - (await top())) < 40).toBe(true);
  const place = await top();
  expect(place).toBeGreaterThan(1000);
  for (const interruption of [leaveAndReturn, () => tab.reload()]) {
    await interruption(tab);
    await expect.poll(top).toBe(place);
  }
});
