import { expect, test, vi } from "vitest";
import { call } from "../../ui/src/backend";
import { prefer } from "../../ui/src/preferences/preferences";
import { openPath } from "../../ui/src/workspace/editor";
import { useOnScreen } from "../../ui/src/workspace/onScreen";
import { askToQuit } from "../../ui/src/workspace/quit";

vi.mock("../../ui/src/backend", () => ({ call: vi.fn() }));
vi.mock("../../ui/src/backend/platform", () => ({ IS_LOCAL: true, IN_BROWSER: false, HOST: null }));

test.each([
  ["editor_open", () => openPath("a.rs")],
  ["quit", askToQuit],
])("%s finds the editor's command as it was typed last, however slow each save is", async (name, act) => {
  let stored;
  let found;
  call.mockImplementation(async (command, { preferences }) => {
    if (command === name) found = stored;
    if (command !== "preferences_set") return [];
    await new Promise((resolve) => setTimeout(resolve, 2));
    stored = preferences.editor;
  });
  useOnScreen.setState({ open: { id: "thread", save() {} } });
  for (const editor of ["z", "ze", "zed"]) void prefer(() => ({ editor }));
  await act();
  expect(found).toBe("zed");
});
