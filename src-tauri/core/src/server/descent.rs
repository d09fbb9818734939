//! Keeps an agent from approving for itself, by way of a command that it runs.

use std::collections::HashSet;

use crate::os::{ADOPT, SUPERVISE, lineage};
use crate::{Error, Result};

/// They read, or begin and end a run that can allow nothing.
const OPEN_TO_AGENTS: &[&str] = &[
    "agent_cancel",
    "agent_stderr",
    "agents_list",
    "agents_test",
    "blame_read",
    "changes_compare",
    "changes_list",
    "changes_patch",
    "entry_detail",
    "mcp_list",
    "project_file",
    "projects_list",
    "rules_list",
    "run_end",
    "run_prompt",
    "run_thread",
    "search",
    "service_status",
    "setup_narrate",
    "thread_export",
    "thread_find",
    "thread_follow",
    "thread_mark_read",
    "thread_page",
    "thread_resolve",
    "threads_list",
    "worktree_create",
];

/// Whether the process is below a supervisor of this service, or of one of its `runs`. A supervisor adopts orphans,
/// so a daemon stays below it. This blocks.
pub(super) fn is_agents(process: u32, runs: &HashSet<u32>) -> bool {
    let lineage = lineage(process);
    let is_ours = |parent: u32| parent == std::process::id() || runs.contains(&parent);
    // One whose arguments cannot be read may be a supervisor.
    let supervises = |arguments: &[String]| {
        arguments.is_empty() || arguments.get(1).is_some_and(|job| job == SUPERVISE || job == ADOPT)
    };
    // One that has ended has left its connection to another, of which nothing is known.
    lineage.is_empty() || lineage.iter().any(|it| supervises(&it.arguments) && it.parent.is_some_and(is_ours))
}

pub(super) fn check_open_to_agents(command: &str) -> Result<()> {
    OPEN_TO_AGENTS.contains(&command).then_some(()).ok_or_else(|| {
        Error::Usage(
            "Only you can do that, and this command was started by an agent. Run it in a terminal of your own.".into(),
        )
    })
}
