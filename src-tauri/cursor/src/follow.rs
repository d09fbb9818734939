//! Following one run to its end, through dropped streams, outages and a stream that has expired.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::StreamExt;
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use crate::api::{Api, Backoff, MAX_ANSWER_BYTES, Run, Status, persist};
use crate::report::Report;
use crate::{Error, Result};

/// A hiccup is not worth a notice.
const QUIET_FAILURES: u32 = 3;
/// How often the stream of a run that has ended may give nothing new before the rest counts as lost.
const TRIES_AFTER_END: u32 = 3;
const MAX_REMEMBERED_IDS: usize = 1 << 20;

pub(crate) struct Follower<'a> {
    api: &'a Api,
    agent: &'a str,
    run: &'a str,
    report: &'a Report,
    /// Hashes of the ids that have been told of, since a stream may give an event twice.
    told: HashSet<u64>,
    hasher: RandomState,
    has_stream: bool,
    backoff: Backoff,
    is_out_of_reach: bool,
    tries_after_end: u32,
}

enum StreamEnd {
    Result(Box<Run>),
    /// It has given all that there is.
    Done,
    Dropped,
}

impl<'a> Follower<'a> {
    pub fn new(api: &'a Api, agent: &'a str, run: &'a str, report: &'a Report) -> Self {
        let hasher = RandomState::new();
        Self {
            told: report.place().stream.event.iter().map(|id| hasher.hash_one(id)).collect(),
            has_stream: true,
            backoff: Backoff::default(),
            is_out_of_reach: false,
            tries_after_end: 0,
            hasher,
            api,
            agent,
            run,
            report,
        }
    }

    /// It fails only for what waiting does not mend.
    pub async fn until_it_ends(mut self) -> Result<Run> {
        if self.report.place().has_ended {
            return persist(|| self.api.run(self.agent, self.run)).await;
        }
        loop {
            match self.try_once().await {
                Ok(Some(run)) => return Ok(run),
                Ok(None) => self.backoff.pause(None).await,
                Err(error) if error.is_passing() => {
                    if self.backoff.failures() >= QUIET_FAILURES && !std::mem::replace(&mut self.is_out_of_reach, true)
                    {
                        let text = "Cursor cannot be reached. The run goes on there, and is shown here once it can be.";
                        self.report.notice("warning", text);
                    }
                    self.backoff.pause(error.retry_after()).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn try_once(&mut self) -> Result<Option<Run>> {
        let end = if self.has_stream { self.read_stream().await } else { Ok(StreamEnd::Dropped) };
        let is_whole = match end {
            Ok(StreamEnd::Result(run)) => return Ok(Some(self.end_with(*run).await)),
            Ok(end) => matches!(end, StreamEnd::Done),
            Err(error) if error.has_code("invalid_last_event_id") && self.report.place().stream.event.is_some() => {
                self.report.change_place(|place| place.stream.event = None);
                return Ok(None);
            }
            Err(error) if error.has_status(410) || matches!(error, Error::Unreadable(_)) => {
                tracing::info!(%error, "a run is followed without its stream");
                self.has_stream = false;
                false
            }
            Err(error) if error.has_status(429) => return Err(error),
            // The run itself may still be there to ask.
            Err(error) if error.is_passing() || error.has_code("stream_unavailable") => false,
            Err(error) => return Err(error),
        };
        let run = self.api.run(self.agent, self.run).await?;
        self.tries_after_end += u32::from(run.has_ended());
        if !run.has_ended() || (!is_whole && self.has_stream && self.tries_after_end <= TRIES_AFTER_END) {
            return Ok(None);
        }
        self.report.tell_end(&run, !is_whole);
        Ok(Some(run))
    }

    /// The stream's result may leave out the branch and the reason for a failure.
    async fn end_with(&self, mut run: Run) -> Run {
        if run.branch().is_none() || run.status != Some(Status::Finished) {
            match persist(|| self.api.run(self.agent, self.run)).await {
                Ok(whole) if whole.has_ended() => run = whole,
                Ok(_) => {}
                Err(error) => self.report.notice("warning", &format!("The run's branch is not known. {error}")),
            }
        }
        run.status.get_or_insert(Status::Finished);
        self.report.tell_end(&run, false);
        run
    }

    async fn read_stream(&mut self) -> Result<StreamEnd> {
        let place = self.report.place().stream;
        let response = self.api.stream(self.agent, self.run, place.event.as_deref()).await?;
        let mut repeats = place.repeats();
        // The parser keeps an event of any size.
        let unparsed = AtomicUsize::new(0);
        let is_too_large = || unparsed.load(Ordering::Relaxed) > MAX_ANSWER_BYTES;
        let bytes = response.bytes_stream().map(|piece| {
            let piece = piece.map_err(io::Error::other)?;
            unparsed.fetch_add(piece.len(), Ordering::Relaxed);
            if is_too_large() { Err(io::Error::from(io::ErrorKind::InvalidData)) } else { Ok(piece) }
        });
        let mut events = pin!(SseStream::from_bytes_stream(bytes));
        while let Some(Ok(Sse { event, data, id, .. })) = events.next().await {
            unparsed.store(0, Ordering::Relaxed);
            let data = data.unwrap_or_default();
            match event.as_deref() {
                // `assistant`, `thinking` and `tool_call` say the same again in an older form.
                Some("interaction_update") => {
                    let id = id.filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic()));
                    let is_known = id.as_ref().is_some_and(|id| !self.remember(id));
                    // After an id, only the updates that have none are counted.
                    if repeats > 0 && (place.event.is_none() || id.is_none()) {
                        repeats -= 1;
                    } else if !is_known {
                        self.tell(&data, id);
                    }
                }
                Some("result") => return Ok(serde_json::from_str(&data).map_or(StreamEnd::Done, StreamEnd::Result)),
                Some("done") => return Ok(StreamEnd::Done),
                // Asking about the run tells whether it lasts.
                Some("error") => break,
                _ => {}
            }
        }
        if is_too_large() { Err(Error::Unreadable("an event is too large".into())) } else { Ok(StreamEnd::Dropped) }
    }

    /// False if it was known.
    fn remember(&mut self, id: &String) -> bool {
        if self.told.len() >= MAX_REMEMBERED_IDS {
            self.told.clear();
        }
        self.told.insert(self.hasher.hash_one(id))
    }

    fn tell(&mut self, data: &str, id: Option<String>) {
        self.backoff = Backoff::default();
        self.is_out_of_reach = false;
        self.tries_after_end = 0;
        let update = serde_json::from_str(data).unwrap_or_else(|_| {
            self.report.notice("warning", "Cursor sent a step that could not be read. It is left out.");
            Value::Null
        });
        self.report.tell(&update, id);
    }
}
