import { expect, test } from "vitest";
import { start } from "../support/core.js";

const KEY = { id: "key", name: "API key" };
const demand = ({ memory, byDefault }) => {
  if (!memory.signedIn) throw { code: -32000, message: "Authentication required" };
  return byDefault();
};
const authenticate = ({ memory }) => void (memory.signedIn = true);
/** Reads its credentials only when it starts. */
const atStart = {
  initialize: ({ fs, out, memory, byDefault }) => {
    memory.signedIn = fs.existsSync(`${out}/token`);
    return byDefault();
  },
  "session/new": demand,
};
const reply = (thread) => expect.poll(() => thread.texts("agent")).toEqual(["You said: hello"]);

test("an agent that lists methods but demands none is not signed in", async () => {
  const { box, thread } = await start({ authMethods: [KEY], settings: { authMethodId: "key" } });
  expect(await thread.say("hello")).toBe("You said: hello");
  expect(box.sent("authenticate")).toEqual([]);
});

test.each(["session/new", "session/prompt"])("a demand from %s is met with the user's choice", async (method) => {
  const { box, thread } = await start({ authMethods: [KEY], methods: { [method]: demand, authenticate } });
  expect(await thread.turn("hello")).toMatchObject({ type: "failed", message: expect.stringContaining("sign in") });
  expect(await thread.open()).toMatchObject({
    state: { signIn: { demanded: true } },
    session: { agent: { signIn: [KEY] } },
  });
  await thread.call("sign_in", { methodId: "key" });
  await reply(thread);
  expect(await thread.texts("user")).toEqual(["hello"]);
  expect(box.sent("authenticate")).toEqual([{ methodId: "key" }]);
  expect((await thread.state()).signIn.demanded).toBe(false);
});

test.each(["session/new", "session/prompt"])("the configured method meets a demand from %s unasked", async (method) => {
  const methods = { [method]: demand, authenticate };
  const { thread } = await start({ authMethods: [KEY], methods, settings: { authMethodId: "key" } });
  expect(await thread.say("hello")).toBe("You said: hello");
  expect(await thread.entries("notice")).toEqual([]);
});

test("a sign-in may ask for several pages in turn", async () => {
  const twoPages = async ({ request, send, id, memory }) => {
    for (const elicitationId of ["a", "b"]) {
      const page = { mode: "url", message: "Sign in", elicitationId, url: `https://${elicitationId}.example/` };
      await request("elicitation/create", { ...page, sessionId: undefined, requestId: id });
      send({ method: "elicitation/complete", params: { elicitationId } });
    }
    memory.signedIn = true;
  };
  const methods = { "session/new": demand, authenticate: twoPages };
  const { thread } = await start({ authMethods: [KEY], methods, settings: { authMethodId: "key" } });
  await thread.send("hello");
  expect((await thread.decide("allow_once")).form.url).toBe("https://a.example/");
  expect((await thread.decide("allow_once")).form.url).toBe("https://b.example/");
  await reply(thread);
});

test("an agent that goes on demanding is started again, once", async () => {
  const methods = { ...atStart, authenticate: ({ fs, out }) => fs.writeFileSync(`${out}/token`, "") };
  const { box, thread } = await start({ authMethods: [KEY], methods, settings: { authMethodId: "key" } });
  expect(await thread.say("hello")).toBe("You said: hello");
  expect(box.sent("initialize")).toHaveLength(2);

  const never = await start({
    authMethods: [KEY],
    methods: { "session/new": demand, authenticate: () => ({}) },
    settings: { authMethodId: "key" },
  });
  expect(await never.thread.turn("hello")).toMatchObject({ type: "failed" });
  expect(never.box.sent("initialize")).toHaveLength(2);
});

test("a sign-in that fails says why, and one that hangs can be cancelled", async () => {
  const { thread } = await start({
    authMethods: [KEY, { id: "web", name: "Browser" }],
    methods: {
      "session/new": demand,
      authenticate: ({ params, never }) =>
        params.methodId === "web" ? never() : Promise.reject({ message: "Bad key" }),
    },
  });
  await thread.turn("hello");
  await thread.call("sign_in", { methodId: "key" });
  expect(await thread.until((state) => state.signIn.error)).toContain("Bad key");
  await thread.call("sign_in", { methodId: "web" });
  await thread.call("sign_in_cancel");
  expect(await thread.state()).toMatchObject({ signIn: { running: null, demanded: false }, canRetry: true });
});

test.each([
  ["type", { type: "terminal", args: ["--login"] }],
  ["_meta.type", { _meta: { type: "terminal", args: ["--login"] } }],
  [
    "_meta.terminal-auth",
    { _meta: { "terminal-auth": { command: "sh", args: ["-c", "printf Code: && read c && echo $c > ../out/token"] } } },
  ],
])("a terminal sign-in described by %s runs, and is not stored", async (_, form) => {
  const { box, thread } = await start({ authMethods: [{ id: "cli", name: "Log in", ...form }], methods: atStart });
  await thread.turn("hello");
  await thread.call("sign_in", { methodId: "cli" });
  await thread.until((state) => state.signIn.terminal);
  expect((await thread.call("sign_in_read", { from: 0 })).text).toBe("Code:");
  await thread.call("sign_in_write", { text: "s3cret\r" });
  await reply(thread);
  expect(box.read("../out/token")).toBe("s3cret\n");
  expect(box.sent("authenticate")).toEqual([]);
  expect(JSON.stringify(thread.batches())).not.toContain("s3cret");
});

test("the user can sign out where the agent offers it", async () => {
  const { box, thread } = await start({ capabilities: { auth: { logout: {} } }, methods: { logout: () => ({}) } });
  await thread.call("sign_out");
  expect(box.sent("logout")).toHaveLength(1);
  await expect((await start()).thread.call("sign_out")).rejects.toThrow("cannot be signed out from here");
});
