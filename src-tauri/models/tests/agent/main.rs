//! The agent as a client sees it, against a stand-in for each provider on loopback.

#![allow(clippy::unwrap_used)]

mod cancelling;
mod catalogue;
mod faults;
mod folders;
mod formats;
mod history;
mod local;
mod mcp;
mod overwriting;
mod reasoning;
mod steering;
mod support;
mod tools;
mod trimming;
