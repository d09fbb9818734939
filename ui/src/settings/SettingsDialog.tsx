import "./settings.css";
import "./form.css";
import {
  Bot,
  Cpu,
  type LucideIcon,
  MonitorSmartphone,
  Package,
  Plug,
  ShieldCheck,
  SlidersHorizontal,
} from "lucide-react";
import { Tabs } from "radix-ui";
import { type JSX, useEffect } from "react";
import { Modal } from "../controls/Modal";
import { AgentsPage } from "./AgentsPage";
import { DevicesPage } from "./DevicesPage";
import { GeneralPage } from "./GeneralPage";
import { McpPage } from "./McpPage";
import { ModelsPage } from "./ModelsPage";
import { RegistryPage } from "./RegistryPage";
import { RulesPage } from "./RulesPage";
import { closeSettings, followFiles, openSettings, type Page, useSettings } from "./store";
import { leave } from "./unsaved";

const PAGES: { id: Page; title: string; icon: LucideIcon; Content: () => JSX.Element }[] = [
  { id: "agents", title: "ACP Agents", icon: Bot, Content: AgentsPage },
  { id: "registry", title: "ACP Registry", icon: Package, Content: RegistryPage },
  { id: "models", title: "Models", icon: Cpu, Content: ModelsPage },
  { id: "mcp", title: "MCP Servers", icon: Plug, Content: McpPage },
  { id: "rules", title: "Rules", icon: ShieldCheck, Content: RulesPage },
  { id: "devices", title: "Devices", icon: MonitorSmartphone, Content: DevicesPage },
  { id: "general", title: "General", icon: SlidersHorizontal, Content: GeneralPage },
];

export default function SettingsDialog({ page }: { page: Page }): JSX.Element {
  const isRead = useSettings((settings) => settings.view !== null);
  useEffect(followFiles, []);
  return (
    <Modal title="Settings" className="settings" onClose={() => leave(closeSettings)}>
      <Tabs.Root
        className="settings-tabs"
        orientation="vertical"
        activationMode="manual"
        value={page}
        onValueChange={(next) => leave(() => openSettings(next as Page))}
      >
        <Tabs.List className="settings-nav" aria-label="Pages">
          {PAGES.map(({ id, title, icon: Icon }) => (
            <Tabs.Trigger key={id} value={id} data-testid="settings-tab" data-page={id}>
              <Icon /> {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {PAGES.map(({ id, Content }) => (
          <Tabs.Content key={id} value={id} className="settings-content" data-testid="settings-page" tabIndex={-1}>
            {isRead && <Content />}
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Modal>
  );
}
