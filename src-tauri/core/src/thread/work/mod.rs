//! What the agent does in the project: its requests, the gate that they pass, and the record of what changed.

mod agent_commands;
mod checkpointing;
mod gate;
mod interlude;
mod lookout;
mod moment;
mod pruning;
mod recording;
mod reported_edits;
mod requests;
mod scene;
mod unasked;

use std::collections::BTreeSet;

use self::agent_commands::AgentCommands;
pub(crate) use self::checkpointing::Closing;
use self::gate::Gate;
pub(super) use self::gate::{AllEdits, Standing};
use self::interlude::Interlude;
use self::lookout::Lookout;
pub(super) use self::moment::Moment;
use self::recording::{Recorded, Recording};
use self::reported_edits::ReportedEdits;
use self::requests::Requests;
pub(super) use self::scene::Aftermath;
use self::scene::Scene;
use self::unasked::{UnaskedEdits, name_bypassed_rules};
use super::contact::{Agent, Contact};
use super::shared::Seat;
use super::transcript::Transcript;
use crate::Result;
use crate::acp::Request;
use crate::changes::Closed;
use crate::model::{
    AgentMemory, Answer, Approve, ChangeSize, Decision, EditApproval, EntryId, Notice, NoticeLevel, RunningCommand,
    SandboxState, first_line,
};

pub(super) struct Work {
    seat: Seat,
    gate: Gate,
    requests: Requests,
    agent_commands: AgentCommands,
    recording: Recording,
    interlude: Interlude,
    lookout: Lookout,
    reported_edits: ReportedEdits,
    unasked: UnaskedEdits,
    aftermath: Vec<Aftermath>,
}

pub(crate) enum WorkInstruction {
    Answer {
        decision_id: String,
        answer: Answer,
    },
    SkipCheckpoint,
    /// For a protected path that was set aside.
    PutInPlace(std::path::PathBuf),
    /// A restore has changed the size of the thread's changes.
    NoteSize(ChangeSize),
    TypeInTerminal {
        card: EntryId,
        text: String,
    },
    KillTerminal(EntryId),
}

pub(super) enum Job {
    Request(Box<requests::Job>),
    AgentCommand(agent_commands::Job),
    Recording(recording::Job),
    Interlude(interlude::Job),
    Lookout(lookout::Job),
    ReportedEdit(reported_edits::Job),
}

impl Work {
    pub fn new(seat: Seat) -> Self {
        Self {
            gate: Gate::new(&seat.workplace.added_folders),
            requests: Requests::new(&seat),
            agent_commands: AgentCommands::default(),
            recording: Recording::new(seat.clone()),
            interlude: Interlude::new(seat.clone()),
            lookout: Lookout::new(seat.workplace.clone()),
            reported_edits: ReportedEdits::new(seat.folder.clone()),
            unasked: UnaskedEdits::default(),
            aftermath: Vec::new(),
            seat,
        }
    }

    pub fn restore(&mut self, memory: &AgentMemory) {
        self.gate.restore(memory);
        self.recording.restore(memory);
        self.lookout.restore(memory);
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        self.gate.store(memory);
        self.recording.store(memory);
        self.lookout.store(memory);
    }

    pub fn decisions(&self) -> Vec<Decision> {
        self.requests.decisions()
    }

    /// The file as an alterable edit would leave it, with all its hunks or only these.
    pub fn decision_text(&self, id: &str, hunks: Option<&[usize]>) -> Result<String> {
        self.requests.decision_text(id, hunks)
    }

    /// The cards of the commands that Tiller still runs.
    pub fn running_terminals(&self) -> Vec<EntryId> {
        self.requests.running_commands()
    }

