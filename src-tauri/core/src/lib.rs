//! Tiller without its window. The window and the command line are two thin clients of [`Tiller`].

mod agents;
mod api;
#[cfg(test)]
mod bindings;
mod child;
mod client;
mod config;
mod connection;
mod demo;
mod editor;
mod error;
mod export;
mod helper;
mod json;
mod lock;
mod logging;
mod news;
mod preferences;
mod projects;
mod review;
mod search;
mod store;
mod thread;
mod tiller;
mod transcript;
mod worktree;

pub use agents::{AgentList, AgentListing, AgentSource, inherited_environment, set_for_webview};
pub use config::Home;
pub use connection::Server;
pub use error::{Error, Result};
pub use export::ExportFormat;
pub use helper::run_helper;
pub use logging::start_logging;
pub use news::{News, WindowClaim};
pub use preferences::{Preferences, Theme, WindowSize};
pub use projects::project_path;
pub use review::{FileDiff, Section};
pub use thread::{
    AgentUpdate, Answer, Change, Decision, OptionKind, Outcome, Subject, ThreadState, ThreadSummary, Turn, check_prompt,
};
pub use tiller::{Options, Tiller};
#[cfg(test)]
use transcript::to_markdown;
pub use transcript::{Body, Entry, EntryId, Notice, NoticeLevel, Tool, ToolStatus};

/// Milliseconds since the Unix epoch.
fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

/// Short enough to type after `tiller show`, and 48 bits of it are random.
fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
