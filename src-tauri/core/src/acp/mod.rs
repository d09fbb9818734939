//! Starts, dials and pools agents, and turns what they send into typed updates and requests.

mod backlog;
mod built_in;
mod call_report;
mod content;
mod error;
mod form;
mod frames;
mod handshake;
mod intake;
mod link;
mod log;
mod mcp_servers;
mod opening;
mod options;
mod outline;
mod plan_limit;
mod pool;
mod process;
mod published;
mod remote;
mod remote_work;
mod reply;
mod request;
mod response;
mod router;
mod series;
mod serve;
mod session;
mod sign_in;
mod stored_sessions;
mod subagent;
mod update;
mod whereabouts;

pub(crate) use built_in::serve_on_stdio;
pub(crate) use call_report::{CallReport, Input};
pub(crate) use error::{AgentError, Cause, Exit};
pub(crate) use link::Connection;
pub(crate) use log::{LogLine, secrets::Secrets};
pub(crate) use mcp_servers::list_tools;
pub(crate) use opening::{Asides, Opened, Opening, Origin};
pub(crate) use options::SessionChange;
pub(crate) use pool::Pool;
pub(crate) use remote::gateway::session_may_have_expired;
pub(crate) use remote_work::{Marks, remote_terms, works_remotely};
pub(crate) use reply::Reply;
pub(crate) use request::{
    Asker, FormRequest, Incoming, PermissionRequest, ReadRequest, Request, RunRequest, Steered, TerminalVerb, Wish,
    WriteRequest,
};
pub(crate) use response::Response;
pub use serve::Server;
pub(crate) use session::{Awaited, Session};
pub(crate) use sign_in::{SignInProgram, offer_of, sign_in, sign_out};
pub(crate) use stored_sessions::{AgentSessions, StoredSessions};
pub(crate) use subagent::{Letter, SubagentReport};
pub(crate) use update::{Chunk, Compaction, CompactionStatus, Content, Plan, Update, Voice};
pub(crate) use whereabouts::Whereabouts;
