//! How the agent is set up.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use crate::endpoint::Endpoint;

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
