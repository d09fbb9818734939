//! One link to one agent: starting it, speaking JSON-RPC to it, sharing it between threads, and ending it.

mod built_in;
mod error;
mod frames;
mod handshake;
mod link;
mod log;
mod pool;
mod process;
mod router;
#[cfg(unix)]
mod supervisor;

pub(crate) use error::AgentError;
pub(crate) use link::Connection;
pub(crate) use pool::Pool;
#[cfg(unix)]
pub(crate) use process::supervised;
pub(crate) use router::{Inbox, Incoming, Reply, Request};
#[cfg(unix)]
pub(crate) use supervisor::{LEAVE_DAEMONS, supervise};
