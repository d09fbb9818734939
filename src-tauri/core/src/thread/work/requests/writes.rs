//! The agent has Tiller write a file. The write is planned against the disk, and made only if the disk is still so.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file_cards::{CHANGED_MEANWHILE, add_file_card, doer_for, file_decision};
use crate::Result;
use crate::acp::{Asker, Reply, Response, WriteRequest};
use crate::agents::Writer;
use crate::approval::{Action, Ask, Doer, Permit, Request, Ruling};
use crate::changes::{Base, FileError, Staging, Write, normalise};
use crate::client::write_file;
use crate::model::{Decision, EntryId, FileChange, FolderAccess, Subject, Target, ToolKind, ToolStatus};
use crate::os::{Unfollowable, resolve};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::{Call, Described, Diffs, Transcript};
use crate::thread::work::gate::Gate;
use crate::thread::work::scene::{Aftermath, Scene};

const MERGED: &str = "The file changed after the agent read it. This keeps both changes.";

pub(super) struct Writes {
    project: PathBuf,
    staging: Staging,
    /// What the agent takes each file to hold, by real path.
    seen: HashMap<PathBuf, Base>,
    expected: Vec<Expected>,
    jobs: Jobs<Job>,
}

/// An edit that the agent has been permitted in this turn, and may now have Tiller write.
pub(super) struct Expected {
    pub real: PathBuf,
    pub before: String,
    pub proposed: String,
    /// What the user put in its place.
    pub altered: Option<String>,
}

pub(crate) struct PlannedWrite {
    project: PathBuf,
    doer: Doer,
    write: Write,
    /// Until it is on the card.
    described: Option<Described>,
    /// What the agent takes the file to hold afterwards.
    content: String,
    is_altered: bool,
    warning: Option<&'static str>,
    card: Option<EntryId>,
}

pub(crate) enum Job {
    Resolved {
        target: Result<Target, Unfollowable>,
        content: String,
        doer: Doer,
        reply: Reply,
    },
    Planned(Box<PlannedWrite>, Reply),
    Written(Box<Written>, Reply),
    /// The file changed before it could be written, and the write has been planned anew.
    Overtaken(Box<PlannedWrite>, Reply),
    Failed {
        target: Target,
        card: Option<EntryId>,
        error: FileError,
        reply: Reply,
    },
}

pub(crate) struct Written {
    planned: PlannedWrite,
    /// Whether the user saw it. `None` if it was noted already, when its permission was granted.
    is_approved: Option<bool>,
    /// A note for the agent, and the change for the card.
    alteration: Option<(String, Described)>,
}

impl Writes {
    pub fn new(project: PathBuf, staging: Staging) -> Self {
        Self { project, staging, seen: HashMap::new(), expected: Vec::new(), jobs: Jobs::default() }
    }

