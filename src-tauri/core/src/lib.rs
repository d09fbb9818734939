//! Tiller without its window: the service, and the [`Link`] by which the window and the command line reach it.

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
mod link;
mod model;
mod os;
mod repo;
mod server;
mod service;
mod store;
mod thread;
mod wire;

pub use acp::Server;
pub use agents::{AgentList, AgentListing, McpOverview, inherited_environment, set_for_webview};
pub use client::TerminalOutput;
pub use config::{Home, ProjectFile, start_logging};
pub use helper::run_helper;
pub use link::{Host, Link, Pipe, Place, stop_service};
pub use model::{
    Activity, AgentUpdate, Answer, Approve, Body, Bookmark, Change, Decision, Entry, EntryDetail, EntryId, Error,
    FileDiff, LimitStatus, NoticeLevel, OptionKind, Outcome, Page, Result, Section, ThreadSnapshot, ThreadState,
    ThreadSummary, Turn,
};
use model::{new_id, now};
pub use os::{discard_typed_ahead, installed_program, project_path};
pub use repo::{IncomingChange, Preview, Start as WorktreeStart};
pub use server::{NOTIFY, WebFile, run_service};
pub use service::{
    AgentReport, Blame, BlamedTurn, Bulletin, CheckNarration, CheckOutcome, CheckResult, CheckStatus, CommitOutcome,
    Contender, Finding, GitRefusal, Health, Pairing, Preferences, Race, ReadyThread, RunThread, ServiceStatus, Theme,
    ThreadPatch, Undone, WebSettings, WebStatus, WindowSize, bind_server, serve_built_in,
};
pub use thread::{OptionWish, check_prompt};
pub use wire::{END_OF_CALLS, Event, Role};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
