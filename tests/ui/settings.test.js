import { expect, test } from "vitest";
import { exposedHost, joinWords, splitWords } from "../../ui/src/settings/text";

test("arguments survive the trip through one line of text", () => {
  const words = ["--acp", "a b", "", "C:\\My Files\\", 'say "hi"', `it's "both"`, "x&y"];
  expect(splitWords(joinWords(words))).toEqual(words);
  expect(splitWords(` --name="a b"  c `)).toEqual(["--name=a b", "c"]);
  expect(splitWords('--name "open')).toBeNull();
});

test("only an unencrypted address on another machine exposes a token", () => {
  const safe = ["wss://host.test", "ws://localhost:1", "http://127.0.0.2", "ws://[::1]", "half typed"];
  expect(safe.map(exposedHost)).toEqual(safe.map(() => null));
  expect(exposedHost("ws://127.0.0.1.host.test")).toBe("127.0.0.1.host.test");
});

test("a line end in an argument survives a field of one line", () => {
  const line = joinWords(["-c", "a\nb"]);
  expect(line).not.toContain("\n");
  expect(splitWords(`${line} z`)).toEqual(["-c", "a\nb", "z"]);
});
