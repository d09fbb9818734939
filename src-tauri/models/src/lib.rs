//! Tiller's built-in agent: a tool loop around a provider's model, spoken to over ACP like any other agent.

mod agent;
mod api;
mod catalogue;
mod client;
mod config;
mod denied_reads;
mod endpoint;
mod error;
mod fault;
mod history;
mod instructions;
mod mcp;
mod model;
mod network;
mod project;
mod provider;
mod replay;
mod seen;
mod session;
mod text;
mod tools;
mod turn;

pub use agent::serve;
pub use catalogue::{ListedModel, list_models};
pub use config::Config;
pub use denied_reads::DeniedReads;
pub use endpoint::Endpoint;
pub use error::Error;
pub use mcp::secrets::SECRETS_KEY;
pub use mcp::tool_server::ToolServer;
pub use network::Network;
pub use provider::Provider;
pub use tools::lent;

/// Deletes a session's history with no agent running. That it is already gone is no error.
pub fn delete_history(folder: &std::path::Path, session: &str) -> Result<(), Error> {
    history::History::delete(history::History::path(folder, session)?)
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
