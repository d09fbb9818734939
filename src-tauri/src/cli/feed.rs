//! One turn's batches, whole and in order, through a stalled reader and a broken link.

use std::time::Duration;

use serde_json::json;
use tiller_core::{AgentUpdate, Bookmark, Error, Event, Result, Role, ThreadSnapshot};

use super::client::Client;
use super::mirror::{Batch, Mirror};
use super::output::say;

const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Feed {
    client: Client,
    thread: String,
    mirror: Mirror,
    /// Batches that were missed come as one, so readers get numbers of our own.
    seq: u64,
    is_behind: bool,
    link: Link,
    /// The turn goes on without us, so a broken link is worth mending.
    is_detached: bool,
}

#[derive(PartialEq)]
enum Link {
    Up,
    /// The service has said that it ends.
    Stopping,
    Down,
}

impl Feed {
    pub fn after(start: Bookmark, client: Client, thread: String, is_detached: bool) -> Self {
        Self {
            mirror: Mirror::new(start),
            seq: start.seq,
            is_behind: false,
            link: Link::Up,
            client,
            thread,
            is_detached,
        }
    }

    /// For a turn that has begun already. Its first batch is all that has been said so far.
    pub fn joining(snapshot: &ThreadSnapshot, client: Client, thread: String) -> Self {
        let total = snapshot.entries.first().map_or(snapshot.total, |entry| entry.id);
        Self { is_behind: true, ..Self::after(Bookmark { seq: snapshot.seq, total }, client, thread, true) }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn thread(&self) -> &str {
        &self.thread
    }

    /// Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<AgentUpdate> {
        loop {
            match self.step().await {
                Ok(Some(mut update)) => {
                    self.seq += 1;
                    update.seq = self.seq;
                    return Ok(update);
                }
                Ok(None) => {}
                Err(Error::Disconnected(_)) if self.is_detached && self.link == Link::Up => {
                    say("tiller: The link to Tiller's service was lost. Connecting again…");
                    self.link = Link::Down;
                }
                Err(Error::Disconnected(_)) => {
                    return Err(Error::Failed(
                        "Tiller's service ended during the turn. What was shown is kept.".into(),
                    ));
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn step(&mut self) -> Result<Option<AgentUpdate>> {
        if self.link == Link::Down {
            self.reconnect().await?;
        }
        if self.is_behind {
            let wanted = json!({ "threadId": self.thread, "from": self.mirror.first_entry() });
            let changes = self.mirror.catch_up(self.client.call("thread_follow", wanted).await?);
            self.is_behind = false;
            return Ok(Some(AgentUpdate { thread_id: self.thread.clone(), seq: 0, changes }));
        }
        let Event { event, payload } = self.client.link.next_event().await.ok_or_else(tiller_core::Link::lost)?;
        match event.as_str() {
            Event::MISSED => self.is_behind = true,
            Event::STOPPED => self.link = Link::Stopping,
            Event::UPDATE => {
                let update: AgentUpdate = serde_json::from_str(payload.get())?;
                match (update.thread_id == self.thread).then(|| self.mirror.take(&update)) {
                    Some(Batch::Next) => return Ok(Some(update)),
                    Some(Batch::AfterGap) => self.is_behind = true,
                    Some(Batch::Known) | None => {}
                }
            }
            _ => {}
        }
        Ok(None)
    }

    async fn reconnect(&mut self) -> Result<()> {
        let mut pause = Duration::from_millis(250);
        self.client = loop {
            tokio::time::sleep(pause).await;
            match Client::connect(self.client.place.clone(), Role::Command).await {
                Err(Error::Disconnected(_)) => pause = LONGEST_PAUSE.min(pause * 2),
                client => break client?,
            }
        };
        say("tiller: Connected again.");
        (self.link, self.is_behind) = (Link::Up, true);
        Ok(())
    }
}
