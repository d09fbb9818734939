//! The agents that the dropdown offers.

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentList {
    pub agents: Vec<AgentListing>,
    /// Mistakes in the settings file, each naming the file and line.
    pub problems: Vec<String>,
    pub settings_path: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentListing {
    pub id: String,
    /// The dropdown value: `acp:<id>`.
    pub model: String,
    pub title: String,
    pub source: AgentSource,
    /// False when its command was not found.
    pub available: bool,
    /// The program that would be started.
    pub program: Option<String>,
    /// The shell command that installs a known agent.
    pub install: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AgentSource {
    Settings,
    /// A known agent, looked for on the login shell's PATH.
    Known,
    /// The scripted agent that ships with Tiller.
    Demo,
}
