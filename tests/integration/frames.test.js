import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

/** A mock that answers the prompt "raw" with `line`, in which ID is the prompt's id. */
function answering(line) {
  const raw = ({ id, line, say, never }) => {
    say("a");
    process.stdout.write(`${line.replaceAll("ID", JSON.stringify(id))}\n`);
    return never();
  };
  return start({ turns: { raw }, values: { line } });
}

const END = '"result":{"stopReason":"end_turn"}';

test.each([
  ["a null error beside the result", `{"jsonrpc":"2.0","id":ID,${END},"error":null}`, "ended"],
  ["a null method", `{"jsonrpc":"2.0","id":ID,"method":null,${END}}`, "ended"],
  ["a null result", '{"jsonrpc":"2.0","id":ID,"result":null}', "ended"],
  ["no result, as JavaScript writes an undefined one", '{"jsonrpc":"2.0","id":ID}', "ended"],
  ["a field of its own", `{"jsonrpc":"2.0","id":ID,${END},"took":3}`, "ended"],
  ["a BOM and a carriage return", `\ufeff{"jsonrpc":"2.0","id":ID,${END}}\r`, "ended"],
  ["the brackets of a batch", `[{"jsonrpc":"2.0","method":"other"},{"jsonrpc":"2.0","id":ID,${END}}]`, "ended"],
  ["a second copy", `{"jsonrpc":"2.0","id":ID,${END}}\n{"jsonrpc":"2.0","id":ID,${END}}`, "ended"],
  [
    "a null result beside the error",
    '{"jsonrpc":"2.0","id":ID,"result":null,"error":{"code":1,"message":"no"}}',
    "failed",
  ],
  ["a number too large to read", '{"jsonrpc":"2.0","id":ID,"result":{"cost":1e999}}', "failed"],
  ["Python's NaN", '{"jsonrpc":"2.0","id":ID,"result":{"usage":{"cost":NaN}}}', "failed"],
])("an answer with %s ends the turn, and the link goes on", async (_, line, type) => {
  const { box, thread } = await answering(line);
  expect((await thread.turn("raw")).type).toBe(type);
  expect(await thread.say("next")).toBe("You said: next");
  expect(box.sent("initialize")).toHaveLength(1);
});

test("a request with the id of the open prompt, for a method that Tiller lacks, gets one refusal", async () => {
  const plan = async ({ id, send, say, signal }) => {
    send({ id, method: "cursor/create_plan", params: { plan: "# P" } });
    await signal("refused");
    say("went on");
  };
  const { box, thread } = await start({ turns: { plan } });
  await thread.send("plan");
  const answers = () => box.frames().filter(({ from, message }) => from === "client" && !message.method);
  await expect.poll(answers).toMatchObject([{ message: { error: { code: -32601 } } }]);
  box.signal("refused");
  expect(await thread.reply()).toBe("went on");
  expect(JSON.stringify(await thread.call("agent_log", { model: "acp:mock" }))).toContain("cursor/create_plan");
});

test("a message past the size limit costs only itself, in a turn and in a replay", async () => {
  const huge = ({ tool, say }) => {
    tool({ rawOutput: "é".repeat(33 << 20) });
    say("ok");
  };
  const script = { turns: { huge }, methods: { "session/load": huge }, capabilities: { loadSession: true } };
  const { box, thread: first } = await start(script);
  expect(await first.say("huge")).toBe("ok");
  const thread = await restart(first);
  expect(await thread.say("next")).toBe("You said: next");
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("larger than the limit of 64 MiB")]);
  expect(box.sent("session/new")).toHaveLength(1);
});

test.each([
  ["dies in the middle of a line", ({ fs }) => fs.writeSync(1, '{"jsonrpc":"2.0","id":') && process.exit(0)],
  [
    "dies while its child holds the pipes",
    ({ childProcess }) => childProcess.spawn("sleep", ["600"], { stdio: "inherit" }) && process.exit(1),
  ],
])("an agent that %s fails the turn, and the next send starts a new one", async (_, leave) => {
  const { thread } = await start({ turns: { leave } });
  expect((await thread.turn("leave")).type).toBe("failed");
  expect(await thread.say("next")).toBe("You said: next");
});

test("an agent that reads nothing more can be restarted with a long prompt stuck in its pipe", async () => {
  const stall = ({ say, id, send, childProcess }) => {
    say("a");
    send({ id, result: { stopReason: "end_turn" } });
    childProcess.spawnSync("sleep", ["600"]);
  };
  const { thread } = await start({ turns: { stall } });
  await thread.turn("stall");
  await thread.send("x".repeat(500_000));
  await thread.until(({ turn }) => turn.phase === "running");
  await thread.call("agent_restart");
  expect((await thread.ended()).message).toBe("mock was restarted.");
  expect(await thread.say("next")).toBe("You said: next");
});

test("an agent that closes its output and lives on is ended, and the turn fails", async () => {
  const settings = { command: "sh", args: ["-c", "exec >&-; sleep 600"] };
  const { box, thread } = await start({ settings });
  expect(await thread.turn("hello")).toMatchObject({ type: "failed" });
  await expect.poll(() => box.children()).toEqual([]);
});

test("updates and requests keep their order, also behind a request that is malformed", async () => {
  const { box, thread } = await start({
    turns: {
      go: async ({ send, ask, say, never }) => {
        send({ id: "x", method: "fs/read_text_file", params: 3 });
        for (let n = 0; n < 50; n++) {
          void ask({ toolCallId: `${n}` });
          say(`${n}`);
        }
        await never();
      },
    },
  });
  await thread.send("go");
  await expect.poll(() => thread.texts("agent")).toContain("49");
  const order = (await thread.entries()).slice(1).map((entry) => entry.callId ?? entry.text);
  expect(order).toEqual(Array.from({ length: 100 }, (_, index) => `${index >> 1}`));
  const answer = () => box.frames().find(({ from, message }) => from !== "agent" && message.id === "x");
  await expect.poll(() => answer()?.message.error.message).toContain("not a valid JSON-RPC request");
});
