//! One thread's turn and check in `tiller race`. Each has a link of its own, so that none waits for another.

use serde_json::json;
use tiller_core::{
    Body, Change, CheckResult, Decision, NoticeLevel, Outcome, Place, Result, Role, ThreadSummary, Turn,
};
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use tokio::sync::{Mutex, MutexGuard, watch};

use crate::cli::client::Client;
use crate::cli::feed::Feed;
use crate::cli::output::{one_line, say};
use crate::cli::questioning::{Otherwise, Questioning};
use crate::cli::terms::Terms;
use crate::cli::watch::TIME_TO_STOP;

type Keys = Lines<BufReader<Stdin>>;

/// One question is on the terminal at a time.
pub struct Keyboard(Mutex<Keys>);

impl Default for Keyboard {
    fn default() -> Self {
        Self(Mutex::new(BufReader::new(tokio::io::stdin()).lines()))
    }
}

pub struct Lane<'a> {
    thread: &'a ThreadSummary,
    terms: &'a Terms,
    keyboard: &'a Keyboard,
    is_cancelled: watch::Receiver<bool>,
}

impl<'a> Lane<'a> {
    pub fn new(
        thread: &'a ThreadSummary,
        terms: &'a Terms,
        keyboard: &'a Keyboard,
        is_cancelled: watch::Receiver<bool>,
    ) -> Self {
        Self { thread, terms, keyboard, is_cancelled }
    }

    /// A failure is this thread's alone, so it is only told of.
    pub async fn run(self, place: Place, text: &str) {
        if let Err(error) = self.turn_and_check(place, text).await {
            self.tell(&error.to_string());
        }
    }

    async fn turn_and_check(&self, place: Place, text: &str) -> Result<()> {
        let (client, id) = (Client::connect(place, Role::Run).await?, &self.thread.id);
        let start = client.call("run_prompt", self.terms.prompt(&client, id, text)).await?;
        self.tell(&format!("thread {id}"));
        let (link, is_remote, of_thread) = (client.link.clone(), client.is_remote(), json!({ "threadId": id }));
        let mut feed = Feed::after(start, client, id.clone(), is_remote);
        let give_up = async {
            self.cancelled().await;
            link.call::<()>("agent_cancel", of_thread.clone()).await?;
            tokio::time::sleep(TIME_TO_STOP).await;
            link.call::<()>("thread_interrupt", of_thread.clone()).await.map(|()| None)
        };
        let outcome = tokio::select! {
            outcome = self.follow(&mut feed) => outcome,
            outcome = give_up => outcome,
        };
        let client = feed.client();
        client.call::<()>("run_end", json!({})).await?;
        if let Some(Outcome::Ended { stop_reason }) = outcome? {
            self.tell(if stop_reason == "cancelled" { "Stopped." } else { "Finished." });
        }
        tokio::select! {
            biased;
            () = self.cancelled() => client.call::<()>("check_stop", of_thread.clone()).await?,
            result = client.call::<Option<CheckResult>>("race_check", of_thread.clone()) => {
                result?.into_iter().for_each(|result| self.tell(&format!("{}.", result.sentence())));
            }
        }
        client.call("thread_mark_read", of_thread).await
    }

    /// `None` if the turn was interrupted.
    async fn follow(&self, feed: &mut Feed) -> Result<Option<Outcome>> {
        let mut questioning = Questioning::new(Otherwise::Reject(self.terms.approve));
        let mut open: Vec<Decision> = Vec::new();
        let mut keys: Option<MutexGuard<'_, Keys>> = None;
        loop {
            tokio::select! {
                free = self.keyboard.0.lock(), if keys.is_none() && questioning.has_news(&open) => {
                    self.tell("It has a question.");
                    keys = Some(free);
                }
                Some(line) = async { Some(keys.as_mut()?.next_line().await) }, if questioning.awaits_line() => {
                    questioning.on_typed(line.ok().flatten(), feed).await?;
                }
                update = feed.next() => for change in update?.changes {
                    match change {
                        Change::State { state } => match state.turn {
                            Turn::Idle { outcome } => return Ok(outcome),
                            _ => open = state.decisions,
                        },
                        Change::Add { entry } => self.tell_of(&entry.body),
                        _ => {}
                    }
                },
            }
            if keys.is_some() && questioning.has_news(&open) {
                questioning.take(&open, feed).await?;
            }
            keys.take_if(|_| !questioning.awaits_line());
        }
    }

    async fn cancelled(&self) {
        if self.is_cancelled.clone().wait_for(|is_cancelled| *is_cancelled).await.is_err() {
            std::future::pending().await
        }
    }

    fn tell_of(&self, entry: &Body) {
        if let Body::Notice(notice) = entry
            && notice.level != NoticeLevel::Info
        {
            self.tell(&notice.text);
        }
    }

    fn tell(&self, text: &str) {
        tell(self.thread, text);
    }
}

pub fn tell(thread: &ThreadSummary, text: &str) {
    let number = thread.race.as_ref().map_or(0, |lane| lane.number);
    say(&one_line(&format!("[{number} {}] {text}", thread.model.as_deref().unwrap_or_default())));
}
