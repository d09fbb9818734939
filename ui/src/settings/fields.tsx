// The pieces that the forms of Settings are built from.

import { type ComponentProps, type JSX, type ReactNode, useId } from "react";

type FieldProps = { label: string; hint?: ReactNode; children: (id: string) => ReactNode };

export function Field({ label, hint, children }: FieldProps): JSX.Element {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div>
        {children(id)}
        {hint && <p className="small faint">{hint}</p>}
      </div>
    </div>
  );
}

type InputProps = Omit<ComponentProps<"input">, "onChange"> & { onChange: (text: string) => void };

/** For names, paths and addresses, which no spelling aid should touch. */
export function Input({ onChange, className = "", ...input }: InputProps): JSX.Element {
  return (
    <input
      className={`input ${className}`}
      spellCheck={false}
      autoComplete="off"
      autoCapitalize="off"
      autoCorrect="off"
      onChange={(event) => onChange(event.target.value)}
      {...input}
    />
  );
}

export function TextField({ label, hint, ...input }: InputProps & Omit<FieldProps, "children">): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(id) => <Input id={id} {...input} />}
    </Field>
  );
}

type SelectProps<Value extends string> = {
  label: string;
  name: string;
  /** The label of each value. */
  choices: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
};

export function SelectField<Value extends string>({
  label,
  choices,
  onChange,
  ...select
}: SelectProps<Value>): JSX.Element {
  return (
    <Field label={label}>
      {(id) => (
        <select id={id} className="input" onChange={(event) => onChange(event.target.value as Value)} {...select}>
          {Object.entries<string>(choices).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

type CheckProps = { label: string; note?: string; checked: boolean; onChange: (checked: boolean) => void };

export function Check({ label, note, checked, onChange }: CheckProps): JSX.Element {
  return (
    <label className="settings-check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      <span>
        {label}
        {note && <small className="faint">{note}</small>}
      </span>
    </label>
  );
}
