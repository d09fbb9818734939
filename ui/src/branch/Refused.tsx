// What git or a hook said when it refused, and the way to hand that to the agent.

import "./branch.css";
import type { JSX } from "react";
import type { GitRefusal } from "../backend";
import { Banner } from "../controls/Banner";
import { visibleOutput } from "../controls/format";
import { useAttempt } from "../controls/useAttempt";
import { useThread } from "../thread/context";
import { tellAgent } from "../workspace/message";

type Props = { refusal: GitRefusal; what: string; onSent: () => void };

export function Refused({ refusal: { summary, output }, what, onSent }: Props): JSX.Element {
  const thread = useThread();
  const { busy, error, attempt } = useAttempt();
  const request = `I tried to ${what}, and it failed with this. Fix the cause if it is in the files, and leave git to me.`;
  return (
    <Banner level="error" text={error ?? summary}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <pre className="output refusal" tabIndex={0} data-testid="refusal">
        {visibleOutput(output) || "It printed nothing."}
      </pre>
      <div className="row">
        <button
          type="button"
          className="button"
          disabled={busy}
          onClick={() => attempt(() => tellAgent(thread, request, output).then(onSent))}
        >
          Send to the agent
        </button>
      </div>
    </Banner>
  );
}
