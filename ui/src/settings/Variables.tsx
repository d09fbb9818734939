import { Plus, X } from "lucide-react";
import type { JSX } from "react";
import type { FormVariable } from "../backend";
import { IconButton } from "../controls/IconButton";
import { Field, Input } from "./fields";
import { useSettings } from "./store";
import { looksSecret } from "./text";
import { useBlankSecret, ValueInput } from "./ValueInput";

type Props = { variables: FormVariable[]; onChange: (variables: FormVariable[]) => void };

export function Variables({ variables, onChange }: Props): JSX.Element {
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
          aria-label="Variable name"
          placeholder="NAME"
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
    <Field label="Environment" hint={variables.length > 0 && keychainProblem}>
      {() => (
        <>
          {variables.map(row)}
          <button type="button" className="quiet" onClick={add}>
            <Plus /> Add a variable
          </button>
        </>
      )}
    </Field>
  );
}
