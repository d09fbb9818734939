// The agent that the benchmarks talk to, and the stores that it fills.

import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

/** A prompt is a workload's name and a count, and then a word for the reply to end with. */
async function prompt({ params, say, update, tool, sleep, ask, cancelled }) {
  const [name, count, last = "END"] = params.prompt.at(-1).text.split(" ");
  const PARAGRAPH = [
    ...[
      "## Step",
      " by",
      " step\n\n",
      "The",
      " parser",
      " reads",
      " **each**",
      " line",
      " of",
      " `main.rs`",
      " once.\n\n",
    ],
    ...["- first", " item\n", "- second\n\n", "```js\n", "const", " total", " = add(1, 2);\n", "```", "\n\n"],
  ];
  // These two count characters.
  const isHuge = name === "reply" || name === "output";
  const huge = isHuge && PARAGRAPH.join("").repeat(count / PARAGRAPH.join("").length);
  if (name === "reply") say(huge);
  // A call that has failed shows its output unasked.
  const content = [{ type: "content", content: { type: "text", text: huge } }];
  if (name === "output") tool({ toolCallId: "huge", kind: "execute", status: "failed", content });
  const chunks = Array.from({ length: isHuge ? 0 : Number(count) }, (_, index) => PARAGRAPH[index % PARAGRAPH.length]);
  if (name === "chunks") chunks.forEach((chunk) => void say(chunk));
  if (name === "whole") say(chunks.join(""));
  if (name === "ask") await ask({ kind: "execute", rawInput: { command: "make" } });
  if (name === "entries") {
    for (let index = 0; index < chunks.length; index += 2) {
      tool({
        toolCallId: `t${index}`,
        kind: "read",
        status: "completed",
        locations: [{ path: `src/file${index}.rs` }],
      });
      const text = `Step ${index} reads **module${index % 977}** and checks its \`imports\`.`;
      update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    }
  }
  if (name === "paced") {
    let stopped = false;
    void cancelled().then(() => (stopped = true));
    // A thousand chunks a second. One in each paragraph carries the time at which it was sent.
    const start = Date.now();
    for (let sent = 0; sent < chunks.length && !stopped; await sleep(1)) {
      for (; sent < Math.min(chunks.length, Date.now() - start); sent++) {
        say(chunks[sent] === " line" ? ` at${Date.now()}` : chunks[sent]);
      }
    }
  }
  say(count === "0" ? last : `\n\n${last}`);
  return { stopReason: "end_turn" };
}

export const benchBox = (script) => new Sandbox().mock({ methods: { "session/prompt": prompt }, ...script });

/** Without polling, which would take time from the turn. */
export async function fill(core, text) {
  const thread = await core.newThread();
  const ended = core.next(({ payload }) => payload.changes?.some(({ state }) => state?.turn.outcome));
  await thread.send(text);
  await ended;
  core.events.length = 0;
  return thread;
}

/** 1,000 threads, one of 20 entries, and one of 100,000 that is open. */
export async function largeStore() {
  const box = benchBox();
  const core = new Core(box);
  for (let index = 0; index < 998; index++) {
    await (await core.newThread()).call("thread_rename", { title: `Thread number ${index}` });
  }
  const small = await fill(core, "entries 18 SMALL");
  const large = await fill(core, "entries 99998 LARGE");
  await large.open();
  // A search waits for the index, which is then not left for the window to build.
  await core.call("search", { query: "large" });
  await core.quit();
  return { box, small, large };
}
