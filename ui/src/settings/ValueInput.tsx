import { KeyRound } from "lucide-react";
import type { JSX } from "react";
import type { FormValue } from "../backend";
import { Input } from "./fields";
import { useSettings } from "./store";

type Source = "text" | "secret" | "variable";

const SOURCES = { text: "Text", secret: "Keychain", variable: "Variable" };
const PLACEHOLDERS = { text: "Value", secret: "Paste the secret", variable: "Name of an environment variable" };

/** An empty value of the kind that suits a secret on this machine. */
export function useBlankSecret(): FormValue {
  return { type: useSettings((settings) => settings.keychainProblem) ? "variable" : "secret", text: "" };
}

/** Null for a value that was left empty. */
export function filled(value: FormValue | null): FormValue | null {
  return value && "text" in value && !value.text.trim() ? null : value;
}

type Props = {
  id?: string;
  /** What the value is, for screen readers. */
  label: string;
  value: FormValue;
  allowsText?: boolean;
  onChange: (value: FormValue) => void;
};

export function ValueInput({ id, label, value, allowsText, onChange }: Props): JSX.Element {
  const hasKeychain = useSettings((settings) => !settings.keychainProblem);
  const blank = useBlankSecret();
  if (!("text" in value)) {
    return (
      <div className="value-input stored" data-testid="stored-secret">
        <KeyRound />
        <span className="clipped muted">
          {value.type === "inKeychain" ? "Stored in the keychain" : "Written in the settings file"}
        </span>
        <button type="button" id={id} className="quiet" aria-label={`Replace ${label}`} onClick={() => onChange(blank)}>
          Replace
        </button>
      </div>
    );
  }
  // What was typed as a secret must not carry over to a kind that is written to the file.
  const switchTo = (type: Source): void => onChange({ type, text: value.type === "secret" ? "" : value.text });
  return (
    <div className="value-input">
      <select
        className="input"
        aria-label={`Where ${label} is kept`}
        value={value.type}
        onChange={(event) => switchTo(event.target.value as Source)}
      >
        {allowsText && <option value="text">{SOURCES.text}</option>}
        <option value="secret" disabled={!hasKeychain}>
          {SOURCES.secret}
        </option>
        <option value="variable">{SOURCES.variable}</option>
      </select>
      <Input
        id={id}
        className="mono"
        data-testid="value"
        type={value.type === "secret" ? "password" : "text"}
        aria-label={label}
        placeholder={PLACEHOLDERS[value.type]}
        value={value.text}
        onChange={(text) => onChange({ type: value.type, text })}
      />
    </div>
  );
}
