//! The course of a thread's turns. It holds the thread's parts, and tells each what the others have come to.

use std::time::Duration;

use futures::FutureExt;
use tokio::time::Instant;

use super::briefing::Briefing;
use super::command::{Import, Instruction, Terms};
use super::confining::Confining;
use super::contact::{Contact, Heard};
use super::event::{Event, Job};
use super::journal::{Commit, Journal};
use super::limit_wait::LimitWait;
use super::prompt::Outgoing;
use super::queue::Queue;
use super::remote::Remote;
use super::shared::Seat;
use super::steering::Readiness;
use super::transcript::Transcript;
use super::turn::{Circumstances, Ending, Prompt, Stage, Turn};
use super::unprompted::Unprompted;
use super::work::{Aftermath, AllEdits, Closing, Moment, Standing, Work, WorkInstruction};
use crate::acp::{Incoming, Steered, Update};
use crate::model::{Activity, Answer, Block, Body, Entry, EntryId, Image, Notice, NoticeLevel, ThreadState};
use crate::store::{ThreadRecord, ThreadRow};
use crate::wire::Role;
use crate::{Error, Result};

pub(super) struct Conversation {
    seat: Seat,
    transcript: Transcript,
    turn: Turn,
    unprompted: Unprompted,
    queue: Queue,
    readiness: Readiness,
    limit_wait: LimitWait,
    briefing: Briefing,
    contact: Contact,
    remote: Remote,
    work: Work,
    /// They last for one turn.
    terms: Terms,
}

/// A step that needs the store first.
pub(super) enum Due {
    Commit,
    Prompt(Vec<Block>),
    Steering(Vec<Block>),
    Unprompted,
    Retry,
    Queue,
}

impl Conversation {
    pub fn new(seat: Seat, journal: &Journal) -> Self {
        let mut conversation = Self {
            transcript: Transcript::new(seat.folder.clone(), String::new(), 0),
            turn: Turn::default(),
            unprompted: Unprompted::default(),
            queue: Queue::default(),
            readiness: Readiness::default(),
            limit_wait: LimitWait::default(),
            briefing: Briefing::default(),
            contact: Contact::new(seat.clone()),
            remote: Remote::default(),
            work: Work::new(seat.clone()),
            terms: Terms::default(),
            seat,
        };
        conversation.restore(journal);
        conversation
    }

    /// Goes on for another caller. The session must have been released, and all be stored.
    pub fn reseat(&mut self, seat: Seat, journal: &Journal) {
        self.contact = Contact::new(seat.clone());
        self.work = Work::new(seat.clone());
        self.seat = seat;
        self.restore(journal);
    }

    /// Takes on what is stored, in place of what was gathered.
    pub fn restore(&mut self, journal: &Journal) {
        let ThreadRow { record, total, .. } = journal.row();
        self.transcript = Transcript::new(self.seat.folder.clone(), record.title.clone(), *total);
        self.turn.restore(record);
        self.queue.restore(record);
        self.limit_wait.restore(&record.memory, &self.seat.services.board);
        self.briefing.restore(&record.memory);
        self.contact.restore(record, journal.session().clone());
        self.remote.restore(&record.memory);
        self.work.restore(&record.memory);
    }

    pub fn take_commit(&mut self) -> Commit {
        self.pass_on();
        let mut record = ThreadRecord { title: self.transcript.title().into(), ..ThreadRecord::default() };
        self.turn.store(&mut record);
        self.queue.store(&mut record);
        self.limit_wait.store(&mut record.memory);
        self.briefing.store(&mut record.memory);
        self.contact.store(&mut record);
        self.remote.store(&mut record.memory);
        self.work.store(&mut record.memory);
        Commit {
            batch: self.transcript.take_batch(),
            session: self.contact.agent().info().clone(),
            draft: self.queue.take_draft_left(),
            ends_turn: self.turn.take_has_closed(),
            record,
        }
    }

