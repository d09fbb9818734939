import { expect, test } from "vitest";
import { start } from "../support/core.js";

const snippets = async (core, query) => (await core.call("search", { query })).map((hit) => hit.snippet);

test("any part of a word is found, in any case and script, and no character is syntax", async () => {
  const text = 'Refactor parseHeader in Straße, ΟΔΥΣΣΕΥΣ, Привет, 数据库连接, 한국어, café: a->b "x" NEAR(c*) 100%_ 🚀';
  const { core, thread } = await start({ values: { text }, turns: { go: ({ say, text }) => void say(text) } });
  await thread.turn("go");
  const found = ["SEHEAD", "strasse", "δυσσευς", "пРИВ", "库", "连接", "국", "CAFE", "cafe\u0301", "ad", "x", "🚀"];
  const symbols = ["->", '"', '"x"', "near(", "c*)", "%_", "header refactor"];
  for (const query of [...found, ...symbols]) expect(await snippets(core, query), query).toHaveLength(1);
  expect(await snippets(core, "parse")).toEqual([text]);
  for (const query of ["", "  ", "z", "库数", "parse OR zebra", "pars*", "refactorparse", "pieces:x", "^a", "\0"]) {
    expect(await snippets(core, query), query).toEqual([]);
  }
  await expect(core.call("search", { query: "a".repeat(1001) })).rejects.toThrow("at most 1000 characters");
});

test("a reply is found while it streams, across its chunks, and no longer once its thread is deleted", async () => {
  const { box, core, thread } = await start({
    turns: {
      go: async ({ say, signal }) => {
        say("the marm");
        await signal("more");
        say("alade jar");
        await signal("end");
      },
    },
  });
  await thread.send("go");
  await expect.poll(() => snippets(core, "marm")).toEqual(["the marm"]);
  box.signal("more");
  await expect.poll(() => snippets(core, "marmalade")).toEqual(["the marmalade jar"]);
  box.signal("end");
  await thread.ended();
  expect(await core.call("search", { query: "marmalade" })).toMatchObject([{ threadId: thread.id, entryId: 1 }]);
  await thread.call("thread_delete");
  const next = await core.newThread();
  await next.turn("quince");
  expect(await snippets(core, "marmalade")).toEqual([]);
  expect(await snippets(core, "quince")).not.toEqual([]);
});

test("find counts the matches in one thread, and search lists the newest first and then titles", async () => {
  const { box, core, thread } = await start({ turns: { "a pear, a pear": () => {}, "pear a": () => {} } });
  await thread.turn("a pear, a pear");
  const other = await core.newThread();
  await other.turn("pear a");
  const named = await core.newThread();
  await named.call("thread_rename", { title: "Pears" });
  expect(await thread.call("thread_find", { query: "A PEAR" })).toEqual({ entries: [[0, 2]], more: false });
  expect((await other.call("thread_find", { query: "a pear" })).entries).toEqual([]);

  expect(await box.json(["search", "pear"])).toMatchObject([
    { threadId: other.id, snippet: "pear a" },
    { threadId: thread.id, snippet: "a pear, a pear" },
    { threadId: named.id, snippet: "Pears", entryId: null },
  ]);
  const cut = await box.tiller(["search", "--limit", "1", "pear"]);
  expect(cut).toMatchObject({ status: 0, stdout: `${other.id}  pear a\n`, stderr: expect.stringContaining("--limit") });
  expect(await box.tiller(["search", "--", "-plum"])).toMatchObject({
    status: 0,
    stdout: "",
    stderr: "Nothing matches.\n",
  });
});

test("a reply is found as it reads, and a link's address by search alone", async () => {
  const text =
    "It is **very** `important`:\n\n- see [the guide](https://example.org/secret)\n\n| a | b |\n|-|-|\n|c|d|";
  const { core, thread } = await start({ values: { text }, turns: { go: ({ say, text }) => void say(text) } });
  await thread.turn("go");
  const found = async (query) => (await thread.call("thread_find", { query })).entries;
  expect(await found("is very important")).toEqual([[1, 1]]);
  for (const query of ["secret", "**", "|"]) expect(await found(query), query).toEqual([]);
  expect(await snippets(core, "secret")).toEqual([expect.stringContaining("the guide a b c d https://")]);
});

test("a call is found by its output and by the lines that it changes", async () => {
  const go = async ({ ws, tool, update }) => {
    tool({ toolCallId: "r", kind: "read" });
    const diff = { type: "diff", path: `${ws}/a.txt`, oldText: "same\nplum\n", newText: "same\nquince\n" };
    tool({ toolCallId: "e", kind: "edit", status: "completed", content: [diff] });
    const content = [{ type: "content", content: { type: "text", text: "marmalade" } }];
    update({ sessionUpdate: "tool_call_update", toolCallId: "r", status: "completed", content });
  };
  const { core, thread } = await start({ turns: { go } });
  await thread.turn("go");
  const entries = async (query) => (await core.call("search", { query })).map((hit) => hit.entryId);
  expect(await Promise.all(["marmalade", "plum", "quince", "same"].map(entries))).toEqual([[1], [2], [2], []]);
});

test("a title keeps its place among more messages than are listed", async () => {
  const go = ({ say, tool }) => {
    for (let step = 0; step < 60; step++) {
      say("a pear");
      tool({ toolCallId: `t${step}` });
    }
  };
  const { core, thread } = await start({ turns: { go } });
  await thread.turn("go");
  const named = await core.newThread();
  await named.call("thread_rename", { title: "Pears" });
  const hits = await core.call("search", { query: "pear" });
  expect([hits.length, hits.at(-1)]).toMatchObject([50, { threadId: named.id, entryId: null }]);
});
