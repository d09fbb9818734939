//! The last lines of all of one agent's processes, within a bound.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use super::secrets::Secrets;

pub(super) const LINE_BYTES: usize = 16 << 10;
const LANE_LINES: usize = 1000;
const LANE_BYTES: usize = 1 << 20;
/// Left off a line that was cut, since the cut may have split a secret so that it is no longer recognised.
const MARGIN_BYTES: usize = 512;

#[derive(Debug, Clone, Serialize, TS)]
pub struct LogLine {
    /// Rises with each line of the agent's log.
    pub id: u64,
    pub at: i64,
    pub source: LogSource,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LogSource {
    Stderr,
    Sent,
    Received,
    Tiller,
}

#[derive(Default)]
pub(in crate::acp) struct History {
    lanes: Mutex<Lanes>,
    pub(super) secrets: Mutex<Secrets>,
}

/// Each has its own bound, so that a long reply pushes out neither stderr nor the requests around it.
#[derive(Default)]
struct Lanes {
    output: Lane,
    updates: Lane,
    calls: Lane,
    last_id: u64,
}

#[derive(Default)]
struct Lane {
    /// Each with its length before it was cut.
    lines: VecDeque<(LogLine, usize)>,
    bytes: usize,
}

impl History {
    pub(super) fn add(&self, source: LogSource, text: &str) {
        let kept = text[..text.floor_char_boundary(LINE_BYTES)].to_owned();
        let mut lanes = self.lanes.lock();
        lanes.last_id += 1;
        let id = lanes.last_id;
        let lane = match source {
            LogSource::Stderr | LogSource::Tiller => &mut lanes.output,
            LogSource::Received if kept.contains("\"session/update\"") => &mut lanes.updates,
            LogSource::Received | LogSource::Sent => &mut lanes.calls,
        };
        lane.bytes += kept.len();
        lane.lines.push_back((LogLine { id, at: crate::now(), source, text: kept }, text.len()));
        while lane.lines.len() > LANE_LINES || lane.bytes > LANE_BYTES {
            lane.bytes -= lane.lines.pop_front().map_or(0, |(line, _)| line.text.len());
        }
    }

    /// Oldest first.
    pub fn after(&self, id: u64) -> Vec<LogLine> {
        let mut lines: Vec<_> = {
            let Lanes { output, updates, calls, .. } = &*self.lanes.lock();
            let all = [output, updates, calls].into_iter().flat_map(|lane| &lane.lines);
            all.filter(|(line, _)| line.id > id).cloned().collect()
        };
        lines.sort_by_key(|(line, _)| line.id);
        lines.into_iter().map(|(line, length)| LogLine { text: self.readable(&line.text, length), ..line }).collect()
    }

    /// `length` is that of the whole line, of which `text` is the start.
    pub(super) fn readable(&self, text: &str, length: usize) -> String {
        let mut text = self.secrets.lock().redact(&anstream::adapter::strip_str(text).to_string());
        if length > LINE_BYTES {
            text.truncate(text.floor_char_boundary(text.len().saturating_sub(MARGIN_BYTES)));
            text += "… [cut]";
        }
        text
    }
}
