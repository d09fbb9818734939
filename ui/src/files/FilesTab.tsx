// The thread's folder: its tree, and one file of it.

import "./files.css";
import { Copy, FolderOpen, ListTree, TextSearch } from "lucide-react";
import { type JSX, useRef, useState } from "react";
import { call, type ViewedFile } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { Banner } from "../controls/Banner";
import { baseName, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { usePolled } from "../controls/usePolled";
import { useRestingVersion, useThread, useView } from "../thread/context";
import { copyPath, openFolder } from "../workspace/editor";
import { GO_TO_FILE_KEY } from "../workspace/panel";
import { type FilePlace, openDialog, showFile, useRequests } from "../workspace/requests";
import { Tree } from "./Tree";
import { Viewer } from "./Viewer";

const LOOK_EVERY_MS = 1500;

type Read = { asked: string; file: ViewedFile };

export function FilesTab(): JSX.Element {
  const threadId = useThread().id;
  const cwd = useView((view) => view.state.summary.cwd);
  const place = useRequests((requests) => requests.viewed[threadId]);
  const { file, isAsked, error } = useFile(place);
  const [isTreeHidden, setTreeHidden] = useState(false);
  const isFolder = file?.content?.type === "folder";
  return (
    <>
      <div className="row files-bar">
        <span className="muted clipped" title={visible(cwd)}>
          {visible(baseName(cwd))}
        </span>
        <IconButton icon={Copy} label="Copy the folder's path" onClick={() => copyPath(cwd)} />
        {IS_LOCAL && <IconButton icon={FolderOpen} label="Open the folder" onClick={() => openFolder(threadId)} />}
        <span className="spacer" />
        <button type="button" className="quiet" title={spelled(GO_TO_FILE_KEY)} onClick={() => openDialog("goToFile")}>
          <TextSearch /> Go to file
        </button>
        <IconButton
          icon={ListTree}
          label="File tree"
          aria-pressed={!isTreeHidden}
          onClick={() => setTreeHidden(!isTreeHidden)}
        />
      </div>
      <div className="files-panes">
        {(!isTreeHidden || !place || isFolder) && (
          <Tree shown={isFolder ? `${file.path}/` : file?.path} onPick={showFile} />
        )}
        {place && !isFolder && (
          <div className="viewer" data-testid="viewer">
            {error && <Banner level="error" text={error} />}
            {file && !error && <Viewer key={file.wholePath} file={file} place={isAsked ? place : undefined} />}
          </div>
        )}
      </div>
    </>
  );
}

/** It follows the disk. Until another file has been read, the last one stays. */
function useFile(place: FilePlace | undefined): { file?: ViewedFile; isAsked: boolean; error: string | null } {
  const threadId = useThread().id;
  const last = useRef<Read>(undefined);
  async function read(): Promise<Read | undefined> {
    if (!place) return undefined;
    const { path } = place;
    const known = last.current?.asked === path ? last.current.file : undefined;
    const file = await call("file_read", { threadId, path, known: known?.stamp });
    if (file.content) last.current = { asked: path, file };
    return last.current;
  }
  const { value, error } = usePolled(read, `${useRestingVersion()} ${place?.path}`, LOOK_EVERY_MS);
  return { file: value?.file, isAsked: value?.asked === place?.path, error };
}
