// The settings page for the window itself.

import "./general.css";
import type { JSX } from "react";
import type { Theme } from "../backend";
import { Banner } from "../controls/Banner";
import { useAttempt } from "../controls/useAttempt";
import { prefer, usePreferences, ZOOMS } from "../preferences/preferences";
import { PageFrame } from "./parts";

const THEMES: [Theme, string][] = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function GeneralPage(): JSX.Element {
  const { theme, zoom, notifications, editor } = usePreferences();
  const { error, attempt } = useAttempt();
  const saveEditor = (command: string): Promise<void> => attempt(() => prefer(() => ({ editor: command.trim() })));
  return (
    <PageFrame title="General">
      <div>
        <div className="preference">
          <span id="theme-label">Theme</span>
          <div className="segments" role="radiogroup" aria-labelledby="theme-label">
            {THEMES.map(([value, name]) => (
              <label key={value}>
                <input
                  type="radio"
                  name="theme"
                  checked={theme === value}
                  onChange={() => prefer(() => ({ theme: value }))}
                />
                {name}
              </label>
            ))}
          </div>
        </div>
        <label className="preference">
          Zoom
          <select
            className="input"
            value={zoom}
            onChange={({ target: { value } }) => prefer(() => ({ zoom: Number(value) }))}
          >
            {ZOOMS.map((each) => (
              <option key={each} value={each}>
                {each}%
              </option>
            ))}
          </select>
        </label>
        <label className="preference">
          <span>
            Notifications
            <small>When a turn ends or needs an answer, and its thread is out of sight.</small>
          </span>
          <input
            type="checkbox"
            checked={notifications}
            onChange={() => prefer((now) => ({ notifications: !now.notifications }))}
          />
        </label>
        <label className="preference long">
          <span>
            Editor command
            <small>Opens the paths in replies. Leave it empty to use VS Code, Zed or another that is installed.</small>
          </span>
          <input
            className="input mono"
            name="editor"
            spellCheck={false}
            placeholder="code --goto {path}:{line}"
            defaultValue={editor}
            onChange={(event) => saveEditor(event.target.value)}
          />
        </label>
        {error && <Banner level="error" text={error} />}
      </div>
    </PageFrame>
  );
}
