// Walks the folders of the service's machine.

import "./folders.css";
import { ArrowUp, Folder as FolderIcon } from "lucide-react";
import { type JSX, type SubmitEvent, useEffect, useEffectEvent, useState } from "react";
import { call, type Folder } from "../backend";
import { Banner } from "../controls/Banner";
import { baseName, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Modal, ModalButtons } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import type { FolderRequest } from "../workspace/folders";

export function FolderDialog({ title, answer }: FolderRequest): JSX.Element {
  const [folder, setFolder] = useState<Folder>();
  /** Until the user types, the field shows the folder. */
  const [typed, setTyped] = useState<string>();
  const { busy, error, attempt } = useAttempt();
  const go = (path?: string | null): Promise<void> =>
    attempt(async () => {
      setFolder(await call("folder_list", { path }));
      if (path) setTyped(undefined);
    });
  const goHome = useEffectEvent(go);
  useEffect(() => void goHome(), []);

  function choose(event: SubmitEvent): void {
    event.preventDefault();
    void attempt(async () => answer((await call("folder_list", { path: typed ?? folder?.path })).path));
  }

  return (
    <Modal title={title} className="wide" onClose={() => answer(null)}>
      <form className="stack folder-form" onSubmit={choose}>
        <div className="row">
          <input
            className="input mono"
            aria-label="Path"
            spellCheck={false}
            autoCapitalize="off"
            autoCorrect="off"
            value={typed ?? folder?.path ?? ""}
            onChange={(event) => setTyped(event.target.value)}
          />
          <IconButton
            icon={ArrowUp}
            label="Up one folder"
            disabled={!folder?.parent}
            onClick={() => go(folder?.parent)}
          />
        </div>
        <div key={folder?.path} className="folders">
          {folder?.folders.map((path) => (
            <button key={path} type="button" className="row" data-testid="folder" onClick={() => go(path)}>
              <FolderIcon /> <span className="clipped">{visible(baseName(path))}</span>
            </button>
          ))}
          {folder?.folders.length === 0 && <p className="muted">There is no folder in this one.</p>}
        </div>
        {error && <Banner level="error" text={error} />}
        <ModalButtons onCancel={() => answer(null)}>
          <button type="submit" className="button primary" disabled={busy && !typed}>
            Choose this folder
          </button>
        </ModalButtons>
      </form>
    </Modal>
  );
}
