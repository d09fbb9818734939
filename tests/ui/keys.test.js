import { expect, test } from "vitest";
import "../../ui/src/controls/keys";

test("the Enter that confirms an IME candidate reaches no handler, and the next one does", () => {
  const input = document.body.appendChild(document.createElement("textarea"));
  let seen = 0;
  input.addEventListener("keydown", () => seen++);
  const enter = (more) => input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 229, ...more }));
  enter({ isComposing: true });
  input.dispatchEvent(new CompositionEvent("compositionend"));
  enter();
  expect(seen).toBe(0);
  enter();
  expect(seen).toBe(1);
});
