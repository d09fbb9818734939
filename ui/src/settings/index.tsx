import { type JSX, lazy, Suspense, useEffect } from "react";
import { useAction } from "../controls/actions";
import { useMenuAction } from "../controls/menus";
import { refreshAgents } from "../workspace/agents";
import { openSettings, useSettings, watchFiles } from "./store";

export { openSettings };

const SettingsDialog = lazy(() => import("./SettingsDialog"));

/** Mounted once. The pages load when they are first opened. */
export function Settings(): JSX.Element | null {
  const page = useSettings((settings) => settings.page);
  useEffect(() => watchFiles(refreshAgents), []);
  useMenuAction("settings.open", () => openSettings());
  useAction({ id: "settings.registry", title: "Install an agent from the ACP Registry" }, () =>
    openSettings("registry"),
  );
  useAction({ id: "settings.models", title: "Set up models and API keys" }, () => openSettings("models"));
  useAction({ id: "settings.mcp", title: "Set up MCP servers" }, () => openSettings("mcp"));
  useAction({ id: "settings.devices", title: "Pair a phone or a browser" }, () => openSettings("devices"));
  return (
    page && (
      <Suspense>
        <SettingsDialog page={page} />
      </Suspense>
    )
  );
}
