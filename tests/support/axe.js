import axe from "axe-core";
import { expect } from "vitest";

/** Runs in a page that has axe. */
export async function violationsInBothThemes() {
  const found = [];
  for (const scheme of ["light", "dark"]) {
    document.documentElement.style.colorScheme = scheme;
    // A menu is placed at the end of the page, outside the landmark of the button that opens it.
    const rules = { region: { enabled: !document.querySelector("[role=menu]") } };
    for (const { id, nodes } of (await globalThis.axe.run({ rules, resultTypes: ["violations"] })).violations) {
      found.push(
        ...nodes.map(({ html, failureSummary }) => `${scheme} ${id}: ${html.slice(0, 160)} ${failureSummary}`),
      );
    }
  }
  document.documentElement.style.colorScheme = "";
  return found;
}

/** Fails if axe finds a violation in what the window shows, in either theme. */
export async function expectAccessible(window) {
  if (!(await window.run(() => "axe" in globalThis))) await window.run(`${axe.source}; return null;`);
  expect.soft(await window.browser.executeAsync(`(${violationsInBothThemes})().then(arguments[0]);`)).toEqual([]);
}
