//! Where Tiller keeps things, and the files that users edit.

#[cfg(test)]
mod any_file;
mod document;
mod edit;
mod files;
mod home;
pub(crate) mod keychain;
mod logging;
mod manifests;
mod mcp;
mod origin;
mod project_file;
mod secret;
mod settings;
mod studio;
mod tilde;
mod watch;

pub(crate) use edit::{Editor, Patch};
pub(crate) use files::{digest, load_json, save_json};
pub use home::Home;
pub(crate) use mcp::{
    Input, InputSource, McpEntry, McpFile, McpServer, Pasted, PastedServer, ServerList, Transport, UnlockedServer,
    WrittenServer, read_pasted,
};
pub(crate) use origin::{note_project_of_worktree, project_of_worktree, worktree_state};
pub(crate) use project_file::PROJECT_FILE;
pub use project_file::ProjectFile;
pub(crate) use secret::{Reference, keychain_accounts, looks_secret, variable};
pub(crate) use settings::{AgentSettings, CURSOR, Settings, WritePolicy, id_from};
pub(crate) use studio::{StudioAgent, read_studio, studio_file};
pub(crate) use tilde::{expand_arguments, expand_tilde};
pub(crate) use watch::{next_revision, revision};

pub use logging::start_logging;
pub(crate) use manifests::suggested_check;