    pub fn has_disk_work(&self) -> bool {
        self.jobs.has_disk_work()
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn note_seen(&mut self, real: PathBuf, base: Base) {
        self.seen.insert(real, base);
    }

    pub fn expect(&mut self, edits: Vec<Expected>) {
        self.expected.extend(edits);
    }

    pub fn take(&mut self, WriteRequest { path, content }: WriteRequest, asker: Asker, reply: Reply) {
        let project = self.project.clone();
        self.jobs.run(move || Job::Resolved {
            target: resolve(&path, &project),
            content,
            doer: doer_for(asker),
            reply,
        });
    }

    /// Returns a write that is ready for the gate.
    pub fn finish(&mut self, job: Job, scene: &mut Scene) -> Option<(Box<PlannedWrite>, Reply)> {
        match job {
            Job::Resolved { target: Err(error), reply, .. } => reply.respond(Response::Failed(error.to_string())),
            Job::Resolved { target: Ok(target), content, doer, reply } => {
                self.plan(target, content, doer, reply, scene)
            }
            Job::Planned(planned, reply) => return self.unless_needless(planned, reply, scene),
            Job::Overtaken(planned, reply) => {
                scene.recording.note_other_editor(planned.path().into());
                return self.unless_needless(planned, reply, scene);
            }
            Job::Written(written, reply) => {
                let Written { planned, is_approved, alteration } = *written;
                if let Some(is_approved) = is_approved {
                    scene.recording.note_edit(planned.write.change(), is_approved);
                }
                if let Some(((note, described), card)) = alteration.zip(planned.card) {
                    scene.aftermath.push(Aftermath::Alteration(note));
                    scene.transcript.show_changes(card, described, Diffs::Proposed);
                }
                self.conclude(&planned, reply, scene.transcript);
            }
            Job::Failed { target, card, error, reply } => {
                let card = card.unwrap_or_else(|| card_for(&target, &self.project, scene.transcript));
                scene.transcript.fail_card(card, error.to_string());
                reply.respond(Response::Failed(error.to_string()));
            }
        }
        None
    }

    /// `altered` is what the user wants written instead.
    pub fn write(&mut self, mut planned: Box<PlannedWrite>, mut permit: Permit, altered: Option<String>, reply: Reply) {
        let staging = self.staging.clone();
        self.jobs.run(move || {
            if let Some(text) = altered {
                planned.write = planned.write.with_text(&text);
                planned.is_altered = true;
                permit = permit.altered(&planned.write.change().after);
            }
            let is_approved = permit.grant().is_none().then(|| permit.is_from_user());
            let error = match write_file(permit, &planned.write, &staging) {
                Ok(()) => {
                    let alteration = planned.is_altered.then(|| planned.describe_alteration());
                    return Job::Written(Box::new(Written { planned: *planned, is_approved, alteration }), reply);
                }
                Err(FileError::Stale) => match planned.write.replan(&planned.project) {
                    Ok(write) => {
                        planned.described = Some(vec![write.change()].into());
                        planned.warning = Some(CHANGED_MEANWHILE);
                        planned.write = write;
                        return Job::Overtaken(planned, reply);
                    }
                    Err(error) => error,
                },
                Err(error) => error,
            };
            Job::Failed { target: planned.write.target, card: planned.card, error, reply }
        });
    }

    /// Removes what a write that a crash cut short left in the project.
    pub fn clear_staging(&self) {
        self.staging.clear();
    }

    pub fn end_turn(&mut self) {
        self.expected.clear();
    }

    pub fn end_session(&mut self) {
        self.expected.clear();
        self.seen.clear();
    }

    fn plan(&mut self, target: Target, content: String, doer: Doer, reply: Reply, scene: &mut Scene) {
        let normal = normalise(&content);
        // Such an agent is writing the file this very moment, and we would only see half of it.
        if scene.agent.writer() == Some(Writer::AgentOverwriting) && use_grant(&target, &normal, scene) {
            return reply.respond(Response::Done);
        }
        let for_this_file = || self.expected.iter().filter(|expected| expected.real == target.real);
        let altered = for_this_file().rfind(|expected| expected.proposed == normal && expected.altered.is_some());
        let base = match altered {
            Some(expected) => Some(Base::Text(expected.before.clone())),
            None => (self.seen.get(&target.real).cloned())
                .or_else(|| for_this_file().next_back().map(|expected| Base::Text(expected.before.clone()))),
        };
        let altered = altered.and_then(|expected| expected.altered.clone());
        let cover = scene.recording.cover_for(vec![target.shown.clone()]);
        let project = self.project.clone();
        self.jobs.run(move || {
            cover.take_copies();
            let write = match Write::plan(target.clone(), altered.as_ref().unwrap_or(&content), base.as_ref()) {
                Ok(write) => write,
                Err(error) => return Job::Failed { target, card: None, error, reply },
            };
            let planned = PlannedWrite {
                described: Some(vec![write.change()].into()),
                warning: write.merged.then_some(MERGED),
                is_altered: altered.is_some(),
                content: normal,
                card: None,
                project,
                doer,
                write,
            };
            Job::Planned(Box::new(planned), reply)
        });
    }

    /// A write that changes nothing needs no leave, unless its success would tell of a file that may not be read.
    fn unless_needless(
        &mut self,
        planned: Box<PlannedWrite>,
        reply: Reply,
        scene: &mut Scene,
    ) -> Option<(Box<PlannedWrite>, Reply)> {
        let target = &planned.write.target;
        let reading = Request::of(planned.doer, Action::read(target));
        if !planned.write.changes_nothing() || !matches!(scene.gate.decide(reading, scene.agent), Ruling::Permit(_)) {
            return Some((planned, reply));
        }
        use_grant(target, &planned.content, scene);
        self.conclude(&planned, reply, scene.transcript);
        None
    }

    fn conclude(&mut self, planned: &PlannedWrite, reply: Reply, transcript: &mut Transcript) {
        let real = &planned.write.target.real;
        self.expected.retain(|expected| expected.real != *real || expected.proposed != planned.content);
        self.seen.insert(real.clone(), Base::remember(&planned.content));
        planned.card.into_iter().for_each(|card| transcript.set_status(card, ToolStatus::Completed));
        reply.respond(Response::Done);
    }
}

impl PlannedWrite {
    pub(super) fn path(&self) -> &str {
        &self.write.target.shown
    }

