//! The `remoteWork` extension: an agent that works on a clone of its own, asks nothing, and goes on without its client.

use serde_json::{Value, json};

use super::link::Connection;
use super::series::Series;
use crate::model::{Lenient, RemoteTurn, RemoteWork};

const KEY: &str = "remoteWork";
/// It is written with every commit.
const MAX_PLACE_BYTES: usize = 16 << 10;
const MAX_NAME_BYTES: usize = 1000;

/// What an update says beside its content.
pub(crate) struct Marks {
    pub place: Option<Value>,
    pub is_taken: bool,
    pub is_over: bool,
    pub branch: Option<String>,
    pub pull_request: Option<String>,
}

/// A turn is picked up with no checkpoint, so an agent that can change this disk does not count.
pub(crate) fn works_remotely(connection: &Connection) -> bool {
    connection.offers(&format!("_meta/{KEY}")) && !connection.launch.can_change_this_disk()
}

impl Marks {
    /// All the updates of a series have the same.
    pub fn of(series: &Series) -> Option<Self> {
        let marks = series.first.get("_meta")?.get(KEY)?;
        let of_branch = |key| marks["branch"].string_at(key).filter(|text| text.len() <= MAX_NAME_BYTES);
        Some(Self {
            place: marks.get("place").filter(|place| place.to_string().len() <= MAX_PLACE_BYTES).cloned(),
            is_taken: marks["isTaken"] == true,
            is_over: marks["isOver"] == true,
            branch: of_branch("name"),
            pull_request: of_branch("pullRequest").filter(|url| url.starts_with("https://")),
        })
    }
}

/// The `_meta` of a prompt.
pub(crate) fn remote_terms(work: &RemoteWork, turn: &RemoteTurn, is_repeat: bool) -> Value {
    let repository = json!({ "url": work.start.url, "branch": work.start.branch });
    json!({ KEY: { "turn": turn.id, "isRepeat": is_repeat, "place": work.place, "repository": repository } })
}