    pub fn state(&self, row: &ThreadRow, unsaved: Option<String>) -> ThreadState {
        let decisions = self.work.decisions();
        let activity = match self.stage() {
            _ if !decisions.is_empty() => Activity::Waiting,
            Stage::Idle => Activity::Idle,
            _ => Activity::Working,
        };
        let is_at_work = matches!(self.stage(), Stage::Running | Stage::Stopping);
        let (edits, edits_note) = self.work.edit_approval(self.contact.agent());
        ThreadState {
            summary: row.summary(activity),
            turn: self.turn.view(),
            queue: self.queue.messages().to_vec(),
            held: self.queue.held(),
            steering: self.queue.steering(),
            // A turn that began outside stays outside, whatever the settings say now.
            sandbox: self.work.sandbox().filter(|_| !is_at_work || self.contact.agent().sandbox().is_some()).cloned(),
            resumes_at: self.limit_wait.until(),
            images: self.queue.draft_images().to_vec(),
            terminals: self.work.running_terminals(),
            commands: self.work.running_commands(&self.transcript, self.turn.prompt().map(|prompt| prompt.entry)),
            sign_in: self.contact.sign_in_state().clone(),
            checkpointed_files: self.work.checkpointed_files(),
            comments: self.briefing.unsent_comments(),
            allows_all_edits: self.work.all_edits() != AllEdits::NotAllowed,
            can_retry: self.turn.can_retry() && activity == Activity::Idle,
            can_restore: self.contact.has_lost_session(),
            connection: self.contact.status(),
            from_terminal: self.stage().is_in_turn() && self.seat.services.caller.role == Role::Run && !self.goes_on(),
            remote_branch: row.record.memory.remote_branch.clone(),
            decisions,
            edits,
            edits_note,
            unsaved,
        }
    }

    pub fn stage(&self) -> Stage {
        self.turn.stage()
    }

