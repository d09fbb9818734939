// The pieces that the pages of Settings are built from.

import { ArrowLeft, FilePen } from "lucide-react";
import type { JSX, ReactNode } from "react";
import { IS_LOCAL } from "../backend/platform";
import { useAnnounced } from "../controls/announcements";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/IconButton";
import { openPath } from "../workspace/editor";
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
  const view = useSettings((settings) => settings.view);
  return (
    <>
      {view?.problems.map((problem) => (
        <Banner key={problem} level="error" text={problem} />
      ))}
      {view?.warnings.map((warning) => (
        <Banner key={warning} level="warning" text={warning} />
      ))}
    </>
  );
}

/** Its first line is the message; any others are a program's own output. */
export function FailureBanner({ message }: { message: string }): JSX.Element {
  const [first = "", ...output] = message.split("\n");
  useAnnounced(first);
  return (
    <div className="failure-banner">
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
      {IS_LOCAL && exists && currentProject() && (
        <IconButton icon={FilePen} label="Open in the editor" onClick={() => openPath(path)} />
      )}
    </span>
  );
}
