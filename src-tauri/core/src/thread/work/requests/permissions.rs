//! The agent asks for leave to do something itself. The question has its own options, with the true diff or the whole
//! command.

use std::path::PathBuf;

use super::asked::Asked;
use super::file_cards::CHANGED_MEANWHILE;
use super::writes::Expected;
use crate::Result;
use crate::acp::{Asker, PermissionRequest, Reply, Response};
use crate::agents::Writer;
use crate::approval::{Action, Doer, Permit, Place, Request};
use crate::changes::{Proposal, claimed, propose};
use crate::model::{Decision, DecisionOption, EntryId, FileChange, OptionKind, Subject, ToolKind};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::{Described, Diffs};
use crate::thread::work::scene::Scene;

const UNPLACED: &str = "This could not be placed in the file as it is now, so it is shown as the agent sent it.";
const PARTIAL: &str = "The agent did not send the whole command, so it may do more than is shown.";

pub(super) struct Permissions {
    project: PathBuf,
    jobs: Jobs<Job>,
}

pub(crate) struct Permission {
    card: EntryId,
    options: Vec<DecisionOption>,
    asked: Asked,
    proposals: Vec<Proposal>,
    actions: Vec<Action>,
    has_changed: bool,
}

/// A permission that has its permit, and that the agent has not yet been told of.
pub(crate) struct Allowed {
    permission: Box<Permission>,
    permit: Permit,
    option: Option<DecisionOption>,
    altered: Option<String>,
}

pub(crate) struct Job {
    examined: Examined,
    /// `None` if the card's diffs still hold.
    described: Option<Described>,
}

pub(crate) enum Examined {
    Undecided(Box<Permission>, Reply),
    Unchanged(Allowed, Reply),
}

impl Permissions {
    pub fn new(project: PathBuf) -> Self {
        Self { project, jobs: Jobs::default() }
    }

    pub fn has_disk_work(&self) -> bool {
        self.jobs.has_disk_work()
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn take(&mut self, request: PermissionRequest, asker: Asker, reply: Reply, scene: &mut Scene) {
        let card = scene.transcript.mention_in_question(&request.call, scene.prompt);
        let Some(call) = scene.transcript.calls().get(card) else { return reply.respond(Response::Permission(None)) };
        let mut permission = Box::new(Permission {
            asked: Asked::of(call, asker, &self.project),
            options: request.options,
            proposals: Vec::new(),
            actions: Vec::new(),
            has_changed: false,
            card,
        });
        scene.recording.note_call();
        let cover = scene.recording.cover_for_card(card, scene.transcript);
        let overwrites = overwrites(scene);
        self.jobs.run(move || {
            cover.take_copies();
            let described = permission.examine(overwrites);
            Job { examined: Examined::Undecided(permission, reply), described }
        });
    }

    /// The files may have changed while the question waited. If no look is needed, `allowed` is handed back.
    pub fn look_again(&mut self, mut allowed: Allowed, reply: Reply, scene: &Scene) -> Option<(Allowed, Reply)> {
        let asked = &allowed.permission.asked;
        // What has happened to an altered file since is merged when the write arrives.
        if allowed.altered.is_some() || !asked.is_on_this_disk || (asked.paths.is_empty() && asked.command.is_none()) {
            return Some((allowed, reply));
        }
        let cover = scene.recording.cover_for_card(allowed.permission.card, scene.transcript);
        let overwrites = overwrites(scene);
        self.jobs.run(move || {
            cover.take_copies();
            let described = allowed.permission.examine(overwrites);
            allowed.permission.has_changed = described.is_some();
            let examined = match described {
                Some(_) => Examined::Undecided(allowed.permission, reply),
                None => Examined::Unchanged(allowed, reply),
            };
            Job { examined, described }
        });
        None
    }

    pub fn finish(&mut self, Job { examined, described }: Job, scene: &mut Scene) -> Examined {
        let (permission, reply) = match examined {
            Examined::Unchanged(allowed, reply) if scene.takes_no_more => (allowed.permission, reply),
            Examined::Unchanged(..) => return examined,
            Examined::Undecided(permission, reply) => (permission, reply),
        };
        if let Some(described) = described {
            for change in described.changes().iter().filter(|_| permission.has_changed) {
                scene.recording.note_other_editor(change.path.clone());
            }
            let is_placed = described.changes().iter().all(|change| change.placed);
            scene.transcript.show_changes(
                permission.card,
                described,
                if is_placed { Diffs::Proposed } else { Diffs::Claimed },
            );
        }
        Examined::Undecided(permission, reply)
    }
}

impl Permission {
    pub(super) fn card(&self) -> EntryId {
        self.card
    }

    pub(super) fn options(&self) -> &[DecisionOption] {
        &self.options
    }

    pub(super) fn request(&self) -> Request {
        Request { doer: Doer::Agent, actions: self.actions.clone() }
    }

