//! Where a thread's agent works, and whether it is confined there.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// All paths are real.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Workplace {
    pub project: String,
    pub cwd: String,
    pub added_folders: Vec<String>,
    /// The thread's own switch.
    pub sandboxed: bool,
}

/// For a thread whose turns run in the sandbox or not at all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SandboxState {
    /// The agent's settings ask for it, so the thread cannot turn it off.
    pub by_agent: bool,
    /// Why it cannot start, and what to do.
    pub problem: Option<String>,
}
