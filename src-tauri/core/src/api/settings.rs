use std::collections::BTreeMap;

use crate::agents::{
    AgentForm, AgentList, AgentReport, FormValue, McpOverview, ModelGroup, Progress, RegistryList, SettingsView,
};

commands! {
    /// Reads the settings again. The first call waits for the login shell.
    itself.agents_list() -> AgentList;
    /// Starts the agent, runs `initialize` and ends it. With `project`, that project's MCP servers count too.
    itself.agents_test(id: String, project: Option<String>) -> AgentReport;
    itself.agents_stop_test(id: String) -> ();

    itself.settings_read() -> SettingsView;
    /// Returns the revision of the settings and MCP files as soon as it is not `revision`, or after a while.
    itself.settings_wait(revision: Option<String>, project: Option<String>) -> String;
    /// Why secrets cannot be stored, if they cannot.
    itself.settings_keychain_problem() -> Option<String>;
    /// Writes what differs from `was`, the form as it was read. Without `was`, adds the agent.
    itself.settings_save_agent(agent: AgentForm, was: Option<AgentForm>) -> ();
    /// Removes its entry and its secrets.
    itself.settings_remove_agent(id: String) -> ();
    /// Adds the agents of an OAB Studio file, by default the one that Studio uses.
    itself.settings_import_studio(path: Option<String>) -> Vec<String>;
    itself.settings_save_provider(provider: String, base_url: String, api_key: Option<FormValue>) -> ();

    /// The lists fetched last. It touches neither the network nor the keychain.
    itself.models_list() -> Vec<ModelGroup>;
    itself.models_refresh(provider: String) -> ModelGroup;

    itself.mcp_list(project: Option<String>) -> McpOverview;
    /// Trusts the project's `.mcp.json` for as long as it has this digest. Without one, withdraws the trust.
    itself.mcp_trust(project: String, digest: Option<String>) -> ();

    /// The index fetched last, after a try to fetch it again if `refresh`.
    itself.registry_list(refresh: bool) -> RegistryList;
    /// Empty for the public registry.
    itself.registry_set_url(url: String) -> ();
    /// Installs or updates, and returns when that is done.
    itself.registry_install(id: String) -> ();
    /// The installs under way, by id.
    itself.registry_progress() -> BTreeMap<String, Progress>;
    itself.registry_cancel(id: String) -> ();
    itself.registry_remove(id: String) -> ();
}
