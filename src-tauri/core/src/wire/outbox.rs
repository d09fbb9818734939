//! The lines that wait for one reader. It holds a bounded amount, and never makes an event's sender wait.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

/// For events, and again for answers.
const MAX_BYTES: usize = 8 << 20;
const MISSED: &str = r#"{"event":"missed","payload":null}"#;

#[derive(Default)]
pub(crate) struct Outbox {
    waiting: Mutex<Waiting>,
    filled: Notify,
    drained: Notify,
}

#[derive(Default)]
struct Waiting {
    lines: VecDeque<(Kind, Arc<str>)>,
    bytes: [usize; 2],
    /// While the reader is behind: the last event dropped for each thread. Its number shows the reader the gap.
    dropped: Option<BTreeMap<String, Arc<str>>>,
    is_closed: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Answer,
    Event,
}

impl Outbox {
    /// Answers are never dropped, so calls are to be read only while there is room.
    pub fn answer(&self, line: String) {
        self.waiting.lock().push(Kind::Answer, line.into());
        self.filled.notify_one();
    }

    pub async fn has_room_for_answers(&self) {
        while self.waiting.lock().bytes[Kind::Answer as usize] > MAX_BYTES {
            self.drained.notified().await;
        }
    }

    pub fn event(&self, line: Arc<str>, thread_id: Option<&str>) {
        let mut waiting = self.waiting.lock();
        if waiting.dropped.is_some() || waiting.bytes[Kind::Event as usize] > MAX_BYTES {
            waiting.dropped.get_or_insert_default().extend(thread_id.map(|id| (id.to_owned(), line)));
        } else {
            waiting.push(Kind::Event, line);
        }
        self.filled.notify_one();
    }

    /// What waits is still handed out.
    pub fn close(&self) {
        self.waiting.lock().is_closed = true;
        self.filled.notify_one();
    }

    pub fn try_next(&self) -> Option<Arc<str>> {
        let mut waiting = self.waiting.lock();
        if waiting.lines.is_empty()
            && let Some(dropped) = waiting.dropped.take()
        {
            dropped.into_values().chain([MISSED.into()]).for_each(|line| waiting.push(Kind::Event, line));
        }
        let (kind, line) = waiting.lines.pop_front()?;
        waiting.bytes[kind as usize] -= line.len();
        self.drained.notify_one();
        Some(line)
    }

    /// `None` once it is closed and empty. Dropping the future loses nothing.
    pub async fn next(&self) -> Option<Arc<str>> {
        loop {
            let is_closed = self.waiting.lock().is_closed;
            match self.try_next() {
                None if !is_closed => self.filled.notified().await,
                line => return line,
            }
        }
    }
}

impl Waiting {
    fn push(&mut self, kind: Kind, line: Arc<str>) {
        self.bytes[kind as usize] += line.len();
        self.lines.push_back((kind, line));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_that_is_behind_gets_every_answer_and_then_each_threads_last_event() {
        let outbox = Outbox::default();
        outbox.event("x".repeat(MAX_BYTES + 1).into(), Some("a"));
        for (line, thread) in [("a2", Some("a")), ("b1", Some("b")), ("news", None), ("a3", Some("a"))] {
            outbox.event(line.into(), thread);
        }
        outbox.answer("answer".into());
        outbox.try_next();
        // It is still behind, so this may not overtake what was dropped.
        outbox.event("b2".into(), Some("b"));
        let read: Vec<_> = std::iter::from_fn(|| outbox.try_next()).collect();
        assert_eq!(read, ["answer", "a3", "b2", MISSED].map(Arc::from));
        outbox.event("a4".into(), Some("a"));
        assert_eq!(outbox.try_next().as_deref(), Some("a4"));
    }
}
