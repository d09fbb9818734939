import { test } from "vitest";
import { openOnMock } from "../support/browser.js";
import { COUNTING, killAtRandom } from "../support/kills.js";

test("kills of the page and the service lose nothing that was shown, and leave no process", async () => {
  const { box, tab } = await openOnMock(COUNTING);
  const address = tab.page.url();
  await killAtRandom("browser", box, tab, {
    // A browser cannot start the service.
    revive: () => box.tiller(["threads"]),
    async replace() {
      const { page } = tab;
      const devtools = await tab.context.newCDPSession(page);
      await new Promise((resolve) => page.once("crash", resolve) && devtools.send("Page.crash").catch(() => {}));
      await page.close();
      await tab.newPage();
      await tab.page.goto(address);
      return tab;
    },
  });
});
