import "./app.css";
import { type JSX, useEffect, useState } from "react";
import { IS_LOCAL } from "../backend/platform";
import { ConnectionBar } from "../connection/ConnectionBar";
import { Pairing } from "../connection/Pairing";
import { Announcement } from "../controls/Announcement";
import { onDemand } from "../controls/onDemand";
import { Question } from "../controls/Question";
import { ToastList } from "../controls/ToastList";
import { Palette } from "../palette/Palette";
import { Shortcuts } from "../palette/Shortcuts";
import { takeCover } from "../picture/early";
import { Search } from "../search/Search";
import { Settings } from "../settings";
import { Sidebar } from "../sidebar/Sidebar";
import { ThreadContext } from "../thread/context";
import { ThreadActions } from "../threadmenu/ThreadMenu";
import { Welcome } from "../welcome/Welcome";
import { ThreadPane } from "../workbench/ThreadPane";
import { useConnection } from "../workspace/connection";
import { useFolderRequest } from "../workspace/folders";
import { useOnScreen } from "../workspace/onScreen";
import { usePhone } from "../workspace/phone";
import { useProjects } from "../workspace/projects";
import { BringBack } from "../worktree/BringBack";
import { AppActions } from "./AppActions";
import { Boundary, Failure } from "./Failure";
import { keepPicture } from "./keepPicture";
import { useStart } from "./start";
import { uncover } from "./uncover";

const SLOW_START_MS = 1000;

const RaceView = onDemand(async () => (await import("../race/RaceView")).RaceView);
const FolderDialog = onDemand(async () => (await import("../folders/FolderDialog")).FolderDialog);

export function App(): JSX.Element {
  const connection = useConnection((state) => state.connection);
  return (
    <>
      <ConnectionBar />
      <div className="panes">
        {connection.status === "unpaired" ? <Pairing reason={connection.reason} /> : <Workspace />}
      </div>
    </>
  );
}

function Workspace(): JSX.Element {
  const { started, failure } = useStart();
  const folderRequest = useFolderRequest((state) => state.request);
  useEffect(() => {
    if (started) void takeOverFromPicture();
  }, [started]);
  if (!started) return <Loading />;
  if (failure) return <Failure title="Tiller cannot start" message={failure} />;
  return (
    <>
      <AppActions />
      <Panes />
      <Palette />
      <Search />
      <Shortcuts />
      <BringBack />
      <Settings />
      {folderRequest && <FolderDialog {...folderRequest} />}
      <Question />
      <ToastList />
      <Announcement />
    </>
  );
}

async function takeOverFromPicture(): Promise<void> {
  const page = document.getElementById("root");
  if (!page || !IS_LOCAL) return;
  const cover = takeCover();
  if (cover) await uncover(cover, page);
  keepPicture(page);
}

function Panes(): JSX.Element {
  const { open, raceId } = useOnScreen();
  const hasProjects = useProjects((state) => state.projects.length > 0);
  const { isPhone, showsList } = usePhone();
  if (isPhone && hasProjects && (showsList || !(open || raceId))) {
    return (
      <main className="panes">
        <h1 className="list-title">Threads</h1>
        <Sidebar />
      </main>
    );
  }
  return (
    <>
      {hasProjects && !isPhone && <Sidebar />}
      {open ? (
        <ThreadContext value={open}>
          <ThreadActions />
          <Boundary key={open.id}>
            <ThreadPane />
          </Boundary>
        </ThreadContext>
      ) : raceId ? (
        <Boundary key={raceId}>
          <RaceView raceId={raceId} />
        </Boundary>
      ) : (
        <Welcome />
      )}
    </>
  );
}

/** Blank at first, because most starts are so quick that a message would only flash. */
function Loading(): JSX.Element {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW_START_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <p className="empty muted" role="status">
      {isSlow && "Opening your last thread…"}
    </p>
  );
}
