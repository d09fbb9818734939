//! What an agent wrote that was not protocol, kept within a bound.

use std::collections::VecDeque;

use parking_lot::Mutex;

const KEPT_BYTES: usize = 64 << 10;
const TAIL_LINES: usize = 30;
const TAIL_BYTES: usize = 4 << 10;

#[derive(Debug, Default)]
pub(crate) struct AgentLog(Mutex<VecDeque<u8>>);

impl AgentLog {
    pub fn stderr(&self, bytes: &[u8]) {
        let mut kept = self.0.lock();
        kept.extend(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }

    /// A line from stdout that is not a message.
    pub fn junk(&self, line: &str) {
        self.stderr(format!("[stdout] {}\n", &line[..line.floor_char_boundary(1000)]).as_bytes());
    }

    pub fn tail(&self) -> String {
        let mut kept = self.0.lock();
        let kept = kept.make_contiguous();
        let text = String::from_utf8_lossy(&kept[kept.len().saturating_sub(TAIL_BYTES)..]);
        let lines: Vec<_> = text.trim_end().lines().collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}
