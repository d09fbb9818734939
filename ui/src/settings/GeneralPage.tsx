// The settings page for the window itself.

import "./general.css";
import { type JSX, useState } from "react";
import type { OnClose, Theme } from "../backend";
import { IN_BROWSER, IS_LOCAL } from "../backend/platform";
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
  const { theme, zoom, notifications, editor, onClose } = usePreferences();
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
        {!IN_BROWSER && (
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
        )}
        {!IN_BROWSER && (
          <label className="preference">
            When the window closes during a turn
            <select
              className="input"
              name="onClose"
              value={onClose}
              onChange={({ target: { value } }) => prefer(() => ({ onClose: value as OnClose }))}
            >
              <option value="ask">Ask</option>
              <option value="keepWorking">Keep working</option>
              <option value="stop">Stop</option>
            </select>
          </label>
        )}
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
        {IN_BROWSER && notifications && <NotificationLeave />}
        {IS_LOCAL && (
          <label className="preference long">
            <span>
              Editor command
              <small>
                Opens the paths in replies. Leave it empty to use VS Code, Zed or another that is installed.
              </small>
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
        )}
        {error && <Banner level="error" text={error} />}
      </div>
    </PageFrame>
  );
}

function NotificationLeave(): JSX.Element | null {
  const [permission, setPermission] = useState(window.Notification?.permission);
  if (permission === "granted") return null;
  return (
    <div className="preference">
      <span>
        Notifications in this browser
        <small>
          {permission === "default" ? "They come while this page is open." : "It does not allow them for this page."}
        </small>
      </span>
      {permission === "default" && (
        <button type="button" className="button" onClick={() => Notification.requestPermission().then(setPermission)}>
          Allow
        </button>
      )}
    </div>
  );
}