    pub fn contact(&self) -> &Contact {
        &self.contact
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    /// How long the session may now sit unused, if it is unused.
    pub fn idle_limit(&self) -> Option<Duration> {
        self.contact.idle_limit().filter(|_| !self.stage().is_in_turn() && self.work.is_at_rest())
    }

    /// When an unprompted turn is over, unless the agent is heard before.
    pub fn silence_deadline(&self) -> Option<Instant> {
        let deadline = self.unprompted.deadline(self.stage() == Stage::Stopping)?;
        let mut calls = self.transcript.calls().since(self.turn.prompt()?.entry);
        let is_busy =
            self.work.has_questions() || calls.any(|it| it.tool().status.is_open() && !it.tool().was_rejected());
        (self.stage() == Stage::Stopping || (self.stage() == Stage::Running && !is_busy)).then_some(deadline)
    }

    /// When a step may be due though nothing has happened.
    pub fn next_look(&self) -> Option<Instant> {
        self.limit_wait.next_look().into_iter().chain(self.readiness.next_look()).min()
    }

    pub async fn next_event(&mut self) -> Event {
        let job = tokio::select! {
            heard = self.contact.next() => match heard {
                Ok(Heard::Message(message)) => return Event::Agent(message),
                Ok(Heard::Job(job)) => Ok(Job::Contact(job)),
                Err(error) => Err(error),
            },
            answer = self.turn.next() => answer.map(Job::Prompt),
            job = self.work.next() => job.map(Job::Work),
        };
        Event::Job(job.unwrap_or_else(Job::Panicked))
    }

    pub fn hear(&mut self, message: Incoming) {
        self.take(message);
        self.take_waiting();
    }

    pub fn finish(&mut self, job: Job) {
        match job {
            Job::Prompt(answer) => {
                // What the agent sent before its answer belongs to the turn.
                self.take_waiting();
                if let Some(failed) = self.turn.take_answer(answer) {
                    self.contact.meet_failure(failed, &mut self.turn);
                }
            }
            Job::Contact(job) => {
                for update in self.contact.finish(job, &mut self.turn, &mut self.transcript) {
                    self.take_update(&update);
                }
            }
            Job::Work(job) => {
                let (work, moment) = self.work_and_moment();
                work.finish(job, moment);
            }
            Job::Panicked(error) => self.transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
        }
    }

    pub fn obey(&mut self, instruction: Instruction) -> Result<()> {
        match instruction {
            Instruction::CatchUp => {}
            Instruction::CheckMayRevert => self.require_idle("revert its thread's changes")?,
            Instruction::Stop { seen: Some(seen) } if self.turn.prompt().is_some_and(|it| it.entry >= seen) => {}
            Instruction::Stop { .. } => self.stop(),
            Instruction::SendQueue if self.queue.messages().is_empty() => {}
            Instruction::SendQueue => {
                self.stop();
                self.queue.make_due();
            }
            Instruction::SetModel(model) if self.contact.agent().model() == Some(&model) => {}
            Instruction::SetModel(model) => {
                self.require_idle("change the agent")?;
                self.contact.change_agent(model);
                self.work.forget_agent();
                self.limit_wait.end();
            }
            Instruction::WaitForLimit(false) => self.limit_wait.end(),
            Instruction::WaitForLimit(true) => {
                let limit = self.contact.agent().info().limit.as_ref();
                self.limit_wait.begin(limit, self.turn.can_retry(), &self.seat.services.board)?;
            }
            Instruction::CancelSignIn => {
                if matches!(self.stage(), Stage::Starting | Stage::Idle) {
                    self.stop();
                }
                self.contact.forget_sign_in();
            }
            Instruction::Import(import) => self.import(*import)?,
            Instruction::EditQueued { id, edit } => self.queue.edit(&id, edit)?,
            Instruction::AttachImage(image) => self.queue.attach_image(image),
            Instruction::AddComment(comment) => self.briefing.add_comment(comment)?,
            Instruction::RemoveComment(comment) => self.briefing.remove_comment(&comment),
            Instruction::AddRestore { text, step, note } => {
                self.transcript.add_restore(text, step);
                self.briefing.note_files_changed();
                note.into_iter().for_each(|note| self.briefing.add_note(note));
            }
            Instruction::AddNotice(notice) => self.transcript.notice(notice),
            Instruction::KeepChoice { id, value, change } => {
                // A mode that the user sets says anew whether edits wait.
                if self.contact.keep_choice(id, value, change).is_mode {
                    self.stop_allowing_all_edits();
                }
            }
            Instruction::AskAboutEdits => {
                if self.work.all_edits() == AllEdits::AllowedAtAgent {
                    self.require_idle("have this agent ask again")?;
                    self.contact.leave_process();
                    // The restored session says which mode it is in.
                    self.warm_up();
                }
                self.work.stop_allowing_all_edits();
            }
            Instruction::Agent(instruction) => self.contact.obey(instruction, self.stage(), self.transcript.total())?,
            Instruction::Work(instruction) => {
                self.unprompted.hear(false);
                let (work, moment) = self.work_and_moment();
                work.obey(instruction, moment)?;
            }
        }
        Ok(())
    }

    pub fn take_standing(&mut self, standing: Standing) {
        let (work, moment) = self.work_and_moment();
        work.take_standing(standing, moment);
    }

    pub fn turn_so_far(&mut self, prompt: EntryId) -> Option<Closing> {
        let (work, moment) = self.work_and_moment();
        work.turn_so_far(prompt, &moment)
    }

    /// Before a turn. What is protected or denied may have changed since the agent's sandbox was made.
    pub async fn follow_sandbox(&mut self, confining: Confining) {
        self.work.look_out(&mut self.transcript).await;
        let launch = if self.work.sandbox().is_some() { confining.launch().await.map(Some) } else { Ok(None) };
        self.contact.expect_sandbox(launch.map(|launch| launch.and_then(|it| it.sandbox().cloned())));
    }

    pub fn set_terms(&mut self, terms: Terms) {
        self.terms = terms;
        self.work.set_approve(terms.approve);
    }

    pub fn recognise_agent(&mut self) {
        self.contact.recognise_agent();
    }

    /// Starts the agent while the user types, so that it is ready when they send.
    pub fn warm_up(&mut self) {
        if self.stage() == Stage::Idle {
            self.contact.warm_up(self.transcript.total());
        }
    }

    pub fn release_session(&mut self) {
        self.contact.release_session();
        self.pass_on();
    }

    pub fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }

