//! Tiller's built-in agent: a tool loop around a provider's model, spoken to over ACP like any other agent.

mod agent;
mod catalogue;
mod client;
mod denied_reads;
mod endpoint;
mod error;
mod history;
mod instructions;
mod mcp;
mod model;
mod project;
mod replay;
mod session;
mod text;
mod tools;
mod turn;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

pub use agent::serve;
pub use catalogue::{ListedModel, list_models};
pub use denied_reads::DeniedReads;
pub use endpoint::{Endpoint, Provider};
pub use error::Error;
pub use mcp::tool_server::ToolServer;
pub use tools::browse;

/// Has no `Debug`, because the environment may hold secrets.
#[derive(Clone)]
pub struct Config {
    pub endpoint: Endpoint,
    /// The provider's own id for the model, without Tiller's prefix.
    pub model: String,
    /// Holds one file for each session. Agents for different models may share it.
    pub history_folder: PathBuf,
    /// The whole environment of stdio MCP servers, before each one's own variables.
    pub environment: BTreeMap<OsString, OsString>,
}

/// Deletes a session's history with no agent running. That it is already gone is no error.
pub fn delete_history(folder: &std::path::Path, session: &str) -> Result<(), Error> {
    history::History::delete(history::History::path(folder, session)?)
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