    /// `prompt` is that of the open turn.
    pub fn running_commands(&self, transcript: &Transcript, prompt: Option<EntryId>) -> Vec<RunningCommand> {
        let in_turn = prompt.into_iter().flat_map(|prompt| AgentCommands::in_turn(transcript, prompt));
        let cards: BTreeSet<_> = self.living_commands().into_iter().chain(in_turn).collect();
        let describe = |entry_id| {
            let on_card = || transcript.calls().get(entry_id)?.tool().command.as_deref();
            let line = first_line(self.agent_commands.line_of(entry_id).or_else(on_card).unwrap_or_default(), 200);
            RunningCommand { entry_id, line, outlived_turn: prompt.is_none_or(|prompt| entry_id < prompt) }
        };
        cards.into_iter().map(describe).collect()
    }

    pub fn has_commands_since(&self, entry: EntryId) -> bool {
        self.agent_commands.outliving().any(|card| card > entry)
    }

    pub fn has_questions(&self) -> bool {
        self.requests.has_questions()
    }

    pub fn checkpointed_files(&self) -> Option<u64> {
        self.recording.files_seen()
    }

    pub fn is_at_rest(&self) -> bool {
        !self.has_questions() && self.living_commands().is_empty()
    }

    /// What the composer says of edits, and why it cannot say more.
    pub fn edit_approval(&self, agent: &Agent) -> (EditApproval, Option<String>) {
        match (self.gate.edit_approval(agent), self.unasked.note(agent)) {
            (EditApproval::Asks, note @ Some(_)) => (EditApproval::Unknown, note),
            (approval, _) => (approval, None),
        }
    }

    /// `None` unless the thread is to be in it.
    pub fn sandbox(&self) -> Option<&SandboxState> {
        self.gate.sandbox()
    }

    /// Sets aside what has been made in the sandbox since the last look.
    pub async fn look_out(&mut self, transcript: &mut Transcript) {
        self.lookout.look(transcript).await;
    }

    pub fn take_aftermath(&mut self) -> Vec<Aftermath> {
        std::mem::take(&mut self.aftermath)
    }

    pub async fn next(&mut self) -> Result<Job> {
        tokio::select! {
            job = self.requests.next() => job.map(Box::new).map(Job::Request),
            job = self.recording.next() => job.map(Job::Recording),
            job = self.interlude.next() => job.map(Job::Interlude),
            job = self.lookout.next() => job.map(Job::Lookout),
            job = self.agent_commands.next() => job.map(Job::AgentCommand),
            job = self.reported_edits.next() => job.map(Job::ReportedEdit),
        }
    }

    pub fn finish(&mut self, job: Job, moment: Moment) {
        match job {
            Job::Request(job) => {
                let (requests, mut scene) = self.requests_and_scene(moment);
                requests.finish(*job, &mut scene);
            }
            Job::Recording(job) => self.recording.finish(job, moment.transcript),
            Job::Interlude(job) => self.finish_interlude_job(job, moment.transcript),
            Job::Lookout(lookout::Job::LookIsDue) => self.lookout.look_later(!self.living_commands().is_empty()),
            Job::Lookout(lookout::Job::Looked(notices)) => {
                notices.into_iter().for_each(|it| moment.transcript.notice(it))
            }
            Job::AgentCommand(job) => self.agent_commands.finish(job, moment.transcript),
            Job::ReportedEdit(job) => job.show(moment.transcript),
        }
        if self.interlude.is_watching() && self.living_commands().is_empty() {
            self.interlude.close();
        }
    }

    pub fn obey(&mut self, instruction: WorkInstruction, moment: Moment) -> Result<()> {
        match instruction {
            WorkInstruction::Answer { decision_id, answer } => {
                let (requests, mut scene) = self.requests_and_scene(moment);
                requests.answer(&decision_id, answer, &mut scene)?;
            }
            WorkInstruction::SkipCheckpoint => self.recording.skip(),
            WorkInstruction::PutInPlace(path) => self.lookout.put_in_place(path)?,
            WorkInstruction::NoteSize(size) => self.recording.note_size(Some(size)),
            WorkInstruction::TypeInTerminal { card, text } => self.requests.terminal_on(card)?.type_in(text)?,
            WorkInstruction::KillTerminal(card) => match self.requests.terminal_on(card) {
                Ok(terminal) => terminal.kill(),
                Err(_) => self.agent_commands.end(card, moment.agent.process(), moment.transcript)?,
            },
        }
        Ok(())
    }