    pub(super) fn decision(&self, scene: &Scene) -> (Decision, Option<FileChange>) {
        let call = scene.transcript.calls().get(self.card);
        let files = call.and_then(|call| call.named_files(&self.asked.project)).unwrap_or_else(|| "a file".into());
        let subject = self.asked.subject();
        let title = match (subject, self.asked.kind) {
            (Subject::Command, _) if self.asked.edits.is_empty() => "Wants to run a command".into(),
            (Subject::Command, _) => format!("Wants to run a command and change {files}"),
            (Subject::Read, _) => format!("Wants to read {files}"),
            (Subject::Edit, ToolKind::Delete) => format!("Wants to delete {files}"),
            (Subject::Edit, ToolKind::Move) => format!("Wants to move {files}"),
            (Subject::Edit, _) if call.is_some_and(|call| call.tool().creates_files()) => {
                format!("Wants to create {files}")
            }
            (Subject::Edit, _) => format!("Wants to change {files}"),
            (Subject::Form | Subject::Other, _) => {
                format!("Asks permission: {}", call.map_or("", |call| &call.tool().label))
            }
        };
        let only_change = if let [only] = &self.proposals[..] { Some(&only.change) } else { None };
        let alterable = only_change.filter(|change| change.placed && scene.agent.writer() == Some(Writer::Client));
        let decision = Decision::new(self.card, subject, title, self.options.clone());
        (Decision { warning: self.warning(), ..decision }, alterable.cloned())
    }

    pub(super) fn allow_once(self: Box<Self>, permit: Permit) -> Allowed {
        let option = self.options.iter().find(|option| option.kind == OptionKind::AllowOnce).cloned();
        self.allow(permit, option, None)
    }

    pub(super) fn allow(
        self: Box<Self>,
        permit: Permit,
        option: Option<DecisionOption>,
        altered: Option<String>,
    ) -> Allowed {
        Allowed { permission: self, permit, option, altered }
    }

    fn warning(&self) -> Option<String> {
        let run = self.actions.iter().find_map(|action| if let Action::Run(run) = action { Some(run) } else { None });
        let folder = run.and_then(|run| run.folder.target()).filter(|folder| folder.real != self.asked.project);
        let warnings = [
            self.has_changed.then(|| CHANGED_MEANWHILE.to_owned()),
            self.proposals.iter().any(|proposal| !proposal.change.placed).then(|| UNPLACED.to_owned()),
            run.is_some_and(|run| run.is_partial).then(|| PARTIAL.to_owned()),
            folder.map(|folder| format!("It runs in {}.", folder.real.display())),
        ];
        Some(warnings.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    /// Works out against the disk what the call would do, and returns its diffs if they are new. This blocks.
    fn examine(&mut self, overwrites: bool) -> Option<Described> {
        let Asked { edits, project, .. } = &self.asked;
        if !self.asked.is_on_this_disk {
            self.actions = self.asked.actions_elsewhere();
            return (!edits.is_empty()).then(|| claimed(edits, project).into());
        }
        let proposals = propose(edits, project, &self.proposals, overwrites);
        let changes =
            (proposals != self.proposals).then(|| proposals.iter().map(|it| it.change.clone()).collect::<Vec<_>>());
        self.actions = self.asked.actions(&proposals);
        self.proposals = proposals;
        changes.map(Described::from)
    }
}

impl Allowed {
    /// Tells the agent, and returns the edits that it may now have Tiller write.
    pub(super) fn grant(self, reply: Reply, scene: &mut Scene) -> Vec<Expected> {
        let Self { permission, mut permit, option, altered } = self;
        let is_always = option.as_ref().is_some_and(|option| option.kind == OptionKind::AllowAlways);
        if is_always
            && permission.asked.subject() == Subject::Edit
            && permission.actions.iter().all(|action| is_in_project(action, scene))
            && scene.agent.profile().is_none_or(|profile| profile.always_covers_all_edits)
        {
            scene.gate.let_agent_make_all_edits();
        }
        let mut expected = Vec::new();
        for Proposal { target, change, .. } in permission.proposals.into_iter().filter(|it| it.change.placed) {
            let after = altered.as_ref().unwrap_or(&change.after).clone();
            scene.recording.note_edit(FileChange { after, ..change.clone() }, permit.is_from_user());
            let before = change.before.unwrap_or_default();
            expected.extend(target.map(|it| Expected {
                real: it.real,
                before,
                proposed: change.after,
                altered: altered.clone(),
            }));
        }
        if let Some(text) = &altered {
            permit = permit.altered(text);
        }
        scene.gate.hand_to_agent(permit, permission.card, is_always);
        reply.respond(Response::Permission(option.map(|option| option.id)));
        expected
    }
}

/// An agent that the catalogue does not know is taken to replace the whole file, whatever has happened to it.
fn overwrites(scene: &Scene) -> bool {
    scene.agent.writer().is_none_or(|writer| writer == Writer::AgentOverwriting)
}

fn is_in_project(action: &Action, scene: &Scene) -> bool {
    match action {
        Action::Write { place: Place::Here(target), .. } => scene.gate.is_in_folders(target),
        Action::Write { place, .. } => *place == Place::Unnamed,
        Action::Read(_) | Action::Run(_) | Action::UseTool(_) | Action::Inform => false,
    }
}
