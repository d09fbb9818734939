//! Keeps a conversation and the store in step, also with other processes that share the store.

use std::ops::Range;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::Instant;

use super::command::Instruction;
use super::conversation::{Conversation, Due};
use super::journal::{Journal, Unsaved};
use super::lock::busy_elsewhere;
use super::shared::{Seat, Services};
use super::turn::{Ending, Stage};
use super::work::{Closing, Standing};
use crate::model::{Activity, Body, EntryId, Page, ThreadSnapshot, ThreadState, ThreadSummary};
use crate::{Error, Result};

pub(super) struct Driver {
    services: Arc<Services>,
    journal: Journal,
    conversation: Conversation,
    activity: watch::Sender<Activity>,
    /// Why the last commit failed.
    unsaved: Option<String>,
    last_flush: Instant,
    has_ended: bool,
}

impl Driver {
    pub async fn load(services: Arc<Services>, thread_id: String, activity: watch::Sender<Activity>) -> Result<Self> {
        let journal = Journal::load(services.clone(), thread_id).await?;
        let conversation = Conversation::new(Seat::new(services.clone(), journal.row()), &journal);
        let mut driver = Self {
            services,
            journal,
            conversation,
            activity,
            unsaved: None,
            last_flush: Instant::now(),
            has_ended: false,
        };
        driver.load_standing().await?;
        driver.journal.begin_with(driver.state());
        Ok(driver)
    }