    pub fn set_approve(&mut self, approve: Approve) {
        self.gate.set_approve(approve);
    }

    /// A new rule settles the waiting questions that it covers.
    pub fn take_standing(&mut self, mut standing: Standing, moment: Moment) {
        self.unasked.take_offenders(std::mem::take(&mut standing.offenders));
        if self.gate.take_standing(standing).has_new_rules {
            let (requests, mut scene) = self.requests_and_scene(moment);
            requests.reconsider(&mut scene);
        }
    }

    pub fn take_request(&mut self, request: Request, moment: Moment) {
        let (requests, mut scene) = self.requests_and_scene(moment);
        requests.take(request, &mut scene);
    }

    pub fn note_page_done(&mut self, page_id: &str, transcript: &mut Transcript) {
        self.requests.note_page_done(page_id, transcript);
    }

    /// The agent has said something of the call on this card.
    pub fn follow_call(&mut self, card: EntryId, Moment { transcript, agent, .. }: Moment) {
        self.recording.follow_call(card, transcript);
        self.reported_edits.describe(card, transcript, self.recording.baseline());
        if !self.gate.expects_questions(agent) {
            self.unasked.excuse_turn();
        }
        if let Some(verdict) = transcript.calls().get(card).and_then(|call| self.gate.standing_verdict(call)) {
            transcript.set_verdict(card, verdict);
        }
    }

    pub fn all_edits(&self) -> AllEdits {
        self.gate.all_edits()
    }

    pub fn stop_allowing_all_edits(&mut self) {
        self.gate.stop_allowing_all_edits();
    }

    /// What was allowed, was allowed to the earlier agent.
    pub fn forget_agent(&mut self) {
        self.gate.forget_agent();
        self.recording.forget_agent();
    }

    /// True once the prompt need not wait any more.
    pub fn record_opening(&mut self, contact: &Contact) -> bool {
        // The last look at the interlude is only just over, and a command may have changed a file since.
        let gap = self.interlude.gap(crate::now()).filter(|_| !self.living_commands().is_empty());
        self.interlude.close() && self.recording.open(contact, gap)
    }

    /// For an agent that is at work already.
    pub async fn record_waking(&mut self, contact: &Contact, transcript: &mut Transcript) {
        let woke = crate::now();
        self.close_interlude(transcript).await;
        while !self.recording.open(contact, self.interlude.gap(woke)) {
            match self.recording.next().await {
                Ok(job) => self.recording.finish(job, transcript),
                Err(error) => return transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
            }
        }
    }

    pub async fn close_interlude(&mut self, transcript: &mut Transcript) {
        while !self.interlude.close() {
            match self.interlude.next().await {
                Ok(job) => self.finish_interlude_job(job, transcript),
                Err(error) => return transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
            }
        }
    }

    pub fn begin_turn(&mut self, agent: &Agent) {
        self.recording.begin_turn();
        self.lookout.begin_turn(agent.sandbox().map(|plan| &**plan));
        self.agent_commands.begin_turn();
        self.unasked.begin_turn(self.gate.expects_questions(agent));
    }

    /// Stop means the turn's commands too. One from an earlier turn, a server say, is left running.
    pub fn interrupt(&mut self, Moment { transcript, prompt, .. }: Moment) {
        prompt.into_iter().for_each(|prompt| self.requests.kill_commands_after(prompt));
        transcript.note_interruption();
        self.requests.withdraw_all(transcript);
    }

    /// Finishes the disk work of a turn that the agent is done with.
    pub async fn wind_down(&mut self, mut moment: Moment<'_>) {
        while self.requests.has_disk_work() || self.reported_edits.has_disk_work() || self.recording.has_disk_work() {
            match self.next().await {
                Ok(job) => self.finish(job, moment.again()),
                Err(error) => moment.transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
            }
        }
        self.requests.withdraw_all(moment.transcript);
        if !self.recording.is_closing() {
            self.lookout.look(moment.transcript).await;
        }
        if let Some(prompt) = moment.prompt {
            self.agent_commands.count(moment.agent.process(), prompt, moment.transcript).await;
        }
        moment.transcript.stop_open_calls(&self.agent_commands.outliving().collect::<Vec<_>>());
    }

