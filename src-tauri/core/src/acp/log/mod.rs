//! What an agent wrote and what was said to it. Writing only copies; secrets are taken out when the log is read.

mod history;
pub(super) mod secrets;

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

pub(super) use self::history::History;
pub use self::history::LogLine;
use self::history::LogSource;
use crate::agents::Launch;

const TAIL_LINES: usize = 30;
const TAIL_BYTES: usize = 4 << 10;

/// The log of one process or socket. It writes through to its agent's [`History`], which outlives it.
#[derive(Default)]
pub(crate) struct AgentLog {
    history: Arc<History>,
    output: Mutex<Output>,
}

#[derive(Default)]
struct Output {
    last_lines: VecDeque<String>,
    unfinished: Vec<u8>,
}

impl AgentLog {
    pub(super) fn new(history: Arc<History>, launch: &Launch) -> Self {
        history.secrets.lock().learn_launch(launch);
        Self { history, output: Mutex::default() }
    }

    /// Hides the variables and headers of these MCP servers, and the `known` secrets in them, wherever they turn up.
    pub fn hide_secrets_of(&self, servers: &[serde_json::Value], known: &[String]) {
        let mut secrets = self.history.secrets.lock();
        servers.iter().for_each(|server| secrets.learn_server(server, known));
    }

    pub fn stderr(&self, bytes: &[u8]) {
        let mut output = self.output.lock();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            // One byte more than is kept, so that the line is known to have been cut.
            let room = (history::LINE_BYTES + 1).saturating_sub(output.unfinished.len());
            output.unfinished.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.finish_line(&mut output);
            }
        }
    }

    /// A line from the agent that is not a message.
    pub fn junk(&self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        let line = format!("[stdout] {}", &line[..line.floor_char_boundary(history::LINE_BYTES)]);
        self.add_output(&mut self.output.lock(), line);
    }

    pub(super) fn sent(&self, message: &str) {
        self.history.add(LogSource::Sent, message);
    }

    pub(super) fn received(&self, message: &str) {
        self.history.add(LogSource::Received, message);
    }

    /// A sentence of Tiller's own, such as that the agent started.
    pub(super) fn event(&self, sentence: &str) {
        self.finish_line(&mut self.output.lock());
        self.history.add(LogSource::Tiller, sentence);
    }

    pub(super) fn redact(&self, text: &str) -> String {
        self.history.secrets.lock().redact(text)
    }

    /// The last words of this process.
    pub fn tail(&self) -> String {
        let output = self.output.lock();
        let unfinished = String::from_utf8_lossy(&output.unfinished);
        let lines = output.last_lines.iter().map(String::as_str).chain([&*unfinished]);
        let text = lines.map(|line| self.history.readable(line, line.len())).collect::<Vec<_>>().join("\n");
        let text = text.trim_end();
        text[text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..].to_owned()
    }

    fn finish_line(&self, output: &mut Output) {
        let line = String::from_utf8_lossy(&std::mem::take(&mut output.unfinished)).trim_end().to_owned();
        if !line.is_empty() {
            self.add_output(output, line);
        }
    }

    fn add_output(&self, output: &mut Output, line: String) {
        self.history.add(LogSource::Stderr, &line);
        if output.last_lines.len() == TAIL_LINES {
            output.last_lines.pop_front();
        }
        output.last_lines.push_back(line);
    }
}