    pub fn take_message(&mut self, text: String, images: Vec<Image>, steers: bool) {
        if self.stage().is_in_turn() { self.queue.push(text, images, steers) } else { self.begin_turn(text, images) }
    }

    pub fn send_queue(&mut self) {
        if let Some((text, images)) = self.queue.take_as_one() {
            self.begin_turn(text, images);
        }
    }

    /// For the message at `entry`.
    pub fn open_turn(&mut self, entry: EntryId, text: String, images: Vec<Image>) {
        self.limit_wait.end();
        self.contact.begin_turn();
        self.transcript.begin_turn();
        self.unprompted.begin_prompted_turn(entry);
        self.turn.begin(Prompt { entry, text, images });
    }

    /// The agent's requests wait for the checkpoint, and so does the loop.
    pub async fn begin_unprompted_turn(&mut self) {
        self.limit_wait.end();
        self.work.record_waking(&self.contact, &mut self.transcript).await;
        self.turn.begin_unprompted(self.transcript.total());
        self.transcript.notice(Notice::new(NoticeLevel::Info, "The agent went on by itself."));
        self.transcript.begin_turn();
        self.work.begin_turn(self.contact.agent());
        self.unprompted.wake().into_iter().for_each(|message| self.take(message));
    }

    pub fn end_unprompted_turn(&mut self) {
        self.turn.end_in_silence();
    }

    /// For when the loop cannot wait for the last look at what commands changed between turns.
    pub async fn close_interlude(&mut self) {
        self.work.look_out(&mut self.transcript).await;
        self.work.close_interlude(&mut self.transcript).await;
    }

    /// Takes the steps that wait for no event, up to one that is the caller's.
    pub async fn advance(&mut self) -> Option<Due> {
        if self.terms.rejects_the_rest {
            self.reject_questions();
        }
        self.pass_on();
        if self.stage() == Stage::Idle {
            self.briefing.follow_lines(&self.seat.folder).await;
        }
        let may_steer = self.readiness.is_ready(self.work.has_questions());
        match self.stage() {
            Stage::Starting if self.contact.is_signing_in() => None,
            Stage::Starting => {
                self.contact.open_session(self.transcript.total());
                let is_recorded = self.work.record_opening(&self.contact);
                if self.contact.get_ready(&mut self.turn, self.transcript.total()) && is_recorded {
                    return self.prepare_prompt().await;
                }
                (self.stage() != Stage::Starting).then_some(Due::Commit)
            }
            Stage::Settling => {
                self.wind_down().await;
                let (work, moment) = self.work_and_moment();
                if !work.record_closing(&moment) {
                    return None;
                }
                self.close_turn().await;
                Some(Due::Commit)
            }
            Stage::Idle if self.unprompted.is_waking() => Some(Due::Unprompted),
            Stage::Idle if self.contact.take_retry_is_due() => Some(Due::Retry),
            Stage::Idle if self.limit_wait.take_is_over() => Some(Due::Retry),
            Stage::Idle if self.queue.take_is_due() => Some(Due::Queue),
            Stage::Running if may_steer => self.prepare_steering().await,
            Stage::Idle | Stage::Running | Stage::Stopping => None,
        }
    }

    /// It must be stored first that the prompt may have gone out.
    pub fn send_prompt(&mut self, blocks: Vec<Block>) {
        if let Some((answer, agent)) = self.contact.prompt(blocks, self.remote.terms()) {
            self.turn.await_answer(answer, agent);
        }
    }

    /// Whether the agent is at work on the turn, and stays so if Tiller lets go of it.
    pub fn goes_on(&self) -> bool {
        self.remote.goes_on() && self.stage() != Stage::Settling
    }

