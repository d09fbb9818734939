//! Cursor's Cloud Agents, spoken to over ACP like any other agent.
//!
//! It stores nothing. A session's id is that of the agent at Cursor, and the client keeps the place in a run for it,
//! through the `remoteWork` extension in `docs/protocol.md`.

mod agent;
mod api;
mod calls;
mod error;
mod follow;
mod place;
mod prompt;
mod report;
mod start;
mod turn;

pub use agent::serve;
pub use api::{Api, Model};
pub use error::Error;

pub const USUAL_ADDRESS: &str = "https://api.cursor.com";
pub const KEY_VARIABLE: &str = "CURSOR_API_KEY";
/// Cursor's own SDK reads it too.
pub const ADDRESS_VARIABLE: &str = "CURSOR_BACKEND_URL";

type Result<T, E = Error> = std::result::Result<T, E>;
