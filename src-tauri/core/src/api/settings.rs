use crate::agents::AgentList;

commands! {
    /// Reads the settings again. The first call waits for the login shell.
    agents_list() -> AgentList;
}
