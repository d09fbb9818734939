import { FolderPlus, Folders, X } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { baseName, plural, visible } from "../controls/format";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../controls/Menu";
import { inform } from "../controls/toasts";
import { useView } from "../thread/context";
import { addFolder } from "../workspace/folders";

/** For the header of a thread that has further folders. */
export function AddedFolders(): JSX.Element | null {
  const thread = useView((view) => view.state.summary);
  const { id: threadId, addedFolders } = thread;
  const [first] = addedFolders;
  if (first === undefined) return null;

  async function remove(path: string): Promise<void> {
    await call("thread_remove_folder", { threadId, path });
    inform(`The thread no longer has ${baseName(path)}.`, () => call("thread_add_folder", { threadId, path }));
  }

  const trigger = (
    <button type="button" className="quiet worktree-button" title={addedFolders.join("\n")} data-testid="added-folders">
      <Folders />
      <span className="clipped branch-name">
        + {addedFolders.length === 1 ? visible(baseName(first)) : plural(addedFolders.length, "folder")}
      </span>
    </button>
  );
  return (
    <Menu trigger={trigger} align="end">
      <MenuLabel>The agent also works in</MenuLabel>
      {addedFolders.map((path) => (
        <MenuItem key={path} icon={X} onSelect={() => remove(path)}>
          <span className="menu-text">
            Remove {visible(baseName(path))} from the thread
            <small>{visible(path)}</small>
          </span>
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={FolderPlus} onSelect={() => addFolder(thread.id)}>
        Add a folder…
      </MenuItem>
    </Menu>
  );
}