    /// `None` if the turn that began at `prompt` has no checkpoint.
    pub fn turn_so_far(&self, prompt: EntryId, moment: &Moment) -> Option<Closing> {
        self.recording.so_far(prompt, moment, &self.living_commands())
    }

    /// True once the turn may close.
    pub fn record_closing(&mut self, moment: &Moment) -> bool {
        self.recording.close(moment, &self.living_commands())
    }

    pub async fn record_closing_now(&mut self, moment: Moment<'_>) {
        self.requests.clear_staging();
        self.lookout.look(moment.transcript).await;
        while !self.record_closing(&moment) {
            match self.recording.next().await {
                Ok(job) => self.recording.finish(job, moment.transcript),
                Err(error) => return moment.transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
            }
        }
    }

    /// Ends the turn with what it changed. An unprompted one `follows` a message of the user's.
    pub async fn end_turn(
        &mut self,
        prompt: EntryId,
        follows: Option<EntryId>,
        agent: &Agent,
        transcript: &mut Transcript,
    ) {
        self.gate.end_turn();
        self.requests.end_turn();
        name_bypassed_rules(self.gate.rules(), prompt, transcript);
        if agent.sandbox().is_some() {
            lookout::explain_refusals(prompt, transcript);
        }
        let living = self.living_commands();
        self.lookout.go_on(!living.is_empty());
        if let Some(Recorded { closed }) = self.recording.end_turn() {
            self.interlude.begin(closed.as_ref().map(|closed| closed.checkpoint.clone()));
            if let Some(Closed { step, added, warnings, .. }) = closed {
                let steps = [vec![step], added].concat();
                self.unasked.check(&steps, prompt, agent, &self.seat, transcript).await;
                for mut step in steps.into_iter().filter(|step| !step.is_empty()) {
                    step.of.extend(follows);
                    transcript.add_changes(step);
                }
                warnings.into_iter().for_each(|text| transcript.notice(Notice::new(NoticeLevel::Warning, text)));
            }
        }
        if living.iter().any(|card| *card > prompt) {
            let text = "A command was still running when the turn ended. What changes meanwhile is recorded too.";
            transcript.notice(Notice::new(NoticeLevel::Info, text));
        }
        if !living.is_empty() {
            self.interlude.watch();
        }
    }

    /// Questions, grants and terminals last only as long as the session that they came from.
    pub fn end_session(&mut self, transcript: &mut Transcript) {
        self.gate.end_session();
        self.requests.end_session(transcript);
        if let Some(end_commands) = self.agent_commands.end_session(transcript) {
            self.seat.services.pool.finish(async { drop(tokio::task::spawn_blocking(end_commands).await) });
        }
        self.interlude.close();
    }

    /// Drops all that is under way.
    pub fn abandon(&mut self) {
        self.requests = Requests::new(&self.seat);
        self.reported_edits = ReportedEdits::new(self.seat.folder.clone());
        self.recording.reset();
        self.interlude = Interlude::new(self.seat.clone());
    }

    fn finish_interlude_job(&mut self, job: interlude::Job, transcript: &mut Transcript) {
        if let interlude::Job::Looked { closed: Ok(closed), .. } = &job {
            self.recording.note_size(closed.size);
        }
        self.interlude.finish(job, transcript);
    }

    /// The cards of the commands whose processes are known to live.
    fn living_commands(&self) -> Vec<EntryId> {
        self.running_terminals().into_iter().chain(self.agent_commands.outliving()).collect()
    }

    fn requests_and_scene<'a>(&'a mut self, moment: Moment<'a>) -> (&'a mut Requests, Scene<'a>) {
        let Moment { transcript, agent, prompt, takes_no_more } = moment;
        let Self { requests, gate, recording, aftermath, .. } = self;
        (requests, Scene { transcript, agent, prompt, takes_no_more, gate, recording, aftermath })
    }
}
