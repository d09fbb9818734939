//! Sorts what an agent sends. Notifications come by the thousand and the SDK is slow with each, so they go round it in
//! runs. The SDK gets one marker for each run, which keeps the run's place among the requests and answers.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::frames::{Frame, unbatch};
use super::log::AgentLog;
use super::router::Router;
use super::series::Spelling;

const MARKER: &str = "_tiller/run";
const LONGEST_RUN: usize = 128;

pub(super) struct Intake {
    router: Arc<Router>,
    log: Arc<AgentLog>,
    runs: Mutex<VecDeque<Vec<Call>>>,
}

#[derive(Deserialize)]
struct Call {
    method: String,
    id: Option<IgnoredAny>,
    #[serde(default)]
    params: Value,
    #[serde(skip)]
    later_texts: Vec<String>,
}

impl Intake {
    pub fn new(router: Arc<Router>, log: Arc<AgentLog>) -> Arc<Self> {
        Arc::new(Self { router, log, runs: Mutex::default() })
    }

    /// Stops reading while a thread is behind.
    pub fn for_sdk(
        self: Arc<Self>,
        frames: BoxStream<'static, io::Result<Frame>>,
    ) -> BoxStream<'static, io::Result<String>> {
        let sorted = stream::unfold((self, frames.ready_chunks(LONGEST_RUN)), async |(intake, mut frames)| {
            drop(intake.router.congestion.lock().await);
            Some((stream::iter(intake.sort(frames.next().await?)), (intake, frames)))
        });
        sorted.flatten().boxed()
    }

    /// Call this for each notification that comes out of the SDK.
    pub async fn on_notification(&self, method: &str) {
        let run = if method == MARKER { self.runs.lock().pop_front() } else { None };
        for Call { method, params, later_texts, .. } in run.unwrap_or_default() {
            self.router.notification(&method, params, later_texts).await;
        }
    }

    fn sort(&self, frames: Vec<io::Result<Frame>>) -> Vec<io::Result<String>> {
        let mut for_sdk = Vec::new();
        let mut run = Vec::<Call>::new();
        let mut spelling: Option<Spelling> = None;
        let mut frames = VecDeque::from(frames);
        while let Some(frame) = frames.pop_front() {
            let other = match frame {
                Ok(Frame::Junk(line)) => {
                    match unbatch(&line) {
                        Some(members) => members.into_iter().rev().for_each(|member| frames.push_front(Ok(member))),
                        None => self.log.junk(&line),
                    }
                    continue;
                }
                Ok(Frame::Message(message)) => {
                    self.log.received(&message);
                    if let (Some(last), Some(text)) =
                        (run.last_mut(), spelling.as_ref().and_then(|s| s.text_of(&message)))
                    {
                        last.later_texts.push(text);
                        continue;
                    }
                    if let Some(notification) = notification(&message) {
                        spelling = Spelling::of(&message, &notification.params);
                        run.push(notification);
                        continue;
                    }
                    Ok(message)
                }
                Err(error) => Err(error),
            };
            for_sdk.extend(self.close(&mut run));
            for_sdk.push(other);
        }
        for_sdk.extend(self.close(&mut run));
        for_sdk
    }

    fn close(&self, run: &mut Vec<Call>) -> Option<io::Result<String>> {
        (!run.is_empty()).then(|| {
            self.runs.lock().push_back(std::mem::take(run));
            Ok(format!(r#"{{"jsonrpc":"2.0","method":"{MARKER}"}}"#))
        })
    }
}

/// Those that begin with `$/` are about the connection itself, which is the SDK's.
fn notification(message: &str) -> Option<Call> {
    serde_json::from_str::<Call>(message).ok().filter(|call| call.id.is_none() && !call.method.starts_with("$/"))
}
