// Saving and testing, as the forms for an agent and for an MCP server both do it.

import type { JSX, SubmitEvent } from "react";
import { useAttempt } from "../controls/useAttempt";
import { FailureBanner } from "./parts";

type Status = { busy: boolean; error: string | null };
type Submit = Status & { submit: (event: SubmitEvent<HTMLFormElement>) => void };

export function useSubmit(actions: Record<"save" | "test", () => Promise<void>>): Submit {
  const { busy, error, attempt } = useAttempt();
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    void attempt(event.nativeEvent.submitter?.dataset.action === "test" ? actions.test : actions.save);
  }
  return { busy, error, submit };
}

type Props = Status & { formId: string; hasChanges: boolean; canTest: boolean };

export function EditorButtons({ busy, error, formId, hasChanges, canTest }: Props): JSX.Element {
  return (
    <>
      {error && <FailureBanner message={error} />}
      {/* Save comes first, because Enter in a field presses the first submit button. */}
      <div className="row reversed">
        <button type="submit" form={formId} className="button primary" disabled={busy}>
          {hasChanges ? "Save" : "Done"}
        </button>
        <button type="submit" form={formId} className="button" data-action="test" disabled={busy || !canTest}>
          {hasChanges ? "Save and test" : "Test"}
        </button>
      </div>
    </>
  );
}
