import { expect, test } from "vitest";
import { id, PHONE, Tab } from "../support/browser.js";
import { Core } from "../support/core.js";
import { racing } from "../support/racing.js";

test("agents are picked in the dropdown, compared, followed up, and one is kept", async () => {
  const box = await racing({ isTrusted: false });
  const core = new Core(box);
  await (await core.newThread("acp:right")).open();
  const tab = await Tab.open(core);
  await tab.click(id("model-picker"));
  await tab.click(id("race-option"));
  for (const way of ["wrong", "right", "right", "asking"])
    await tab.click(id("model-option", `[data-model="acp:${way}"]`));
  await tab.shows(id("model-option", '[data-model="acp:right"]'), "2×");
  await tab.screenshot("race-dropdown");
  await tab.press("Escape");
  await tab.reload();
  await tab.click('role=button[name="Take right out of the race"]');
  await tab.shows(id("racers"), /wrong\s+right\s+asking.*grep -x 42/s);
  await tab.screenshot("race-lineup");
  await tab.click('role=button[name="Trust them"]');
  await tab.type(id("composer"), "solve");
  await tab.press("Enter", "Enter");

  const all = (name) => expect.poll(async () => (await tab.texts(id(name))).map((text) => text.trim()));
  await all("standing").toEqual(["Finished", "Finished", "Waiting for you"]);
  await all("contender-check").toEqual(["Check failed", "Check passed", "Not checked"]);
  await all("agreement").toEqual(["2 and 3 agree", "2 and 3 agree", "All agree"]);
  await tab.shows('[aria-label="list.txt"] .lanes > :first-child', /Same in all.*ONE.*Only here.*41/s);
  await tab.shows(".sidebar-list", /solve\s+1 · wrong.*2 · right.*3 · asking/s);
  expect(await tab.texts(id("race-item"))).toHaveLength(1);
  await tab.screenshot("race-compared");

  await tab.click('role=button[name="Answer"]');
  await tab.decide("allow_once");
  await tab.idle();
  await tab.click(id("show-race"));
  await tab.type(id("follow-up"), "again");
  await expect
    .poll(async () =>
      JSON.stringify(
        await core.call("unsent_list", {
          threadId: (await core.call("threads_list")).find(({ race }) => race?.number === 1).id,
        }),
      ),
    )
    .toContain("again");
  await expect.poll(() => tab.run(() => JSON.parse(localStorage.layout).race)).toBeTruthy();
  await tab.crash();
  await tab.shows(id("race"), "solve");
  await expect.poll(() => tab.value(id("follow-up"))).toBe("again");
  await tab.click('role=button[name="Send to all"]');
  await all("contender-check").toEqual(Array(3).fill("Check passed"));

  await tab.click(`[aria-label="2 · right"] ${id("keep")}`);
  await tab.shows("[role=dialog]", "3 files will change");
  await tab.screenshot("race-keep");
  await tab.click('role=button[name="Keep"]');
  await all("standing").toEqual(["Archived", "Kept", "Archived"]);
  expect(box.read("list.txt")).toBe("ONE\ntwo\nthree\nfour\n42\n");
  await tab.screenshot("race-kept");

  await tab.click(`[aria-label="3 · asking"] ${id("keep")}`);
  await tab.click('role=button[name="Take it out"]');
  await tab.click('role=button[name="Keep"]');
  await all("standing").toEqual(["Archived", "Archived", "Kept"]);

  const phone = await Tab.open(tab.core, PHONE);
  await phone.click(id("back"));
  await phone.click(`${id("race-item")} [data-row]`);
  await phone.shows(id("race"), "Kept");
  await phone.screenshot("race-phone");

  await tab.click(id("race-menu"));
  await tab.click('role=menuitem[name="Delete the race…"]');
  await tab.click('role=button[name="Delete"]');
  await tab.lacks(`${id("race")}, ${id("race-item")}`);
  expect(box.read("answer.txt")).toBe("42\n");
});
