use std::collections::BTreeMap;

use crate::agents::{
    AgentForm, AgentList, AgentReport, FormValue, McpOverview, ModelGroup, Progress, RegistryList, SettingsView,
};

commands! {
    /// Reads the settings again. The first call waits for the login shell.
    agents_list() -> AgentList;
    /// Starts the agent, runs `initialize` and ends it. With `project`, that project's MCP servers count too.
    agents_test(id: String, project: Option<String>) -> AgentReport;
    agents_stop_test(id: String) -> ();

    settings_read() -> SettingsView;
    /// Returns the revision of the settings and MCP files as soon as it is not `revision`, or after a while.
    settings_wait(revision: Option<String>, project: Option<String>) -> String;
    /// Why secrets cannot be stored, if they cannot.
    settings_keychain_problem() -> Option<String>;
    /// Writes what differs from `was`, the form as it was read. Without `was`, adds the agent.
    settings_save_agent(agent: AgentForm, was: Option<AgentForm>) -> ();
    /// Removes its entry and its secrets.
    settings_remove_agent(id: String) -> ();
    /// Adds the agents of an OAB Studio file, by default the one that Studio uses.
    settings_import_studio(path: Option<String>) -> Vec<String>;
    settings_save_provider(provider: String, base_url: String, api_key: Option<FormValue>) -> ();

    /// The lists fetched last. It touches neither the network nor the keychain.
    models_list() -> Vec<ModelGroup>;
    models_refresh(provider: String) -> ModelGroup;

    mcp_list(project: Option<String>) -> McpOverview;
    /// Trusts the project's `.mcp.json` for as long as it has this digest. Without one, withdraws the trust.
    mcp_trust(project: String, digest: Option<String>) -> ();

    /// The index fetched last, after a try to fetch it again if `refresh`.
    registry_list(refresh: bool) -> RegistryList;
    /// Empty for the public registry.
    registry_set_url(url: String) -> ();
    /// Installs or updates, and returns when that is done.
    registry_install(id: String) -> ();
    /// The installs under way, by id.
    registry_progress() -> BTreeMap<String, Progress>;
    registry_cancel(id: String) -> ();
    registry_remove(id: String) -> ();
}
