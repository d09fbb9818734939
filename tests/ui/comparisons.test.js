import { act, createElement } from "react";
import { createRoot } from "react-dom/client";
import { expect, test, vi } from "vitest";
import { callInParts } from "../../ui/src/backend";
import { useComparisons } from "../../ui/src/review/useComparisons";
import { ThreadContext } from "../../ui/src/thread/context";

vi.mock("../../ui/src/backend", () => ({ callInParts: vi.fn() }));
vi.stubGlobal("IS_REACT_ACT_ENVIRONMENT", true);

test("a file that is asked for again just as its diff arrives does not stop the others from being read", async () => {
  const answers = [];
  callInParts.mockImplementation(() => new Promise((resolve) => answers.push(resolve)));
  const answer = async () => answers.shift()?.({ diff: null, notes: [], keptHunks: [] });
  const scope = { type: "lastTurn" };
  const [first, second] = ["a", "b"].map((path) => ({ id: path, path }));
  let review;
  function Review() {
    review = useComparisons(scope);
  }
  const root = createRoot(document.createElement("div"));
  await act(async () => root.render(createElement(ThreadContext, { value: { id: "t" } }, createElement(Review))));

  await act(async () => review.read(first));
  await act(async () => {
    await answer();
    review.read(first);
  });
  await act(answer);
  await act(async () => review.read(second));
  await act(answer);
  expect([...review.comparisons.keys()]).toEqual(["a", "b"]);
});
