use crate::acp::{LogLine, Whereabouts};

commands! {
    /// The agent's stderr and traffic since Tiller started, past the line `after`: the last of each, without secrets.
    connections.agent_log(model: String, after: Option<u64>) -> Vec<LogLine>;
    /// Ends the agent's processes in all projects, and their running turns.
    connections.agent_restart_everywhere(model: String) -> ();
    /// Null for an agent on this machine.
    connections.agent_whereabouts(model: String) -> Option<Whereabouts>;
    /// Dials the thread's remote agent now, if the link to it is down.
    sessions.agent_reconnect(thread_id: String) -> ();
}