    /// Goes on with such a turn. `entries` are those from its prompt on.
    pub fn pick_up(&mut self, entries: Vec<Entry>) {
        let Some(Entry { id, body: Body::User { text, images, .. }, .. }) = entries.first().cloned() else { return };
        self.open_turn(id, text, images);
        self.transcript.take_up(entries);
        self.remote.pick_up();
    }

    /// Closes a turn that a crash left open. `entries` are those from its prompt on.
    pub async fn close_orphaned_turn(&mut self, prompt: EntryId, entries: Vec<Entry>, ending: Ending) {
        let is_unprompted = !entries.first().is_some_and(|entry| entry.body.is_prompt());
        self.turn.inherit(prompt, is_unprompted, ending);
        self.transcript.stop_stored_calls(entries);
        self.close_turn_now().await;
    }

    /// Lets go of the agent because Tiller, or the run that it worked for, ends. A turn that the agent has not ended is interrupted.
    pub async fn leave(&mut self) {
        self.take_waiting();
        if let Some(Ok(answer)) = self.turn.next().now_or_never() {
            self.finish(Job::Prompt(answer));
        }
        if self.stage() == Stage::Idle && self.unprompted.is_waking() {
            self.begin_unprompted_turn().await;
        }
        if self.silence_deadline().is_some() {
            self.end_unprompted_turn();
        }
        self.interrupt_agent();
        if self.stage().is_in_turn() {
            self.queue.hold();
        }
        self.turn.interrupt();
        if self.stage() == Stage::Settling {
            self.wind_down().await;
        }
        self.release_session();
    }

    /// For when the loop cannot wait for the closing checkpoint.
    pub async fn close_turn_now(&mut self) {
        let (work, moment) = self.work_and_moment();
        work.record_closing_now(moment).await;
        self.close_turn().await;
    }

    /// The thread has been deleted.
    pub fn end_for_good(&mut self) {
        self.interrupt_agent();
        self.limit_wait.end();
        self.contact.end_for_good();
        self.pass_on();
    }

    /// Goes back to what is stored.
    pub fn abandon(&mut self, journal: &Journal, failure: String) {
        self.interrupt_agent();
        self.contact.cancel_sign_in();
        self.release_session();
        self.work.abandon();
        self.unprompted = Unprompted::default();
        self.briefing.settle(false);
        self.queue.hold();
        self.restore(journal);
        self.set_terms(Terms::default());
        self.turn.abandon(failure);
    }

    fn work_and_moment(&mut self) -> (&mut Work, Moment<'_>) {
        let moment = Moment {
            transcript: &mut self.transcript,
            agent: self.contact.agent(),
            prompt: self.turn.prompt().map(|prompt| prompt.entry),
            takes_no_more: self.turn.stage().is_ending() || !self.contact.can_be_answered(),
        };
        (&mut self.work, moment)
    }

    /// Parts do not call each other, so what one has come to is handed over here.
    fn pass_on(&mut self) {
        if self.contact.take_session_has_ended() {
            self.settle_steering(Steered::Unknown);
            self.work.end_session(&mut self.transcript);
            if self.unprompted.is_awake() && self.stage() != Stage::Settling {
                self.turn
                    .end(Ending::Failed(Notice::new(NoticeLevel::Warning, "The agent ended while it was at work.")));
            }
        }
        for aftermath in self.work.take_aftermath() {
            match aftermath {
                Aftermath::Rejection => self.turn.note_rejection(),
                Aftermath::Reason(reason) => self.queue.push(reason, Vec::new(), true),
                Aftermath::Alteration(note) => self.briefing.add_note(note),
            }
        }
    }

    fn take_waiting(&mut self) {
        for message in self.contact.take_waiting() {
            self.take(message);
        }
    }

