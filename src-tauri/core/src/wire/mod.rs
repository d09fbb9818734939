//! What passes between the service and its clients: a greeting, and then calls, answers and events as JSON lines.

mod greeting;
mod outbox;

pub(crate) use greeting::{Build, Greeting, Hello};
pub use greeting::{Role, Welcome};
pub(crate) use outbox::Outbox;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Result;

/// The argument with which `tiller` is the service.
pub(crate) const SERVICE: &str = "__service";
/// This line says that no more calls follow, since a pipe on Windows cannot be closed one way.
pub const END_OF_CALLS: &str = "\u{4}";
/// Room for the largest message or image, however it is escaped.
pub(crate) const MAX_CALL_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
pub struct Event {
    pub event: String,
    pub payload: Box<RawValue>,
}

impl Event {
    pub const UPDATE: &str = "agent-update";
    pub const NEWS: &str = "news";
    /// Events were dropped, since the client was not reading.
    pub const MISSED: &str = "missed";
    /// The service ends because it was told to.
    pub const STOPPED: &str = "stopped";
}

pub(crate) fn event_line(event: &str, payload: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Line<'a, Payload> {
        event: &'a str,
        payload: Payload,
    }
    Ok(serde_json::to_string(&Line { event, payload })?)
}
