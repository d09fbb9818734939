import { Plus, X } from "lucide-react";
import type { JSX } from "react";
import type { FormVariable } from "../backend";
import { IconButton } from "../controls/IconButton";
import { Field, Input } from "./fields";
import { useSettings } from "./store";
import { looksSecret } from "./text";
import { filled, useBlankSecret, ValueInput } from "./ValueInput";

const WORDS = {
  variable: { label: "Environment", name: "Variable name", example: "NAME", add: "Add a variable" },
  header: { label: "Headers", name: "Header name", example: "Authorization", add: "Add a header" },
};
const WHOLE_VALUE = "Give the whole value, with its “Bearer ” if the server wants that.";

/** Leaves out the rows that were added and never filled in. */
export function withoutBlanks(variables: FormVariable[]): FormVariable[] {
  return variables.filter(({ name, value }) => name || filled(value));
}

type Props = { kind?: keyof typeof WORDS; variables: FormVariable[]; onChange: (variables: FormVariable[]) => void };

export function Variables({ kind = "variable", variables, onChange }: Props): JSX.Element {
  const words = WORDS[kind];
  const keychainProblem = useSettings((settings) => settings.keychainProblem);
  const blankSecret = useBlankSecret();

  function row({ name, value }: FormVariable, index: number): JSX.Element {
    const set = (variable: FormVariable): void => onChange(variables.with(index, variable));
    const isBlank = "text" in value && !value.text;
    const rename = (name: string): void => set({ name, value: isBlank && looksSecret(name) ? blankSecret : value });
    return (
      <div key={index} className="variable" data-testid="variable">
        <Input
          className="mono"
          aria-label={words.name}
          placeholder={words.example}
          autoFocus={!name}
          readOnly={!("text" in value)}
          value={name}
          onChange={rename}
        />
        <ValueInput label={name || "the value"} value={value} allowsText onChange={(value) => set({ name, value })} />
        <IconButton icon={X} label={`Remove ${name}`} onClick={() => onChange(variables.toSpliced(index, 1))} />
      </div>
    );
  }
  const add = (): void => onChange([...variables, { name: "", value: { type: "text", text: "" } }]);
  return (
    <Field label={words.label} hint={variables.length > 0 && (keychainProblem ?? (kind === "header" && WHOLE_VALUE))}>
      {() => (
        <>
          {variables.map(row)}
          <button type="button" className="quiet" onClick={add}>
            <Plus /> {words.add}
          </button>
        </>
      )}
    </Field>
  );
}
