//! Tiller without its window. The window and the command line are two thin clients of [`Tiller`].

mod acp;
mod agents;
mod api;
mod approval;
#[cfg(test)]
mod bindings;
mod changes;
mod client;
mod config;
mod demo;
mod helper;
#[cfg(test)]
mod layers;
mod model;
mod os;
mod repo;
mod service;
mod store;
mod thread;

pub use acp::Server;
pub use agents::{AgentList, AgentListing, AgentSource, inherited_environment, set_for_webview};
pub use api::call;
pub use config::{Home, start_logging};
pub use helper::run_helper;
pub use model::{
    Activity, AgentUpdate, Answer, Approve, Body, Change, Decision, EditApproval, Entry, EntryId, Error, FileDiff,
    Notice, NoticeLevel, OptionKind, Outcome, Result, Section, Subject, ThreadState, ThreadSummary, Tool, ToolStatus,
    Turn,
};
use model::{new_id, now};
pub use os::project_path;
pub use repo::Start as WorktreeStart;
pub use service::{Bulletin, ExportFormat, Options, Preferences, Theme, Tiller, WindowClaim, WindowSize};
pub use thread::{OptionWish, check_prompt};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
