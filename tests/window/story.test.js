import { expect, test } from "vitest";
import { install } from "../agents/recipes.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Window } from "../support/window.js";

const SOURCE = `export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}
`;

test.each(["gemini", "opencode"])(
  "the real %s: chat, reject, approve, stop, and recall after a kill",
  async (agent) => {
    const box = (await install(new Sandbox(), agent)).write("cart.js", SOURCE);
    let window = await Window.open(box);
    await window.pick(`acp:${agent}`);
    await window.turn("remember plum");
    await window.shows("[data-kind=agent]", "Noted.");

    const edit = (replacement) => `edit ${box.path("cart.js")} item.price ${replacement}`;
    await window.send(edit("item.cost"));
    await window.shows(id("decision"), "Wants to change cart.js");
    await window.shows(".diff-line.added", /4\s+\+\s+sum \+= item.cost;/);
    await window.decide("reject_once");
    await window.idle();
    expect(box.read("cart.js")).toBe(SOURCE);

    await window.send(edit("item.price * item.count"));
    await window.shows("[data-asking=true] .diff-line.added", "item.count");
    await window.screenshot(`${agent}-approval`);
    await window.decide("allow_once");
    await window.idle();
    expect(box.read("cart.js")).toBe(SOURCE.replace("item.price", "item.price * item.count"));

    await window.send("slow");
    await window.shows("[data-kind=agent]", "tick2");
    await window.click(id("stop"));
    await window.idle();
    await window.shows("[data-kind=notice]", "Stopped.");

    await window.crash();
    const isAgent = ({ command }) => command.includes(agent) || command.includes("__supervise");
    await expect.poll(() => box.processes().filter(isAgent)).toEqual([]);
    window = await Window.open(box, []);
    await window.shows("[data-kind=agent]", "tick1 tick2");
    await window.shows("[data-kind=tool]", "Edit cart.js");
    expect(box.processes().filter(isAgent)).toEqual([]);
    await window.turn("recall");
    await window.shows("[data-kind=agent]", "You told me: plum");
    await window.screenshot(`${agent}-resumed`);
  },
);
