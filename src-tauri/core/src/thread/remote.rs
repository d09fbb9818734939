//! A thread's side of an agent that works remotely: where it begins, how far it has told, and the branch with its work.
//!
//! Such a turn goes on without Tiller. It stays open in the store, and is picked up by sending its prompt again.

use serde_json::Value;

use super::shared::Seat;
use super::transcript::Transcript;
use crate::acp::{Incoming, Marks, remote_terms};
use crate::model::{AgentMemory, EntryId, Notice, NoticeLevel, RemoteBranch, RemoteTurn, RemoteWork};
use crate::repo::Outset;
use crate::{Result, new_id};

#[derive(Default)]
pub(super) struct Remote {
    work: Option<RemoteWork>,
    branch: Option<RemoteBranch>,
    /// The open turn was left by an earlier service or caller.
    is_picked_up: bool,
    /// The open turn's prompt has gone to such an agent, or is about to. It says whether it has before.
    is_repeat: Option<bool>,
    has_named_branch: bool,
}

impl Remote {
    pub fn restore(&mut self, memory: &AgentMemory) {
        *self = Self { work: memory.remote_work.clone(), branch: memory.remote_branch.clone(), ..Self::default() };
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        memory.remote_work.clone_from(&self.work);
        memory.remote_branch.clone_from(&self.branch);
    }

    /// Whether the open turn goes on if Tiller lets go of it.
    pub fn goes_on(&self) -> bool {
        self.is_picked_up || self.is_repeat.is_some()
    }

    pub fn pick_up(&mut self) {
        self.is_picked_up = true;
    }

    pub fn end_turn(&mut self, has_failed: bool, transcript: &mut Transcript) {
        let is_left = has_failed && self.is_picked_up && self.is_repeat.is_none();
        if let Some(turn) = self.work.as_mut().and_then(|work| work.turn.as_mut()) {
            turn.is_left = is_left || (turn.is_left && has_failed && self.is_repeat.is_none());
        }
        if is_left {
            let text = "The run goes on remotely. The next window or command that can reach it picks it up.";
            transcript.notice(Notice::new(NoticeLevel::Info, text));
        }
        *self = Self { work: self.work.take(), branch: self.branch.take(), ..Self::default() };
    }

    /// Readies the turn of the message at `prompt`. True if the agent has that already, so that it needs none of it.
    pub async fn prepare(
        &mut self,
        session_id: &str,
        prompt: EntryId,
        seat: &Seat,
        transcript: &mut Transcript,
    ) -> Result<bool> {
        self.work.take_if(|work| work.session_id != session_id);
        let earlier = self.work.as_ref().and_then(|work| work.turn.as_ref()).filter(|turn| turn.prompt == prompt);
        // Retrying a turn whose outcome is unknown must not start it twice.
        if let Some(turn) = earlier.filter(|turn| self.is_picked_up || !turn.is_over) {
            self.is_repeat = Some(true);
            return Ok(turn.is_taken);
        }
        let (mut work, notice) = survey(self.work.clone(), session_id.into(), seat).await?;
        notice.into_iter().for_each(|notice| transcript.notice(notice));
        work.turn = Some(RemoteTurn { id: new_id(), prompt, is_taken: false, is_over: false, is_left: false });
        self.work = Some(work);
        self.is_repeat = Some(false);
        Ok(false)
    }

    /// The `_meta` of the open turn's prompt.
    pub fn terms(&self) -> Option<Value> {
        let work = self.work.as_ref()?;
        Some(remote_terms(work, work.turn.as_ref()?, self.is_repeat?))
    }

    pub fn marks_of(&self, message: &Incoming) -> Option<Marks> {
        let Incoming::Updates(series) = message else { return None };
        self.is_repeat.and_then(|_| Marks::of(series))
    }

    /// No commit may come between this and the update that had the marks.
    pub fn note(&mut self, marks: Marks, transcript: &mut Transcript) {
        let Some(RemoteWork { turn: Some(turn), place, has_begun, start, .. }) = &mut self.work else { return };
        marks.place.into_iter().for_each(|new| *place = new);
        turn.is_taken |= marks.is_taken;
        turn.is_over |= marks.is_over;
        *has_begun |= marks.is_taken;
        let Some(name) = marks.branch else { return };
        let branch = RemoteBranch { name, start: start.clone(), pull_request: marks.pull_request };
        if !std::mem::replace(&mut self.has_named_branch, true) {
            let text = format!("Its work is on the branch {}, which Changes shows.", branch.tracking_name());
            transcript.notice(Notice::new(NoticeLevel::Info, text));
        }
        self.branch = Some(branch);
    }
}

/// Looks at the repository for a new turn, and says what the agent does not see of it.
async fn survey(earlier: Option<RemoteWork>, session_id: String, seat: &Seat) -> Result<(RemoteWork, Option<Notice>)> {
    let begun = earlier.filter(|work| work.has_begun);
    let fixed = begun.as_ref().map(|work| work.start.clone());
    let Outset { start, unpushed, unseen } = Outset::of(&seat.services.agents, &seat.folder, fixed).await?;
    if let Some(work) = begun {
        let warning = unseen.as_ref().filter(|_| unseen != work.warned).map(|unseen| {
            Notice::new(NoticeLevel::Warning, format!("The agent works on its own clone, and does not see {unseen}."))
        });
        return Ok((RemoteWork { warned: unseen, ..work }, warning));
    }
    let level = if unpushed.is_some() || unseen.is_some() { NoticeLevel::Warning } else { NoticeLevel::Info };
    let since = unpushed.map(|own| format!(", since {own} is not pushed")).unwrap_or_default();
    let blind = unseen.as_ref().map(|unseen| format!(" It does not see {unseen}.")).unwrap_or_default();
    let notice = Notice::new(level, format!("The agent starts from {} at {}{since}.{blind}", start.branch, start.url));
    let work = RemoteWork { session_id, start, has_begun: false, place: Value::Null, turn: None, warned: unseen };
    Ok((work, Some(notice)))
}