    pub(super) fn request(&self) -> Request {
        Request::of(self.doer, Action::write(&self.write.target, &self.write.change().after))
    }

    /// A card that granted the write shows it already.
    pub(super) fn put_on_card(&mut self, granting: Option<EntryId>, transcript: &mut Transcript) -> EntryId {
        let card = granting.or(self.card).unwrap_or_else(|| card_for(&self.write.target, &self.project, transcript));
        if let Some(described) = self.described.take().filter(|_| granting.is_none()) {
            transcript.show_changes(card, described, Diffs::Proposed);
        }
        *self.card.insert(card)
    }

    pub(super) fn decision(&self, card: EntryId, ask: &Ask) -> (Decision, Option<FileChange>) {
        let change = self.write.change();
        let verb = if change.before.is_none() { "create" } else { "change" };
        let decision = file_decision(card, Subject::Edit, verb, &self.write.target, ask);
        (Decision { warning: self.warning.map(str::to_owned), ..decision }, Some(change))
    }

    pub(super) fn keep_allowing(&self, is_outside: bool, gate: &mut Gate) {
        if is_outside { gate.open_folder_of(&self.write.target, FolderAccess::Write) } else { gate.allow_all_edits() }
    }

    fn describe_alteration(&self) -> (String, Described) {
        let written = self.write.change();
        let excerpt = FileChange { before: Some(self.content.clone()), ..written.clone() }.excerpt();
        let path = &written.path;
        let note = format!(
            "The user altered your change to {path} before it was written. From your text to theirs:\n{excerpt}"
        );
        (note, vec![written].into())
    }
}

/// Uses up the grant for this very write, and tells whether there was one.
fn use_grant(target: &Target, text: &str, scene: &mut Scene) -> bool {
    let request = Request::of(Doer::Tiller, Action::write(target, text));
    let Ruling::Permit(permit) = scene.gate.decide(request, scene.agent) else { return false };
    scene.gate.use_grant(&permit);
    permit.grant().is_some()
}

/// The agent's own open call for this file, so that one edit is one card. Else a card of ours.
fn card_for(target: &Target, project: &Path, transcript: &mut Transcript) -> EntryId {
    let is_free = |call: &&Call| call.diffs() != Diffs::Proposed && !call.awaits_verdict();
    let mut edits = transcript.calls().open().filter(|call| call.tool().tool_kind == ToolKind::Edit).filter(is_free);
    let own = edits.rfind(|call| call.paths(project) == [target.shown.as_str()]).map(Call::card);
    drop(edits);
    own.unwrap_or_else(|| add_file_card(ToolKind::Edit, target, transcript))
}