    fn take(&mut self, message: Incoming) {
        let is_between_turns = matches!(self.stage(), Stage::Idle | Stage::Settling) && self.contact.is_in_use();
        let message =
            if is_between_turns { self.unprompted.intercept(message, &self.transcript) } else { Some(message) };
        let Some(message) = message else { return };
        let marks = self.remote.marks_of(&message);
        match message {
            Incoming::Updates(series) => series.for_each(|update| self.take_update(update)),
            Incoming::Request(request) => {
                if request.wish.acts_on_prompt() {
                    self.unprompted.hear(false);
                    self.note_reply();
                }
                let (work, moment) = self.work_and_moment();
                work.take_request(*request, moment);
            }
            Incoming::Steered(outcome) => self.settle_steering(outcome),
            Incoming::PageDone(id) => self.work.note_page_done(&id, &mut self.transcript),
            Incoming::Dropped(why) => self.transcript.notice(Notice::new(NoticeLevel::Warning, why)),
        }
        marks.into_iter().for_each(|marks| self.remote.note(marks, &mut self.transcript));
    }

    fn take_update(&mut self, update: &Update) {
        match update {
            Update::Session(change) => self.contact.follow(change),
            Update::Title(title) => self.transcript.set_title(title),
            // An echo: the prompt is in the transcript already, as the user typed it.
            _ if update.is_from_user() || self.contact.holds_back(update) => {}
            _ => self.fold(update),
        }
    }

    fn fold(&mut self, update: &Update) {
        if update.is_content() && update.text().is_none_or(|text| !text.trim().is_empty()) {
            self.unprompted.hear(update.text().is_some());
            self.note_reply();
        }
        if let Some(card) = self.transcript.fold(update, self.contact.agent().model().unwrap_or_default()) {
            self.readiness.note_progress();
            let (work, moment) = self.work_and_moment();
            work.follow_call(card, moment);
        }
    }

    fn reject_questions(&mut self) {
        for decision in self.work.decisions() {
            let rejection = WorkInstruction::Answer { decision_id: decision.id, answer: Answer::default() };
            if let Err(error) = self.obey(Instruction::Work(rejection)) {
                tracing::warn!(%error, "a question was not rejected");
            }
        }
    }

    fn note_reply(&mut self) {
        self.turn.note_reply();
        self.contact.note_reply();
        self.briefing.note_reply();
    }

    fn begin_turn(&mut self, text: String, images: Vec<Image>) {
        let entry = self.transcript.add_message(text.clone(), images.clone());
        self.open_turn(entry, text, images);
    }

    async fn prepare_prompt(&mut self) -> Option<Due> {
        let prompt = self.turn.prompt()?.clone();
        self.contact.bind_session(prompt.entry).into_iter().for_each(|notice| self.transcript.notice(notice));
        // The user may have edited the files.
        self.briefing.note_files_changed();
        self.briefing.follow_lines(&self.seat.folder).await;
        match self.blocks_of(prompt).await {
            Ok(blocks) => {
                self.work.begin_turn(self.contact.agent());
                self.contact.count_prompt();
                self.turn.run();
                Some(Due::Prompt(blocks))
            }
            Err(error) => {
                self.turn.end(Ending::Failed(Notice::new(NoticeLevel::Error, error.to_string())));
                Some(Due::Commit)
            }
        }
    }

    async fn blocks_of(&mut self, prompt: Prompt) -> Result<Vec<Block>> {
        if let Some(session) = self.contact.remote_session()
            && self.remote.prepare(session, prompt.entry, &self.seat, &mut self.transcript).await?
        {
            self.turn.note_reply();
            return Ok(Vec::new());
        }
        let outgoing = Outgoing::new(prompt, &self.contact, &mut self.briefing, &mut self.transcript);
        outgoing.blocks(&self.seat, &mut self.transcript).await
    }

    async fn prepare_steering(&mut self) -> Option<Due> {
        let message = self.queue.take_to_steer(|text| self.contact.can_steer(text))?;
        let outgoing = Outgoing::steering(message, &self.contact, &mut self.briefing);
        // As a prompt it will meet the same failure, and show it.
        let blocks = outgoing.blocks(&self.seat, &mut self.transcript).await;
        blocks.inspect_err(|_| self.settle_steering(Steered::Declined)).ok().map(Due::Steering)
    }

