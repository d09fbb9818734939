// Tiller is tested against a stand-in for Cursor's cloud. Here Cursor's own SDK must take that for the real one.

import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { AGENTS_FOLDER } from "../../scripts/agents.mjs";
import { cloudProject, SITE } from "../support/cloud.js";
import { sh } from "../support/git.js";

/** Runs `script` in a process of its own, with the SDK and the options of a cloud agent. */
async function withSdk(box, script) {
  const options = JSON.stringify({
    model: { id: "composer-2" },
    cloud: { repos: [{ url: SITE, startingRef: "main" }] },
  });
  const source = `import * as sdk from "@cursor/sdk";
    process.stdout.write(JSON.stringify(await (${script})(sdk, ${options})), () => process.exit());`;
  const node = join(AGENTS_FOLDER, "node", "node_modules", ".bin", "node");
  const child = box.spawn(node, ["--input-type=module", "--eval", source], { cwd: join(AGENTS_FOLDER, "cursor") });
  const [out, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect(status, errors).toBe(0);
  return JSON.parse(out);
}

test("the SDK reads both forms of the stand-in's stream, through a drop, and finds the branch", async () => {
  const { box, cursor } = await cloudProject();
  const seen = await withSdk(box, async ({ Agent, Cursor }, options) => {
    const agent = await Agent.create(options);
    const deltas = [];
    const script = "think Hm.; plan Look; say One two.; drop; run ls; write b.txt new; say Done.";
    const run = await agent.send(script, { onDelta: ({ update }) => void deltas.push(update) });
    const messages = await Array.fromAsync(run.stream());
    const first = await run.wait();
    const second = await (await agent.send("fail Out of luck")).wait();
    return { models: await Cursor.models.list(), deltas, messages, first, second };
  });
  expect(seen.models.map(({ id }) => id)).toEqual(["composer-2", "claude-sonnet"]);
  // The SDK drops an update that does not fit its schema.
  const sent = cursor.runs[0].events.filter(({ text }) => text.includes("event: interaction_update"));
  expect(seen.deltas).toHaveLength(sent.length);
  const said = seen.deltas.filter(({ type }) => type === "text-delta").map(({ text }) => text);
  expect(said.join("")).toBe("One two. Done. ");
  const older = seen.messages.filter(({ type }) => type === "assistant").map(({ message }) => message.content[0].text);
  expect(older).toEqual(said);
  const [{ branch }] = seen.first.git.branches;
  expect(seen.first).toMatchObject({ status: "finished", result: "Done." });
  expect(sh(box, `git show ${branch}:b.txt`, cursor.repository)).toBe("new");
  expect(seen.second.status).toBe("error");
});

test("the SDK steers and cancels a run, and knows the stand-in's refusals", async () => {
  const { box, cursor } = await cloudProject();
  const seen = await withSdk(box, async ({ Agent, Cursor }, options) => {
    const codeOf = (error) => [error.status, error.code];
    const agent = await Agent.create(options);
    const run = await agent.send("wait never", { idempotencyKey: "first" });
    const steered = await run.steer("say Left.");
    const busy = await agent.send("say Too soon.").catch(codeOf);
    await run.cancel();
    const refused = await Cursor.me({ apiKey: "wrong" }).catch(codeOf);
    return { steered, busy, refused, status: (await run.wait()).status };
  });
  expect(seen).toEqual({
    steered: "complete_delivered",
    busy: [409, "agent_busy"],
    refused: [401, "unauthorized"],
    status: "cancelled",
  });
  expect(cursor.posts("/agents")[0]).toMatchObject({ headers: { "idempotency-key": "first" } });
  expect(cursor.runs.map(({ status, steers }) => [status, steers])).toEqual([["CANCELLED", ["say Left."]]]);
});