    pub fn conversation(&mut self) -> &mut Conversation {
        &mut self.conversation
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn last_flush(&self) -> Instant {
        self.last_flush
    }

    pub fn is_off_screen(&self) -> bool {
        self.services.on_screen.lock().as_ref().is_some_and(|id| *id != self.journal.row().id)
    }

    /// Takes every step that waits for no event.
    pub async fn advance(&mut self) -> Result<()> {
        while !self.has_ended
            && let Some(due) = self.conversation.advance().await
        {
            match due {
                Due::Commit => self.flush().await?,
                Due::Prompt(blocks) => {
                    self.flush().await?;
                    self.conversation.send_prompt(blocks);
                }
                Due::Unprompted => {
                    if !self.journal.is_locked() && self.journal.lock().await.is_err() {
                        return Err(self.abandon(Unsaved::Overtaken));
                    }
                    self.conversation.begin_unprompted_turn().await;
                    self.flush().await?;
                }
                Due::Retry => self.retry().await?,
                Due::Queue => {
                    self.take_the_wheel().await?;
                    self.conversation.send_queue();
                    self.flush().await?;
                }
            }
        }
        Ok(())
    }

    /// Commits, then emits. What cannot be stored is never shown, and stops the turn.
    pub async fn flush(&mut self) -> Result<()> {
        let (changes, result) = match self.journal.commit(self.conversation.take_commit()).await {
            Ok(changes) => {
                self.unsaved.take_if(|_| !changes.is_empty());
                (changes, Ok(()))
            }
            Err(unsaved) => (Vec::new(), Err(self.abandon(unsaved))),
        };
        // Whoever sees that the turn is over may start the next, from any process.
        if !self.conversation.stage().is_ours() {
            self.journal.unlock();
        }
        let state = self.state();
        self.activity.send_replace(state.summary.activity);
        self.journal.show(changes, state).await;
        self.last_flush = Instant::now();
        result
    }

    /// Learns what other processes have done to the thread, and closes a turn whose process has died.
    pub async fn catch_up(&mut self) -> Result<()> {
        if self.conversation.stage().is_ours() {
            return Ok(());
        }
        if self.open_turn().is_none() {
            // Late updates are stored first. If another process got in between, the reload below follows it.
            self.flush().await.ok();
        }
        self.reload().await?;
        if self.open_turn().is_some() && !self.journal.is_locked() {
            self.journal.try_lock()?;
            // The turn may have ended just before we got the lock.
            self.reload().await?;
        }
        match self.open_turn().filter(|_| self.journal.is_locked()) {
            Some(prompt) => {
                let entries = self.journal.page(prompt..EntryId::MAX).await?.entries;
                let was_unsaved = self.journal.take_failure_mark() || self.unsaved.is_some();
                let ending = if was_unsaved { Ending::Unsaved } else { Ending::Interrupted };
                self.conversation.close_orphaned_turn(prompt, entries, ending).await;
            }
            None => self.conversation.follow_other_process(),
        }
        self.flush().await
    }

    /// A thread can still be read when it cannot be written.
    pub async fn catch_up_to_read(&mut self) {
        match self.catch_up().await {
            // Another process has deleted it.
            Err(Error::Usage(_)) => self.has_ended = true,
            Err(error) => tracing::warn!(%error, "a thread could not be brought up to date"),
            Ok(()) => {}
        }
    }

    pub async fn instruct(&mut self, instruction: Instruction) -> Result<()> {
        self.catch_up().await?;
        self.conversation.obey(instruction)?;
        self.flush().await
    }

    pub async fn prompt(&mut self, text: String, is_from_composer: bool) -> Result<()> {
        self.conversation.check_message(&text, is_from_composer)?;
        if !self.conversation.stage().is_ours() {
            self.take_the_wheel().await?;
        }
        self.conversation.take_message(text, is_from_composer);
        self.flush().await
    }

    pub async fn retry(&mut self) -> Result<()> {
        let nothing = || Error::Usage("There is no failed turn to retry.".into());
        if self.conversation.stage().is_ours() {
            return Err(nothing());
        }
        self.take_the_wheel().await?;
        let prompt = self.journal.row().record.retry.ok_or_else(nothing)?;
        let message = self.journal.page(prompt..prompt + 1).await?.entries.pop().map(|entry| entry.body);
        let Some(Body::User { text, images }) = message else { return Err(nothing()) };
        self.conversation.open_turn(prompt, text, images);
        self.flush().await
    }

    pub async fn set_draft(&mut self, text: String) -> Result<()> {
        if self.journal.set_draft(text).await? && self.conversation.contact().is_closed() {
            self.catch_up().await?;
            self.conversation.warm_up();
        }
        Ok(())
    }

    pub async fn remove_image(&mut self, id: String) -> Result<()> {
        self.catch_up().await?;
        if !self.conversation.remove_image(&id) {
            return Ok(());
        }
        self.flush().await?;
        self.journal.delete_image(id).await
    }

    pub async fn rename(&mut self, title: String) -> Result<()> {
        self.journal.rename(title).await?;
        self.flush().await
    }

    pub async fn shelve(&mut self, pinned: bool, archived: bool) -> Result<()> {
        self.journal.shelve(pinned, archived).await?;
        self.flush().await
    }

    pub async fn mark_read(&mut self) -> Result<()> {
        self.journal.mark_read().await?;
        self.flush().await
    }

    /// An idle thread with no question open loads the rules with its next turn.
    pub async fn follow_rules(&mut self) -> Result<()> {
        if self.conversation.contact().is_closed() && !self.conversation.stage().is_ours() {
            return Ok(());
        }
        self.load_standing().await?;
        self.flush().await
    }

    pub async fn snapshot(&mut self) -> Result<ThreadSnapshot> {
        if !self.conversation.stage().is_ours() {
            self.conversation.recognise_agent();
            self.load_standing().await?;
        }
        self.catch_up_to_read().await;
        self.journal.snapshot(self.state()).await
    }

    pub async fn page(&mut self, range: Range<EntryId>) -> Result<Page> {
        self.journal.page(range).await
    }

    pub fn running_summary(&self) -> Option<ThreadSummary> {
        self.conversation.stage().is_ours().then(|| self.state().summary)
    }

    /// `None` unless a turn runs, in this process or another.
    pub async fn turn_so_far(&mut self) -> Option<Closing> {
        self.catch_up_to_read().await;
        let prompt = self.open_turn()?;
        self.conversation.turn_so_far(prompt)
    }

    pub async fn delete(&mut self) -> Result<()> {
        self.journal.delete().await?;
        self.has_ended = true;
        self.conversation.end_for_good();
        Ok(())
    }

    pub async fn quit(&mut self) -> Result<()> {
        self.has_ended = true;
        self.conversation.leave().await;
        self.flush().await?;
        if self.conversation.stage() == Stage::Settling {
            self.conversation.close_turn_now().await;
        }
        self.conversation.close_interlude().await;
        self.flush().await
    }

    fn state(&self) -> ThreadState {
        self.conversation.state(self.journal.row(), self.unsaved.clone())
    }

    fn open_turn(&self) -> Option<EntryId> {
        self.journal.row().record.open_turn
    }

    /// Makes this process the thread's driver. The next flush gives that up unless a turn has begun.
    async fn take_the_wheel(&mut self) -> Result<()> {
        self.catch_up().await?;
        if self.journal.row().record.model.is_none() {
            return Err(Error::Usage("Choose an agent first.".into()));
        }
        self.journal.lock().await?;
        self.reload().await?;
        self.load_standing().await
    }

    async fn load_standing(&mut self) -> Result<()> {
        let standing = Standing::load(&self.services, self.journal.row()).await?;
        self.conversation.take_standing(standing);
        Ok(())
    }

    async fn reload(&mut self) -> Result<()> {
        let Some(earlier) = self.journal.reload().await? else { return Ok(()) };
        let row = self.journal.row();
        if row.cwd != earlier.cwd {
            self.conversation.release_session();
            self.conversation = Conversation::new(Seat::new(self.services.clone(), row), &self.journal);
            return self.load_standing().await;
        }
        // Our session knows nothing of a turn that another process drove.
        if row.record.memory.turns != earlier.record.memory.turns || row.record.model != earlier.record.model {
            self.conversation.release_session();
        }
        self.conversation.restore(&self.journal);
        Ok(())
    }

    fn abandon(&mut self, unsaved: Unsaved) -> Error {
        let failure = match unsaved {
            Unsaved::Overtaken => None,
            Unsaved::Failed(error) => {
                tracing::error!(%error, "a thread could not be saved");
                self.journal.mark_failure();
                Some(format!(
                    "The thread was stopped because it cannot be saved. {error} Check that the disk has room and can be written to."
                ))
            }
        };
        self.journal.unlock();
        self.conversation.abandon(&self.journal, failure.clone());
        let Some(message) = failure else { return busy_elsewhere() };
        self.unsaved = Some(message.clone());
        Error::Failed(message)
    }
}
