// An agent's form, or the page that it wants opened.

import { type JSX, type SubmitEvent, useId, useRef, useState } from "react";
import { call, type Decision, type Form, type FormField } from "../backend";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { spelled, useShortcut } from "../controls/keys";
import { useAttempt } from "../controls/useAttempt";
import { useThread } from "../thread/context";
import { useUnsent } from "../thread/useUnsent";
import { ALLOW, REJECT } from "./shortcuts";
import { formName } from "./unsent";
import { useSight } from "./useSight";

type Value = string | number | boolean | string[] | null;

const INPUT_TYPES: Record<string, string> = { email: "email", uri: "url", date: "date" };
const EXAMPLES: Record<string, string> = { date: "YYYY-MM-DD", "date-time": "YYYY-MM-DDThh:mm:ssZ" };

export function FormAnswer({ decision, form }: { decision: Decision; form: Form }): JSX.Element {
  const threadId = useThread().id;
  const { busy, error, attempt } = useAttempt();
  const box = useRef<HTMLFormElement>(null);
  const { isSeen, bringIntoView } = useSight(box, decision.id);
  const [filled, keep] = useUnsent<Record<string, Value> | null>(formName(decision), null);
  const asked = { threadId, decisionId: decision.id };
  const mayAnswer = isSeen && !busy;

  function valuesOf(element: HTMLFormElement): Record<string, Value> {
    const data = new FormData(element);
    return Object.fromEntries(form.fields.map((field, index) => [field.name, valueIn(data, index, field)]));
  }

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const values = valuesOf(event.currentTarget);
    void attempt(async () => {
      if (form.url) await call("open_link", { url: form.url });
      await call("agent_decide", { ...asked, answer: { optionId: "accept", values } });
    });
  }

  const decline = (): Promise<void> => attempt(() => call("agent_decide", { ...asked, answer: {} }));
  useShortcut(ALLOW, () => bringIntoView() || (mayAnswer && box.current?.requestSubmit()));
  useShortcut(REJECT, () => bringIntoView() || (mayAnswer && decline()));

  return (
    <form ref={box} className="agent-form" onChange={(event) => keep(valuesOf(event.currentTarget))} onSubmit={submit}>
      <div className="stack">
        <p>{visible(form.message)}</p>
        {form.url && <Address url={form.url} />}
        {form.fields.map((field, index) => (
          <Field
            key={field.name}
            name={`field-${index}`}
            field={filled ? { ...field, default: filled[field.name] ?? null } : field}
          />
        ))}
      </div>
      {error && <Banner level="error" text={error} />}
      <div className="row answers">
        <button type="submit" className="button primary" disabled={!mayAnswer}>
          {decision.options[0]?.name} <kbd>{spelled(ALLOW)}</kbd>
        </button>
        <button type="button" className="button" disabled={!mayAnswer} onClick={decline}>
          Decline <kbd>{spelled(REJECT)}</kbd>
        </button>
      </div>
    </form>
  );
}

/** In `https://github.com@evil.example` the site is easy to misread. */
function Address({ url }: { url: string }): JSX.Element {
  const { host } = new URL(url);
  return (
    <>
      <p>
        The page is on <strong>{host}</strong>.
      </p>
      <pre className="output card">{visible(url)}</pre>
      {host.includes("xn--") && (
        <Banner level="warning" text="This name has letters that may imitate another site's." />
      )}
    </>
  );
}

function valueIn(data: FormData, index: number, { kind, required }: FormField): Value {
  const given = data.getAll(`field-${index}`).map(String);
  if (kind === "boolean") return given.length > 0;
  if (kind === "array") return given.length > 0 || required ? given : null;
  if (!given[0]) return null;
  return kind === "string" ? given[0] : Number(given[0]);
}

function Field({ name, field }: { name: string; field: FormField }): JSX.Element {
  // React would write a changing default into a number that is half typed.
  const [initial] = useState(field.default);
  const id = useId();
  const title = `${visible(field.title)}${field.required || field.kind === "boolean" ? "" : " (optional)"}`;
  const note = field.description && <small className="muted">{visible(field.description)}</small>;
  if (field.kind === "boolean") {
    return (
      <label className="row">
        <input type="checkbox" name={name} defaultChecked={initial === true} /> {title} {note}
      </label>
    );
  }
  if (field.choices.length > 0) {
    return (
      <fieldset>
        <legend>{title}</legend>
        {note}
        {field.choices.map((choice) => (
          <label key={choice.value} className="row">
            <input
              type={field.kind === "array" ? "checkbox" : "radio"}
              name={name}
              value={choice.value}
              defaultChecked={[initial].flat().some((each) => String(each) === choice.value)}
            />
            <span>
              {visible(choice.name)} <small className="muted">{visible(choice.description ?? "")}</small>
            </span>
          </label>
        ))}
      </fieldset>
    );
  }
  return (
    <div>
      <label htmlFor={id}>{title}</label> {note}
      <input
        id={id}
        className="input"
        name={name}
        type={field.kind === "string" ? (INPUT_TYPES[field.format ?? ""] ?? "text") : "number"}
        step="any"
        placeholder={EXAMPLES[field.format ?? ""]}
        defaultValue={String(initial ?? "")}
      />
    </div>
  );
}