    fn settle_steering(&mut self, outcome: Steered) {
        match (self.queue.settle_steering(outcome), outcome) {
            (Some(message), Steered::Taken) => {
                self.transcript.add_steering(message.text, message.images);
                self.briefing.note_steering_taken().into_iter().for_each(|notice| self.transcript.notice(notice));
            }
            (Some(_), Steered::Unknown) => {
                let text = "The agent did not say whether your message reached it. It is held in the queue.";
                self.transcript.notice(Notice::new(NoticeLevel::Warning, text));
            }
            (None, _) | (_, Steered::Declined) => {}
        }
    }

    fn stop(&mut self) {
        match self.stage() {
            Stage::Starting => self.contact.give_up_starting(),
            Stage::Running | Stage::Idle => self.interrupt_agent(),
            Stage::Stopping | Stage::Settling => {}
        }
        self.turn.stop();
        self.unprompted.hear(false);
        self.queue.hold();
    }

    fn interrupt_agent(&mut self) {
        // A cancel names no turn, so one that came after the prompt's answer would end the next.
        if self.stage() == Stage::Running {
            self.contact.cancel_prompt();
        }
        let (work, moment) = self.work_and_moment();
        work.interrupt(moment);
    }

    async fn wind_down(&mut self) {
        if let Some(update) = self.contact.take_held_reply() {
            self.fold(&update);
        }
        let (work, moment) = self.work_and_moment();
        work.wind_down(moment).await;
        self.pass_on();
    }

    async fn close_turn(&mut self) {
        let is_slash_command = self.turn.prompt().is_some_and(|prompt| self.contact.agent().has_command(&prompt.text));
        let leaves_commands = self.turn.prompt().is_some_and(|prompt| self.work.has_commands_since(prompt.entry));
        let circumstances = Circumstances { leaves_commands, ..self.contact.circumstances(is_slash_command) };
        let Some(closed) = self.turn.close(&circumstances) else { return };
        self.queue.end_turn();
        self.briefing.settle(closed.got_through);
        self.briefing.note_files_changed();
        self.contact.end_turn(closed.is_complete && !is_slash_command);
        if closed.has_failed {
            self.queue.hold();
        }
        closed.notice.into_iter().for_each(|notice| self.transcript.notice(notice));
        self.remote.end_turn(closed.has_failed, &mut self.transcript);
        self.work.end_turn(closed.prompt, self.unprompted.prompt(), self.contact.agent(), &mut self.transcript).await;
        self.unprompted.end_turn();
        self.set_terms(Terms::default());
    }

    fn stop_allowing_all_edits(&mut self) {
        if self.work.all_edits() == AllEdits::AllowedAtAgent {
            self.contact.renew_process();
        }
        self.work.stop_allowing_all_edits();
    }

    fn require_idle(&self, action: &str) -> Result<()> {
        let refusal = || Error::Usage(format!("Stop the running turn before you {action}."));
        (self.stage() == Stage::Idle).then_some(()).ok_or_else(refusal)
    }

    fn import(&mut self, Import { updates, binding, title, agent, offer }: Import) -> Result<()> {
        if self.transcript.total() > 0 || self.stage() != Stage::Idle {
            return Err(Error::Usage("A conversation can only be imported into a new thread.".into()));
        }
        self.contact.adopt_session(binding, offer);
        for update in &updates {
            match update {
                Update::Chunk(chunk) if update.is_from_user() => self.transcript.replay_message(chunk),
                _ => self.take_update(update),
            }
        }
        self.transcript.stop_open_calls(&[]);
        let text = format!("Imported from {agent}, as it remembers the conversation.");
        self.transcript.notice(Notice::new(NoticeLevel::Info, text));
        title.iter().for_each(|title| self.transcript.set_title(title));
        self.turn.touch();
        Ok(())
    }
}
