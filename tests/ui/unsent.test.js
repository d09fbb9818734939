import { expect, test, vi } from "vitest";
import { call } from "../../ui/src/backend";
import { Unsent } from "../../ui/src/thread/Unsent";
import { seeded } from "../support/random.js";

vi.mock("../../ui/src/backend", () => ({ call: vi.fn() }));

test("however slow each save is, the next page finds what was typed last, and nothing that was forgotten", async () => {
  const random = seeded(3);
  const pause = () => new Promise((resolve) => setTimeout(resolve, random(3)));
  const stored = {};
  call.mockImplementation(async (command, { name, text }) => {
    await pause();
    if (command === "unsent_list") return stored;
    if (text === undefined) delete stored[name];
    else stored[name] = text;
  });
  const unsent = new Unsent("t");
  for (let step = 0; step < 200; step++) {
    unsent.keep(`field ${random(5)}`, random(4) === 0 ? undefined : { step });
    if (random(3) === 0) await pause();
  }
  await unsent.saved();
  const next = new Unsent("t");
  await next.load();
  expect(next.store.getState()).toEqual(unsent.store.getState());
  expect(Object.keys(stored)).not.toEqual([]);
});
