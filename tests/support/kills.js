// Kills a viewer or the service at random moments of a turn, and checks what is left.

import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { seeded } from "./random.js";
import { id } from "./viewer.js";

export const COUNTING = {
  methods: {
    "session/prompt": async ({ params, say, sleep, childProcess }) => {
      const round = params.prompt.at(-1).text;
      childProcess.spawn("sleep", ["9999"], { detached: true, stdio: "ignore" });
      for (let count = 0; count < 60; count++) await sleep(25).then(() => say(`${round}.${count} `));
      return { stopReason: "end_turn" };
    },
  },
};

/** `replace` kills the viewer and returns a new one. `revive` runs once the service has been killed. */
export async function killAtRandom(seed, box, viewer, { replace, revive }) {
  const random = seeded(seed);
  for (const [count, victim] of ["viewer", "service", "both", "service", "viewer", "both"].entries()) {
    const round = `r${count}`;
    const words = async () =>
      (await viewer.texts("[data-kind=agent]"))
        .join(" ")
        .split(/\s+/)
        .filter((word) => word.startsWith(`${round}.`));
    await viewer.send(round);
    await sleep(random(1800));
    const shown = await words();
    if (victim !== "viewer") await box.killService();
    if (victim !== "viewer") await revive?.();
    if (victim !== "service") viewer = await replace(viewer);
    await viewer.idle();
    await viewer.lacks(id("connection"));
    await viewer.shows("[data-kind=user]", round);
    await expect.poll(async () => (await words()).slice(0, shown.length), { message: round }).toEqual(shown);
    if (victim === "viewer") await expect.poll(words, { message: round }).toHaveLength(60);
    else
      await expect.poll(() => box.processes().filter(({ command }) => /^sleep|agent\.mjs/.test(command))).toEqual([]);
    expect(await words(), round).toEqual((await words()).map((_, index) => `${round}.${index}`));
  }
  const prompts = box.prompts().map((blocks) => blocks.at(-1));
  expect(prompts).toEqual([...new Set(prompts)]);
}
