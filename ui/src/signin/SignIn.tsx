// The ways to sign in to the thread's agent, above the composer.

import "./signin.css";
import { KeyRound, LoaderCircle, X } from "lucide-react";
import { type JSX, lazy, Suspense, useEffect, useState } from "react";
import { create } from "zustand";
import { call } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useAttempt } from "../controls/useAttempt";
import { useThread, useView } from "../thread/context";
import { useModelTitle } from "../workspace/agents";
import { useOnScreen } from "../workspace/onScreen";

const SignInTerminal = lazy(() => import("./SignInTerminal"));
const LOG_EVERY_MS = 1000;

/** The thread in which the user asked for this, without the agent demanding it. */
const useAsked = create<{ threadId?: string }>(() => ({}));

export function openSignIn(): void {
  useAsked.setState({ threadId: useOnScreen.getState().open?.id });
}

export function SignIn(): JSX.Element | null {
  const threadId = useThread().id;
  const { demanded, running, error } = useView((view) => view.state.signIn);
  const asked = useAsked((state) => state.threadId === threadId);
  useAction({ id: "agent.signIn", title: "Sign in to or out of the agent…" }, openSignIn);
  return demanded || running || error || asked ? <Panel /> : null;
}

function Panel(): JSX.Element {
  const threadId = useThread().id;
  const { running, terminal, error: failure } = useView((view) => view.state.signIn);
  const { signIn: methods, signOut, images } = useView((view) => view.session.agent);
  const agent = useModelTitle(useView((view) => view.state.summary.model));
  const { error, attempt } = useAttempt();
  const hasStarted = images !== null;
  useEffect(() => {
    if (!hasStarted) void attempt(() => call("sign_in_methods", { threadId }));
  }, [threadId, hasStarted]);

  /** Once the work has succeeded, only the thread's sign-in state keeps the panel open. */
  const act = (work: () => Promise<unknown>): Promise<void> =>
    attempt(() => work().then(() => useAsked.setState({ threadId: undefined })));
  return (
    <section className="decision sign-in" aria-label="Sign in" data-testid="sign-in">
      <div className="row">
        <KeyRound className="warn" />
        <h2 className="spacer">Sign in to {agent}</h2>
        {signOut && !running && (
          <button type="button" className="quiet" onClick={() => act(() => call("sign_out", { threadId }))}>
            Sign out
          </button>
        )}
        <IconButton icon={X} label="Cancel sign-in" onClick={() => act(() => call("sign_in_cancel", { threadId }))} />
      </div>
      {terminal && (
        <Suspense>
          <SignInTerminal threadId={threadId} />
        </Suspense>
      )}
      {(failure ?? error) && <Banner level="error" text={failure ?? error ?? ""} />}
      {running && !terminal && <Waiting agent={agent} />}
      {!hasStarted && !error && <p className="muted">Starting {agent} to ask how it signs in…</p>}
      {hasStarted && methods.length === 0 && <p className="muted">{agent} offers no way to sign in from here.</p>}
      {!running &&
        methods.map(({ id, name, description, command }) => (
          <button
            key={id}
            type="button"
            className="sign-in-method"
            data-method={id}
            onClick={() => act(() => call("sign_in", { threadId, methodId: id }))}
          >
            <strong>{visible(name)}</strong>
            {description && <small className="muted">{visible(description)}</small>}
            {command && <code className="faint">$ {visible(command)}</code>}
          </button>
        ))}
    </section>
  );
}

/** An agent that cannot open a browser prints the address instead. */
function Waiting({ agent }: { agent: string }): JSX.Element {
  const threadId = useThread().id;
  const [log, setLog] = useState("");
  useEffect(() => {
    const timer = setInterval(() => call("agent_stderr", { threadId }).then(setLog), LOG_EVERY_MS);
    return () => clearInterval(timer);
  }, [threadId]);
  return (
    <>
      <p className="row muted">
        <LoaderCircle className="spin" /> Waiting for {agent}. It may open your browser.
      </p>
      {log && <pre className="output card">{visible(log)}</pre>}
    </>
  );
}
