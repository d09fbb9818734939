import { expect, test, vi } from "vitest";
import { call } from "../../ui/src/backend";
import { OpenThread } from "../../ui/src/thread/OpenThread";
import { seeded } from "../support/random.js";

vi.mock("../../ui/src/backend", () => ({ call: vi.fn() }));

const settle = () => new Promise((resolve) => setTimeout(resolve));

test("whatever the order of batches, lost batches and reads, the view ends equal to the store", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = seeded(seed);
    const store = Array.from({ length: 120 }, (_, id) => ({ id, kind: "agent", text: "" }));
    const events = [];
    const answers = [];
    let seq = 0;
    let frame;
    vi.stubGlobal("requestAnimationFrame", (draw) => void (frame = draw));
    call.mockImplementation((name, { from, count }) => {
      const entries = structuredClone(name === "thread_open" ? store.slice(-50) : store.slice(from, from + count));
      const result = { seq, entries, total: store.length, draft: "", state: { queue: [] } };
      return new Promise((resolve) => answers.push(() => resolve(result)));
    });
    const commit = (isLost) => {
      const entry = store[random(store.length + 40)];
      const change = entry
        ? { type: "append", entryId: entry.id, text: `${seq},` }
        : { type: "add", entry: { id: store.length, kind: "agent", text: "" } };
      if (entry) entry.text += change.text;
      else store.push({ ...change.entry });
      seq += 1;
      if (!isLost) events.push({ seq, changes: [change] });
    };
    const thread = new OpenThread("t");
    void thread.load();
    const steps = [
      () => commit(random(30) === 0),
      () => events.length > 0 && thread.receive(events.shift()),
      () => answers.shift()?.(),
      () => thread.view.getState().epoch > 0 && thread.want(random(store.length)),
      () => {
        const draw = frame;
        frame = undefined;
        draw?.();
      },
    ];
    for (let step = 0; step < 400; step++) await steps[random(5)]();
    commit(false);
    do {
      steps[1]();
      steps[2]();
      steps[4]();
      await settle();
    } while (events.length + answers.length > 0);

    const { total, entries } = thread.view.getState();
    expect(total).toBe(store.length);
    expect([...entries.values()]).toEqual([...entries.keys()].map((id) => store[id]));
  }
});
