//! The agent as a client sees it, against a stand-in for each provider on loopback.

#![allow(clippy::unwrap_used)]

mod cancelling;
mod catalogue;
mod faults;
mod formats;
mod history;
mod mcp;
mod overwriting;
mod support;
mod tools;
mod trimming;
