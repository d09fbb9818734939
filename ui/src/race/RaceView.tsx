// A race's threads side by side.

import "./race.css";
import { Ellipsis, Flag } from "lucide-react";
import { type CSSProperties, type JSX, useEffect, useState } from "react";
import { call } from "../backend";
import { TrustOffer } from "../check/TrustOffer";
import { Banner } from "../controls/Banner";
import { IconButton } from "../controls/IconButton";
import { usePolled } from "../controls/usePolled";
import { BackToList } from "../threadmenu/BackToList";
import { RaceMenu } from "../threadmenu/RaceMenu";
import { usePhone } from "../workspace/phone";
import { projectName } from "../workspace/projects";
import { useThreads } from "../workspace/threads";
import { useBringingBack } from "../worktree/commands";
import { ContenderCard } from "./ContenderCard";
import { FollowUp } from "./FollowUp";
import { RaceFiles } from "./RaceFiles";
import { isUnsettled } from "./standing";

const LOOK_EVERY_MS = 1000;

export function RaceView({ raceId }: { raceId: string }): JSX.Element {
  const isPhone = usePhone((state) => state.isPhone);
  const summaries = useThreads(({ threads }) => JSON.stringify(threads.filter(({ race }) => race?.id === raceId)));
  const isKeeping = useBringingBack((state) => state.thread !== null);
  const [isLive, setLive] = useState(false);
  const {
    value: race,
    error,
    refresh,
  } = usePolled(() => call("race_status", { raceId }), summaries + isKeeping, isLive ? LOOK_EVERY_MS : undefined);
  const contenders = race?.contenders ?? [];
  useEffect(() => setLive(race?.contenders.some(isUnsettled) ?? false), [race]);
  const unread = contenders
    .filter(({ thread }) => thread.unread)
    .map(({ thread }) => thread.id)
    .join(" ");
  useEffect(() => {
    for (const threadId of unread.split(" ").filter(Boolean)) void call("thread_mark_read", { threadId });
  }, [unread]);

  const [first] = contenders;
  const racing = contenders.filter(({ thread }) => !thread.archived && thread.branch);
  const checkAll = (): void => {
    for (const { thread, turn } of racing) {
      if (turn.phase === "idle") void call("check_run", { threadId: thread.id }).then(refresh);
    }
  };
  return (
    <main className="race" data-testid="race" style={{ "--lanes": contenders.length } as CSSProperties}>
      <header className="bar">
        {isPhone && <BackToList />}
        {first && <span className="muted clipped crumb">{projectName(first.thread.project)}</span>}
        <span className="faint">/</span>
        <Flag className="muted" />
        <h1 className="clipped">{race?.title ?? "Race"}</h1>
        <span className="spacer" />
        <RaceMenu raceId={raceId}>
          <IconButton icon={Ellipsis} label="Race actions" data-testid="race-menu" />
        </RaceMenu>
      </header>
      <div className="race-body">
        <div className="stack race-sheet">
          {error && <Banner level="error" text={error} />}
          {first && (
            <TrustOffer project={first.thread.project} onTrust={first.check.file.check ? checkAll : undefined} />
          )}
          <div className="lanes">
            {contenders.map((contender) => (
              <ContenderCard
                key={contender.thread.id}
                contender={contender}
                hasKeptOther={contenders.some((other) => other.isKept && other !== contender)}
                onChange={refresh}
              />
            ))}
          </div>
          {first && <RaceFiles contenders={contenders} />}
        </div>
      </div>
      {first && racing.length > 1 && <FollowUp raceId={raceId} keptIn={first.thread.id} count={racing.length} />}
    </main>
  );
}
