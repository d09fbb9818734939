import "./workbench.css";
import { type JSX, useEffect, useRef } from "react";
import { call } from "../backend";
import { UnsentComments } from "../changes/Comments";
import { RevertDialog } from "../changes/RevertDialog";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { Banner } from "../controls/Banner";
import { onDemand } from "../controls/onDemand";
import { useLeftoverAnswers } from "../decision/unsent";
import { SidePanel } from "../panel/SidePanel";
import { RemoteStatus } from "../remote/RemoteStatus";
import { McpQuestions } from "../settings/McpQuestions";
import { SignIn } from "../signin/SignIn";
import { OutlivingCommands } from "../terminal/OutlivingCommands";
import { useThread, useView } from "../thread/context";
import { PinnedPlan } from "../transcript/PinnedPlan";
import { Transcript, type TranscriptHandle } from "../transcript/Transcript";
import { useAgents } from "../workspace/agents";
import { Setup } from "../worktree/Setup";
import { BlankThread } from "./BlankThread";
import { Header } from "./Header";
import { MissingFolder } from "./MissingFolder";
import { OnRequest } from "./OnRequest";
import { SetAside } from "./SetAside";

const DecisionBar = onDemand(async () => (await import("../decision/DecisionBar")).DecisionBar);

export function ThreadPane(): JSX.Element {
  const { id } = useThread();
  const phase = useView((view) => view.state.turn.phase);
  const unread = useView((view) => view.state.summary.unread);
  const unsaved = useView((view) => view.state.unsaved);
  const isAsking = useView((view) => view.state.decisions.length > 0);
  const isBlank = useView((view) => view.total === 0);
  const problems = useAgents((state) => state.list?.problems);
  const transcript = useRef<TranscriptHandle>(null);
  useLeftoverAnswers();

  useEffect(() => {
    if (unread) void call("thread_mark_read", { threadId: id });
  }, [id, unread]);

  return (
    <div className="workbench">
      <main className="thread" data-testid="thread-view" data-thread-id={id} data-phase={phase}>
        <Header />
        {isBlank ? <BlankThread /> : <Transcript ref={transcript} />}
        <div className="dock column">
          <MissingFolder />
          {problems?.map((problem) => (
            <Banner key={problem} level="warning" text={problem} />
          ))}
          {unsaved && <Banner level="error" text={unsaved} />}
          <Setup />
          <SetAside />
          <SignIn />
          <McpQuestions />
          <PinnedPlan />
          <OutlivingCommands onShow={(entryId) => transcript.current?.show(entryId)} />
          <Queue />
          <UnsentComments />
          <RemoteStatus />
          {isAsking && <DecisionBar onShow={(entryId) => transcript.current?.show(entryId)} />}
          <Composer onSend={() => transcript.current?.follow()} />
        </div>
      </main>
      <SidePanel />
      <RevertDialog />
      <OnRequest />
    </div>
  );
}
