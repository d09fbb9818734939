// A thread as a window would show it, and as the store holds it.

/** Applies batches to the entries and state that a window held before them. */
export function shownAfter(batches, { entries = [], state } = {}) {
  const shown = { entries: structuredClone(entries), state };
  for (const change of batches.flatMap((batch) => batch.changes)) {
    if (change.type === "add" && change.entry.id !== shown.entries.length) {
      throw new Error(`Entry ${change.entry.id} was added after ${shown.entries.length} others.`);
    }
    if (change.entry) shown.entries[change.entry.id] = { ...change.entry };
    if (change.type === "append") shown.entries[change.entryId].text += change.text;
    if (change.type === "state") shown.state = change.state;
  }
  return shown;
}

/** Opens the thread, and reads its state, every entry and the last batch that they include. Nothing may be running. */
export async function openWhole(thread) {
  const { seq, state, total } = await thread.open();
  const entries = [];
  while (entries.length < total) {
    entries.push(...(await thread.call("thread_page", { from: entries.length, count: 1000 })).entries);
  }
  return { seq, state, entries };
}
