//! What the agent does in the project: its requests, the gate that they pass, and the record of what changed.

mod gate;
mod moment;
mod pruning;
mod recording;
mod reported_edits;
mod requests;
mod scene;
mod unasked;

use self::gate::Gate;
pub(super) use self::gate::Standing;
pub(super) use self::moment::Moment;
use self::recording::Recording;
use self::reported_edits::ReportedEdits;
use self::requests::Requests;
pub(super) use self::scene::Aftermath;
use self::scene::Scene;
use self::unasked::UnaskedEdits;
use super::contact::{Agent, Contact};
use super::shared::Seat;
use super::transcript::Transcript;
use crate::Result;
use crate::acp::Request;
use crate::model::{AgentMemory, Answer, Approve, Decision, EditApproval, EntryId, Notice, NoticeLevel};

pub(super) struct Work {
    seat: Seat,
    gate: Gate,
    requests: Requests,
    recording: Recording,
    reported_edits: ReportedEdits,
    unasked: UnaskedEdits,
    aftermath: Vec<Aftermath>,
}

pub(crate) enum WorkInstruction {
    Answer { decision_id: String, answer: Answer },
    SkipCheckpoint,
    TypeInTerminal { card: EntryId, text: String },
    KillTerminal(EntryId),
}

pub(super) enum Job {
    Request(requests::Job),
    Recording(recording::Job),
    ReportedEdit(reported_edits::Job),
}

impl Work {
    pub fn new(seat: Seat) -> Self {
        Self {
            gate: Gate::default(),
            requests: Requests::new(&seat),
            recording: Recording::new(seat.clone()),
            reported_edits: ReportedEdits::new(seat.folder.clone()),
            unasked: UnaskedEdits::default(),
            aftermath: Vec::new(),
            seat,
        }
    }

    pub fn restore(&mut self, memory: &AgentMemory) {
        self.gate.restore(memory);
        self.recording.restore(memory);
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        self.gate.store(memory);
        self.recording.store(memory);
    }

    pub fn decisions(&self) -> Vec<Decision> {
        self.requests.decisions()
    }

    /// The file as an alterable edit would leave it, with all its hunks or only these.
    pub fn decision_text(&self, id: &str, hunks: Option<&[usize]>) -> Result<String> {
        self.requests.decision_text(id, hunks)
    }

    /// The cards of the commands that still run.
    pub fn running_commands(&self) -> Vec<EntryId> {
        self.requests.running_commands()
    }

    pub fn checkpointed_files(&self) -> Option<u64> {
        self.recording.files_seen()
    }

    pub fn is_at_rest(&self) -> bool {
        !self.requests.has_questions() && self.running_commands().is_empty()
    }

    /// What the composer says of edits, and why it cannot say more.
    pub fn edit_approval(&self, agent: &Agent) -> (EditApproval, Option<String>) {
        match (self.gate.edit_approval(agent), self.unasked.note(agent)) {
            (EditApproval::Asks, note @ Some(_)) => (EditApproval::Unknown, note),
            (approval, _) => (approval, None),
        }
    }

    pub fn take_aftermath(&mut self) -> Vec<Aftermath> {
        std::mem::take(&mut self.aftermath)
    }

    pub async fn next(&mut self) -> Result<Job> {
        tokio::select! {
            job = self.requests.next() => job.map(Job::Request),
            job = self.recording.next() => job.map(Job::Recording),
            job = self.reported_edits.next() => job.map(Job::ReportedEdit),
        }
    }

    pub fn finish(&mut self, job: Job, moment: Moment) {
        match job {
            Job::Request(job) => {
                let (requests, mut scene) = self.requests_and_scene(moment);
                requests.finish(job, &mut scene);
            }
            Job::Recording(job) => self.recording.finish(job, moment.transcript),
            Job::ReportedEdit(job) => job.show(moment.transcript),
        }
    }

    pub fn obey(&mut self, instruction: WorkInstruction, moment: Moment) -> Result<()> {
        match instruction {
            WorkInstruction::Answer { decision_id, answer } => {
                let (requests, mut scene) = self.requests_and_scene(moment);
                requests.answer(&decision_id, answer, &mut scene)?;
            }
            WorkInstruction::SkipCheckpoint => self.recording.skip(),
            WorkInstruction::TypeInTerminal { card, text } => self.requests.terminal_on(card)?.type_in(text)?,
            WorkInstruction::KillTerminal(card) => self.requests.terminal_on(card)?.kill(),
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
    }

    /// A mode that the user sets says anew whether edits wait.
    pub fn follow_mode(&mut self) {
        self.gate.stop_allowing_all_edits();
    }

    /// What was allowed, was allowed to the earlier agent.
    pub fn forget_agent(&mut self) {
        self.gate.forget_agent();
        self.recording.forget_agent();
    }

    /// True once the prompt need not wait any more.
    pub fn record_opening(&mut self, contact: &Contact) -> bool {
        let launch = contact.connection().map(|connection| &connection.launch);
        self.recording.open(launch, contact.agent().model().unwrap_or_default())
    }

    pub fn begin_turn(&mut self, agent: &Agent) {
        self.recording.begin_turn();
        self.unasked.begin_turn(self.gate.expects_questions(agent));
    }

    /// Stop means the turn's commands too. One from an earlier turn, a server say, is left running.
    pub fn interrupt(&mut self, Moment { transcript, prompt, .. }: Moment) {
        prompt.into_iter().for_each(|prompt| self.requests.kill_commands_after(prompt));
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
        moment.transcript.stop_open_calls();
    }

    /// True once the turn may close.
    pub fn record_closing(&mut self, moment: &Moment) -> bool {
        self.recording.close(moment, &self.requests.running_commands())
    }

    pub async fn record_closing_now(&mut self, moment: Moment<'_>) {
        self.requests.clear_staging();
        while !self.record_closing(&moment) {
            match self.recording.next().await {
                Ok(job) => self.recording.finish(job, moment.transcript),
                Err(error) => return moment.transcript.notice(Notice::new(NoticeLevel::Error, error.to_string())),
            }
        }
    }

    /// Ends the turn with what it changed.
    pub async fn end_turn(&mut self, prompt: EntryId, agent: &Agent, transcript: &mut Transcript) {
        self.gate.end_turn();
        self.requests.end_turn();
        let Some(recorded) = self.recording.end_turn() else { return };
        if let Some(step) = recorded.step {
            self.unasked.check(&step, prompt, agent, &self.seat, transcript).await;
            if !step.is_empty() {
                transcript.add_changes(step);
            }
        }
        if !self.running_commands().is_empty() {
            let text = "A command is still running. What it changes between turns is not recorded.";
            transcript.notice(Notice::new(NoticeLevel::Info, text));
        }
    }

    /// Questions, grants and terminals last only as long as the session that they came from.
    pub fn end_session(&mut self, transcript: &mut Transcript) {
        self.gate.end_session();
        self.requests.end_session(transcript);
    }

    /// Drops all that is under way.
    pub fn abandon(&mut self) {
        self.requests = Requests::new(&self.seat);
        self.reported_edits = ReportedEdits::new(self.seat.folder.clone());
        self.recording.reset();
    }

    fn requests_and_scene<'a>(&'a mut self, moment: Moment<'a>) -> (&'a mut Requests, Scene<'a>) {
        let Moment { transcript, agent, prompt, takes_no_more } = moment;
        let Self { requests, gate, recording, aftermath, .. } = self;
        (requests, Scene { transcript, agent, prompt, takes_no_more, gate, recording, aftermath })
    }
}
