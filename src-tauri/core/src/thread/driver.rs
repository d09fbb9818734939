//! Keeps a conversation and the store in step.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use super::attention::{Notification, reason_to_notify};
use super::board::Busy;
use super::command::{Instruction, Sender};
use super::confining::Confining;
use super::contact::AgentInstruction;
use super::conversation::{Conversation, Due};
use super::draft::Draft;
use super::event::Event;
use super::journal::{Journal, Unsaved};
use super::patron::Patron;
use super::shared::{Seat, Services, TurnEnd};
use super::turn::{Ending, Stage};
use super::work::{Closing, Standing};
use crate::model::{Activity, Body, Bookmark, EntryId, Page, Reading, ThreadSnapshot, ThreadState, ThreadSummary};
use crate::wire::Role;
use crate::{Error, Result};

/// Commands wait this long for a turn that is picked up to reach its agent, so that a stop does too.
const TIME_TO_PICK_UP: Duration = Duration::from_secs(5);

pub(super) struct Driver {
    patron: Patron,
    draft: Draft,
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
            patron: Patron::new(services),
            draft: Draft::default(),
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
        !self.services().audience.is_watching(&self.journal.row().id)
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
                Due::Steering(blocks) => {
                    self.flush().await?;
                    self.conversation.contact().steer(blocks);
                }
                Due::Unprompted => {
                    self.conversation.begin_unprompted_turn().await;
                    self.flush().await?;
                }
                Due::Retry => self.retry(self.services().clone()).await?,
                Due::Queue => {
                    let caller = self.patron.take_next();
                    self.prepare_turn(caller).await?;
                    self.conversation.send_queue();
                    self.flush().await?;
                }
            }
        }
        Ok(())
    }

    /// Commits, then emits. What cannot be stored is never shown, and stops the turn.
    pub async fn flush(&mut self) -> Result<()> {
        if self.conversation.stage().is_in_turn() {
            self.post(true);
        }
        let commit = self.conversation.take_commit();
        let ends_turn = commit.ends_turn;
        let (changes, result) = match self.journal.commit(commit).await {
            Ok(changes) => {
                if ends_turn {
                    self.tell_of_turn_end();
                }
                self.unsaved.take_if(|_| !changes.is_empty());
                (changes, Ok(()))
            }
            Err(unsaved) => (Vec::new(), Err(self.abandon(unsaved))),
        };
        let state = self.state();
        self.activity.send_replace(state.summary.activity);
        self.notify_if_unseen(&state);
        self.post(!state.commands.is_empty());
        self.journal.show(changes, state);
        self.last_flush = Instant::now();
        result
    }

    /// Learns what was stored past this task, as by a move of the project, and closes a turn that a crash left open.
    pub async fn catch_up(&mut self) -> Result<()> {
        if self.conversation.stage().is_in_turn() {
            return Ok(());
        }
        if self.open_turn().is_none() {
            // Late updates are stored first. If another write got in between, the reload below follows it.
            self.flush().await.ok();
        }
        self.reload().await?;
        if let Some(prompt) = self.open_turn() {
            let entries = self.journal.page(prompt..EntryId::MAX, Reading::Whole).await?.entries;
            let was_unsaved = self.journal.take_failure_mark() || self.unsaved.is_some();
            let ending = if was_unsaved { Ending::Unsaved } else { Ending::Interrupted };
            self.conversation.close_orphaned_turn(prompt, entries, ending).await;
        }
        self.flush().await
    }

    /// Follows again, for `caller`, a turn that has gone on without Tiller.
    pub async fn pick_up(&mut self, caller: &Arc<Services>) -> Result<()> {
        if self.conversation.stage().is_in_turn() || self.unsaved.is_some() {
            return Ok(());
        }
        let record = &self.journal.row().record;
        let model = record.model.as_deref().unwrap_or_default();
        let can_reach = record.has_left_turn() && caller.agents.launch(model).await.is_ok();
        let Some(prompt) = record.remote_turn().or(record.retry.filter(|_| can_reach)) else {
            return Ok(());
        };
        self.patron.begin_turn(caller.caller.role);
        self.work_for(caller.clone(), true).await?;
        self.conversation.pick_up(self.journal.page(prompt..EntryId::MAX, Reading::Whole).await?.entries);
        let deadline = Instant::now() + TIME_TO_PICK_UP;
        while self.advance().await.map(|()| self.conversation.stage())? == Stage::Starting {
            match tokio::time::timeout_at(deadline, self.conversation.next_event()).await {
                Ok(Event::Agent(message)) => self.conversation.hear(message),
                Ok(Event::Job(job)) => self.conversation.finish(job),
                _ => break,
            }
        }
        self.flush().await
    }

    /// A thread can still be read when it cannot be written.
    pub async fn catch_up_to_read(&mut self) {
        match self.catch_up().await {
            // It has been deleted.
            Err(Error::Usage(_)) => self.has_ended = true,
            Err(error) => tracing::warn!(%error, "a thread could not be brought up to date"),
            Ok(()) => {}
        }
    }

    pub async fn instruct(&mut self, instruction: Instruction, caller: Arc<Services>) -> Result<()> {
        self.catch_up().await?;
        match &instruction {
            Instruction::SendQueue => self.patron.ask_for_next_turn(caller),
            Instruction::WaitForLimit(true) if !self.conversation.stage().is_in_turn() => {
                self.work_for(caller, true).await?;
            }
            Instruction::Agent(_) | Instruction::AskAboutEdits if !self.conversation.stage().is_in_turn() => {
                self.work_for(caller, false).await?;
            }
            _ => self.patron.note_bystander(&caller),
        }
        let changes_agent = matches!(instruction, Instruction::SetModel(_));
        self.conversation.obey(instruction)?;
        if changes_agent {
            // Its settings may ask for the sandbox.
            self.flush().await?;
            self.load_standing().await?;
        }
        self.flush().await
    }

    pub async fn prompt(&mut self, text: String, sender: Sender, caller: Arc<Services>) -> Result<Bookmark> {
        if let Sender::Composer { message_id: Some(id), .. } = &sender
            && self.conversation.queue().has_taken(id)
        {
            return Ok(self.journal.bookmark());
        }
        self.conversation.queue().check(&text, matches!(sender, Sender::Composer { .. }))?;
        if !self.conversation.stage().is_in_turn() {
            self.prepare_turn(caller).await?;
        } else if matches!(sender, Sender::Run(..)) {
            return Err(Error::Failed(format!(
                "A turn is running in this thread. Wait for it to end, or end it with `tiller stop {}`.",
                self.journal.row().id
            )));
        } else {
            self.patron.ask_for_next_turn(caller);
        }
        let mut images = Vec::new();
        let steers = matches!(sender, Sender::Composer { steers: true, .. });
        match sender {
            Sender::Composer { composer, message_id, .. } => {
                images = self.conversation.queue().take_draft(self.draft.write(&composer, String::new()), message_id);
            }
            Sender::Run(terms, wishes) => {
                self.conversation.obey(Instruction::Agent(AgentInstruction::Wish(wishes)))?;
                self.conversation.set_terms(terms);
            }
            Sender::Tiller => {}
        }
        let before = self.journal.bookmark();
        self.conversation.take_message(text, images, steers);
        self.flush().await.map(|()| before)
    }

    pub async fn retry(&mut self, caller: Arc<Services>) -> Result<()> {
        let nothing = || Error::Usage("There is no failed turn to retry.".into());
        if self.conversation.stage().is_in_turn() {
            return Err(nothing());
        }
        self.prepare_turn(caller).await?;
        let prompt = self.journal.row().record.retry.ok_or_else(nothing)?;
        let message =
            self.journal.page(prompt..prompt + 1, Reading::Whole).await?.entries.pop().map(|entry| entry.body);
        let Some(Body::User { text, images, .. }) = message else { return Err(nothing()) };
        self.conversation.open_turn(prompt, text, images);
        self.flush().await
    }

    pub async fn set_draft(&mut self, composer: &str, text: String, caller: Arc<Services>) -> Result<()> {
        let may_warm_up = self.journal.set_draft(self.draft.write(composer, text)).await?;
        if may_warm_up && self.conversation.contact().is_closed() && !self.conversation.stage().is_in_turn() {
            self.catch_up().await?;
            self.work_for(caller, false).await?;
            self.conversation.warm_up();
        }
        Ok(())
    }

    pub async fn remove_image(&mut self, id: String) -> Result<()> {
        self.catch_up().await?;
        if !self.conversation.queue().remove_image(&id) {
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
        if self.conversation.contact().is_closed() && !self.conversation.stage().is_in_turn() {
            return Ok(());
        }
        self.load_standing().await?;
        self.flush().await
    }

    pub async fn snapshot(&mut self, reading: Reading) -> Result<ThreadSnapshot> {
        if !self.conversation.stage().is_in_turn() {
            self.conversation.recognise_agent();
            self.load_standing().await?;
        }
        self.catch_up_to_read().await;
        self.journal.snapshot(self.state(), None, reading).await
    }

    pub async fn open(&mut self, composer: &str, reading: Reading) -> Result<ThreadSnapshot> {
        self.draft.show_to(composer);
        self.snapshot(reading).await
    }

    pub async fn follow(&mut self, from: Option<EntryId>) -> Result<ThreadSnapshot> {
        self.catch_up_to_read().await;
        self.journal
            .snapshot(self.state(), Some(from.or(self.open_turn()).unwrap_or(self.journal.row().total)), Reading::Whole)
            .await
    }

    pub async fn page(&mut self, range: Range<EntryId>, reading: Reading) -> Result<Page> {
        self.journal.page(range, reading).await
    }

    pub fn summary(&self) -> ThreadSummary {
        self.state().summary
    }

    /// `None` unless a turn runs.
    pub async fn turn_so_far(&mut self) -> Option<Closing> {
        self.catch_up_to_read().await;
        let prompt = self.open_turn()?;
        self.conversation.turn_so_far(prompt)
    }

    pub async fn delete(&mut self) -> Result<()> {
        self.journal.delete().await?;
        self.has_ended = true;
        self.conversation.end_for_good();
        self.services().board.note(&self.journal.row().id, None);
        Ok(())
    }

    pub async fn quit(&mut self) -> Result<()> {
        self.has_ended = true;
        if !self.conversation.goes_on() {
            return self.interrupt().await;
        }
        self.conversation.release_session();
        self.flush().await
    }

    pub async fn leave(&mut self, run: &Services) -> Result<()> {
        let goes_on = self.conversation.goes_on() && self.conversation.stage() != Stage::Stopping;
        if self.services().caller.id == run.caller.id && !goes_on { self.interrupt().await } else { Ok(()) }
    }

    pub async fn interrupt(&mut self) -> Result<()> {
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

    fn services(&self) -> &Arc<Services> {
        self.patron.services()
    }

    fn post(&self, has_commands: bool) {
        let has_turn = self.conversation.stage().is_in_turn();
        let busy = (has_turn || has_commands).then_some(Busy { has_turn, started_by: self.patron.began_turn() });
        self.services().board.note(&self.journal.row().id, busy);
    }

    fn tell_of_turn_end(&self) {
        let services = self.services();
        let end = TurnEnd {
            thread_id: self.journal.row().id.clone(),
            services: services.clone(),
            began_by: self.patron.began_turn(),
            hold: services.board.hold_at_work(),
        };
        // It fails only while the service ends.
        services.turn_ends.send(end).ok();
    }

    fn notify_if_unseen(&self, state: &ThreadState) {
        let Services { audience, agents, notifications, .. } = &**self.services();
        let reason = self.journal.shown_state().and_then(|before| reason_to_notify(before, state));
        if let Some(body) = reason.filter(|_| !audience.has(Role::Window)) {
            let ThreadSummary { id: thread_id, title, .. } = state.summary.clone();
            let environment = agents.given_environment().clone();
            // It fails only while the service ends.
            notifications.send(Notification { thread_id, title, body, environment }).ok();
        }
    }

    async fn prepare_turn(&mut self, caller: Arc<Services>) -> Result<()> {
        self.catch_up().await?;
        if self.journal.row().record.model.is_none() {
            return Err(Error::Usage("Choose an agent first.".into()));
        }
        self.patron.begin_turn(caller.caller.role);
        self.work_for(caller, true).await?;
        self.load_standing().await?;
        self.conversation.follow_sandbox(Confining::of(self.services(), self.journal.row())).await;
        Ok(())
    }

    /// No turn may be running.
    async fn work_for(&mut self, caller: Arc<Services>, begins_turn: bool) -> Result<()> {
        if !self.patron.yields_to(&caller, &self.conversation, begins_turn) {
            return Ok(());
        }
        self.conversation.release_session();
        self.conversation.close_interlude().await;
        self.flush().await?;
        self.conversation.reseat(Seat::new(caller.clone(), self.journal.row()), &self.journal);
        self.patron.pass_to(caller);
        self.load_standing().await
    }

    async fn load_standing(&mut self) -> Result<()> {
        let standing = Standing::load(self.services(), self.journal.row()).await?;
        self.conversation.take_standing(standing);
        Ok(())
    }

    async fn reload(&mut self) -> Result<()> {
        let Some(earlier) = self.journal.reload().await? else { return Ok(()) };
        let row = self.journal.row();
        if row.workplace() != earlier.workplace() {
            self.conversation.release_session();
            self.conversation = Conversation::new(Seat::new(self.services().clone(), row), &self.journal);
            return self.load_standing().await;
        }
        if row.record.model != earlier.record.model {
            self.conversation.release_session();
        }
        self.conversation.restore(&self.journal);
        Ok(())
    }

    fn abandon(&mut self, unsaved: Unsaved) -> Error {
        let message = match unsaved {
            Unsaved::Overtaken => "The thread was moved or deleted at that moment. Try again.".into(),
            Unsaved::Failed(error) => {
                tracing::error!(%error, "a thread could not be saved");
                self.journal.mark_failure();
                let message = format!(
                    "The thread was stopped because it cannot be saved. {error} Check that the disk has room and can be written to."
                );
                self.unsaved.insert(message).clone()
            }
        };
        self.conversation.abandon(&self.journal, message.clone());
        Error::Failed(message)
    }
}
