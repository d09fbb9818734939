import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

test("F2 renames the row that has the focus, and elsewhere the open thread", async () => {
  const { tab } = await openOnMock({}, async ({ core, thread }) => {
    await thread.turn("open");
    await (await core.newThread()).turn("other");
  });
  await tab.page.locator("[data-row][title=other]").press("F2");
  expect(await tab.value("[role=dialog] input")).toBe("other");
  await tab.press("Escape");
  await tab.hasFocus("[data-row][title=other]");
  await tab.page.locator(id("composer")).press("F2");
  expect(await tab.value("[role=dialog] input")).toBe("open");
});

test("“1 waiting” does not lead away from the thread that waits", async () => {
  const turns = { ask: ({ ask }) => ask({ title: "Fetch a page", kind: "fetch" }) };
  const { tab } = await openOnMock({ turns }, async ({ core, thread }) => {
    await thread.send("ask");
    await (await core.newThread()).turn("unread");
  });
  await tab.appears("[aria-label=Unread]");
  await tab.click("button.waiting");
  await tab.shows(id("toast"), "This is the thread that waits");
  await tab.shows("h1", "ask");
});

test("projects keep their order through a restart, and two with one name can be told apart", async () => {
  let { box, core, tab } = await openOnMock({}, async ({ box, core }) => {
    for (const folder of ["work/api", "home/api"]) {
      await core.call("project_open", { path: box.write(`../out/${folder}/a`, "").path(`../out/${folder}`) });
    }
  });
  const order = ["home/api", "work/api", "project"];
  await expect.poll(() => tab.texts(".project-name")).toEqual(order);
  await expect.poll(async () => (await tab.layout())?.projectOrder).toHaveLength(3);
  await core.call("project_open", { path: box.ws });
  tab = await tab.crash();
  await expect.poll(() => tab.texts(".project-name")).toEqual(order);
});

test("an unticked checkbox is dark in the dark theme", async () => {
  const { tab } = await openOnMock({}, ({ thread }) => thread.turn("hello"));
  await tab.page.emulateMedia({ colorScheme: "dark" });
  await tab.page.locator(".prompt").hover();
  await tab.click(id("branch"));
  const fill = await tab.page.locator("[type=checkbox]").evaluate((box) => getComputedStyle(box).backgroundColor);
  expect(fill).toBe(await tab.run(() => getComputedStyle(document.body).backgroundColor));
  await tab.screenshot("checkbox");
});

test("the open thread is in view, however far down the list it is", async () => {
  const { tab, thread } = await openOnMock({}, async ({ box, core, thread }) => {
    await thread.turn("oldest");
    for (let project = 0; project < 25; project++) {
      await core.call("project_open", { path: box.write(`../out/p${project}/a`, "").path(`../out/p${project}`) });
    }
  });
  const hiddenPixels = (threadId) => {
    const row = document.querySelector(`nav [data-thread-id="${threadId}"]`)?.getBoundingClientRect();
    const list = document.querySelector(".sidebar-list");
    return row && list.scrollTop > 0 && Math.round(row.bottom - list.getBoundingClientRect().bottom);
  };
  await expect.poll(() => tab.run(hiddenPixels, thread.id)).toBe(0);
});
