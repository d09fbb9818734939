//! One link to one agent: starting it, speaking JSON-RPC to it, sharing it between threads, and ending it.

mod backlog;
mod built_in;
mod error;
mod frames;
mod handshake;
mod intake;
mod link;
mod log;
mod mcp_servers;
mod outline;
mod pool;
mod process;
mod published;
mod remote;
mod reply;
mod router;
mod series;
mod serve;
mod whereabouts;

pub(crate) use built_in::serve_on_stdio;
pub(crate) use error::{AgentError, Cause, Exit};
pub(crate) use link::Connection;
pub(crate) use log::LogLine;
pub(crate) use mcp_servers::{SessionServers, session_servers};
pub(crate) use pool::Pool;
pub(crate) use remote::gateway::session_may_have_expired;
pub(crate) use reply::Reply;
pub(crate) use router::{Inbox, Incoming, Request};
pub use serve::Server;
pub(crate) use whereabouts::Whereabouts;
