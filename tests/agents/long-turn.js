// A day's turn on a small shop: a plan, parallel reads and edits, commands that fail or go on, and 15 changed files.

import { commitFiles } from "../support/git.js";

const MODULES = "cart checkout coupon invoice ledger order payment refund shipping stock tax wallet".split(" ");
const STEPS = ["Survey the prices", "Switch the modules to cents", "Add the money helper", "Run the tests"];

export const CHANGED_FILES = 15;
export const MOVE = "sed -i 's/euros/cents/' docs/prices.md; git mv docs/prices.md docs/money.md";

const pathOf = (name) => `src/${name < "m" ? "billing" : "fulfilment"}/${name}.js`;

const source = (name) => `/*
 * The ${name} of an order.
 * Amounts are rounded once, at the end.
 */
import { log } from "../log.js";

export function ${name}Total(items) {
  let sum = 0;
  for (const item of items) {
sum+=item.price;
  }
  log("${name}", sum);
  return sum;
}

export function describe(items) {
  return items.map((item) => item.name).join(", ");
}
`;

/** Makes the project, and returns the prompt that sets the agent to work on it. */
export function longTurn(box) {
  commitFiles(box, {
    ...Object.fromEntries(MODULES.map((name) => [pathOf(name), source(name)])),
    "docs/prices.md": "# Prices\n\nAll amounts are in euros.\n\nThey include tax.\nThey exclude shipping.\n",
  });

  const plan = (current) =>
    `plan ${[...STEPS, ""].map((step, index) => (index === current ? `*${step}` : step)).join(", ")}`;
  const together = (lines) => lines.join("\n& ");
  const edit = (name) => `edit ${box.path(pathOf(name))} sum+=item.price; sum+=item.cents;`;
  const script = [
    plan(0),
    "note I will look at how prices are used first",
    together(MODULES.slice(0, 4).map((name) => `read ${box.path(pathOf(name))}`)),
    "start sh -c 'while [ ! -e ../out/over ]; do sleep 0.2; done' # Watch the build",
    plan(1),
    "note Twelve modules add up prices in the same way",
    together(MODULES.slice(0, 8).map(edit)),
    ...MODULES.slice(8).map(edit),
    plan(2),
    `write ${box.path("src/money.js")} export const euros = (cents) => (cents / 100).toFixed(2);\\n`,
    `run ${MOVE} # Rename the page on prices`,
    plan(3),
    "run sh -c 'echo 1 test failed; touch ../out/tested; exit 3' # Run the tests",
    `write ${box.path("package-lock.json")} {\\n  "lockfileVersion": 3\\n}\\n`,
    plan(STEPS.length),
    "say All twelve modules now add up **cents**. One test still expects euros.",
  ];
  box.write("../out/script", script.join("\n"));
  return `play ${box.path("../out/script")}`;
}
