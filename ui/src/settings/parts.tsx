// The pieces that the pages of Settings are built from.

import { ArrowLeft, FilePen } from "lucide-react";
import { type ComponentProps, type JSX, type ReactNode, useId } from "react";
import { openPath } from "../app/editor";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/IconButton";
import { currentProject, useSettings } from "./store";

type PageProps = {
  title: string;
  onBack?: () => void;
  actions?: ReactNode;
  footer?: ReactNode;
  /** The content does its own padding and scrolling. */
  isBare?: boolean;
  children: ReactNode;
};

export function PageFrame({ title, onBack, actions, footer, isBare, children }: PageProps): JSX.Element {
  return (
    <>
      <header className="settings-header">
        {onBack && <IconButton icon={ArrowLeft} label="Back" onClick={onBack} />}
        <h3 className="clipped">{title}</h3>
        <span className="spacer" />
        {actions}
      </header>
      {isBare ? children : <div className="settings-body">{children}</div>}
      {footer && <footer className="settings-footer">{footer}</footer>}
    </>
  );
}

export function Problems(): JSX.Element {
  const problems = useSettings((settings) => settings.view?.problems);
  return (
    <>
      {problems?.map((problem) => (
        <Banner key={problem} level="warning" text={problem} />
      ))}
    </>
  );
}

/** Its first line is the message; any others are a program's own output. */
export function Failure({ message }: { message: string }): JSX.Element {
  const [first = "", ...output] = message.split("\n");
  return (
    <div role="alert">
      <Banner level="error" text={first}>
        {output.length > 0 && <pre className="settings-output">{output.join("\n")}</pre>}
      </Banner>
    </div>
  );
}

export function FilePath({ path, exists }: { path: string; exists: boolean }): JSX.Element {
  return (
    <span className="row settings-path">
      <span className="clipped mono" title={path}>
        {path}
      </span>
      <CopyButton text={path} label="Copy the path" />
      {exists && currentProject() && (
        <IconButton icon={FilePen} label="Open in the editor" onClick={() => openPath(path)} />
      )}
    </span>
  );
}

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
