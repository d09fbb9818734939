// The small dialog that confirms an action or asks for one line of text.

import type { JSX, SubmitEvent } from "react";
import { create } from "zustand";
import { Banner } from "./Banner";
import { visible } from "./format";
import { Modal, ModalButtons } from "./Modal";
import { useAttempt } from "./useAttempt";

type Asked = {
  title: string;
  body?: string;
  field?: { label: string; value: string };
  checkbox?: string;
  action: string;
  danger?: boolean;
  run: Run;
  /** A second way on. */
  other?: { action: string; run: Run };
};

type Run = (answer: { text: string; checked: boolean }) => Promise<unknown>;

const useAsked = create<{ asked: Asked | null }>(() => ({ asked: null }));

export function ask(asked: Asked): void {
  useAsked.setState({ asked });
}

function close(): void {
  useAsked.setState({ asked: null });
}

export function Question(): JSX.Element | null {
  const asked = useAsked((state) => state.asked);
  return asked && <QuestionForm {...asked} />;
}

function QuestionForm({ title, body, field, checkbox, action, danger, run, other }: Asked): JSX.Element {
  const { busy, error, attempt } = useAttempt();
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    answer(event.currentTarget, run);
  }
  function answer(filled: HTMLFormElement | null, run: Run): void {
    const form = new FormData(filled ?? undefined);
    void attempt(() => run({ text: String(form.get("text") ?? ""), checked: form.has("checked") }).then(close));
  }
  return (
    <Modal title={title} onClose={close}>
      <form className="stack" onSubmit={submit}>
        {body && <p className="muted">{visible(body)}</p>}
        {field && <input className="input" name="text" aria-label={field.label} defaultValue={field.value} />}
        {checkbox && (
          <label className="row">
            <input type="checkbox" name="checked" /> {checkbox}
          </label>
        )}
        {error && <Banner level="error" text={error} />}
        <ModalButtons onCancel={close}>
          {other && (
            <button
              type="button"
              className="button"
              disabled={busy}
              onClick={(event) => answer(event.currentTarget.form, other.run)}
            >
              {other.action}
            </button>
          )}
          <button type="submit" className={`button ${danger ? "danger" : "primary"}`} disabled={busy}>
            {action}
          </button>
        </ModalButtons>
      </form>
    </Modal>
  );
}
