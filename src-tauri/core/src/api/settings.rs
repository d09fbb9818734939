use std::collections::BTreeMap;

use crate::agents::{
    AgentForm, AgentList, AgentReadReach, FormValue, McpForm, McpOverview, McpQuestion, ModelGroup, Progress,
    RegistryList, SettingsView,
};
use crate::service::AgentReport;

commands! {
    /// Reads the settings again. The first call waits for the login shell.
    agents.agents_list() -> AgentList;
    /// Starts the agent, runs `initialize` and ends it. With `project`, that project's MCP servers count too.
    agent_tests.agents_test(id: String, project: Option<String>) -> AgentReport;
    agent_tests.agents_stop_test(id: String) -> ();
    /// For the built-in agent and each one that is available, how far a rule that denies reading holds.
    agents.rules_read_reach() -> Vec<AgentReadReach>;

    settings.settings_read() -> SettingsView;
    /// Returns the revision of the settings and MCP files as soon as it is not `revision`, or after a while.
    settings.settings_wait(revision: Option<String>, project: Option<String>) -> String;
    /// Why secrets cannot be stored, if they cannot.
    settings.settings_keychain_problem() -> Option<String>;
    /// Writes what differs from `was`, the form as it was read. Without `was`, adds the agent.
    settings.settings_save_agent(agent: AgentForm, was: Option<AgentForm>) -> ();
    /// Removes its entry and its secrets.
    settings.settings_remove_agent(id: String) -> ();
    /// Adds the agents of an OAB Studio file, by default the one that Studio uses, or of Zed's `settings.json`.
    agent_import.settings_import_studio(path: Option<String>) -> Vec<String>;
    settings.settings_save_provider(provider: String, base_url: String, api_key: Option<FormValue>) -> ();

    /// The lists fetched last. It touches neither the network nor the keychain.
    model_lists.models_list() -> Vec<ModelGroup>;
    model_lists.models_refresh(provider: String) -> ModelGroup;

    mcp.mcp_list(project: Option<String>) -> McpOverview;
    /// Trusts the project's `.mcp.json` for as long as it has this digest. Without one, withdraws the trust.
    mcp.mcp_trust(project: String, digest: Option<String>) -> ();
    /// One of the user's own servers, for editing.
    mcp_editor.mcp_form(name: String) -> McpForm;
    /// Writes what differs from `was`, the form as it was read. Without `was`, adds the server.
    mcp_editor.mcp_save(server: McpForm, was: Option<McpForm>) -> ();
    /// Removes its entry and its secrets.
    mcp_editor.mcp_remove(name: String) -> ();
    /// Adds all the servers in a piece of JSON, or none. Returns a sentence on each.
    mcp_editor.mcp_paste(text: String) -> Vec<String>;
    /// The inputs with no value that keep a server from a session with this model.
    mcp_questions.mcp_questions(model: String, project: String) -> Vec<McpQuestion>;
    /// Keeps the answer for `${input:ID}` in the keychain: for the user's file, or with `project` for that one's.
    mcp_questions.mcp_answer(id: String, answer: String, project: Option<String>) -> ();
    mcp_questions.mcp_forget_answer(id: String, project: Option<String>) -> ();
    /// Connects to one of the user's servers, or with `ofProject` one of the project's, and returns its tools' names.
    mcp_tests.mcp_test(name: String, project: Option<String>, of_project: Option<bool>) -> Vec<String>;
    mcp_tests.mcp_stop_test(name: String) -> ();

    /// The index fetched last, after a try to fetch it again if `refresh`.
    registry.registry_list(refresh: bool) -> RegistryList;
    /// Empty for the public registry.
    registry.registry_set_url(url: String) -> ();
    /// Installs or updates, and returns when that is done.
    registry.registry_install(id: String) -> ();
    /// The installs under way, by id.
    registry.registry_progress() -> BTreeMap<String, Progress>;
    registry.registry_cancel(id: String) -> ();
    registry.registry_remove(id: String) -> ();
}
