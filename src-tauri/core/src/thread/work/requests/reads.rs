//! The agent has Tiller read a file.

use std::path::PathBuf;

use super::file_cards::{add_file_card, doer_for, file_decision};
use crate::Result;
use crate::acp::{Asker, ReadRequest, Reply, Response};
use crate::approval::{Action, Ask, Permit, Request};
use crate::changes::{Base, FileError, line_range};
use crate::client::read_file;
use crate::model::{Decision, EntryId, FolderAccess, Subject, Target, ToolKind, ToolStatus};
use crate::os::{Unfollowable, resolve};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::Transcript;
use crate::thread::work::gate::Gate;
use crate::thread::work::scene::Scene;

pub(super) struct Reads {
    project: PathBuf,
    jobs: Jobs<Job>,
}

pub(crate) struct PlannedRead {
    request: ReadRequest,
    asker: Asker,
    target: Target,
    /// Only a read that is asked about or refused has one.
    card: Option<EntryId>,
}

pub(crate) enum Job {
    Resolved(Result<PlannedRead, Unfollowable>, Reply),
    Read { read: PlannedRead, found: Result<Option<Found>, FileError>, reply: Reply },
    AgentIsGone(PlannedRead),
}

pub(crate) struct Found {
    lines: String,
    whole: Base,
}

pub(super) enum Progress {
    Undecided(PlannedRead, Reply),
    /// The agent now takes the file at this real path to hold this.
    Seen(PathBuf, Base),
}

impl Reads {
    pub fn new(project: PathBuf) -> Self {
        Self { project, jobs: Jobs::default() }
    }

    pub fn has_disk_work(&self) -> bool {
        self.jobs.has_disk_work()
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn take(&mut self, request: ReadRequest, asker: Asker, reply: Reply) {
        let project = self.project.clone();
        self.jobs.run(move || {
            let read =
                resolve(&request.path, &project).map(|target| PlannedRead { request, asker, target, card: None });
            Job::Resolved(read, reply)
        });
    }

    pub fn read(&mut self, read: PlannedRead, permit: Permit, reply: Reply) {
        self.jobs.wait(async move {
            let Some(reply) = reply.in_turn().await else { return Job::AgentIsGone(read) };
            let target = read.target.clone();
            let ReadRequest { line, limit, .. } = read.request;
            let found = tokio::task::spawn_blocking(move || {
                let text = read_file(permit, &target)?;
                Ok(text.map(|text| Found { lines: line_range(&text, line, limit), whole: Base::remember(&text) }))
            });
            let found = found.await.unwrap_or_else(|error| Err(FileError::Refused(error.to_string())));
            Job::Read { read, found, reply }
        });
    }

    pub fn finish(&mut self, job: Job, scene: &mut Scene) -> Option<Progress> {
        let (read, found, reply) = match job {
            Job::Resolved(Ok(read), reply) => return Some(Progress::Undecided(read, reply)),
            Job::Resolved(Err(error), reply) => return refuse(&error.into(), reply),
            Job::AgentIsGone(read) => {
                read.end(ToolStatus::Failed, scene.transcript);
                return None;
            }
            Job::Read { read, found, reply } => (read, found, reply),
        };
        read.end(
            if matches!(found, Ok(Some(_))) { ToolStatus::Completed } else { ToolStatus::Failed },
            scene.transcript,
        );
        let reads_empty = scene.agent.profile().is_some_and(|profile| profile.missing_file_reads_empty);
        let (response, base) = match found {
            Ok(Some(Found { lines, whole })) => (Response::Content(lines), whole),
            Ok(None) if reads_empty => (Response::Content(String::new()), Base::remember("")),
            Ok(None) => (Response::NoSuchFile(read.target.real.clone()), Base::remember("")),
            Err(error) => return refuse(&error, reply),
        };
        reply.respond(response);
        Some(Progress::Seen(read.target.real, base))
    }
}

impl PlannedRead {
    pub(super) fn path(&self) -> &str {
        &self.target.shown
    }

    pub(super) fn request(&self) -> Request {
        Request::of(doer_for(self.asker), Action::read(&self.target))
    }

    pub(super) fn put_on_card(&mut self, transcript: &mut Transcript) -> EntryId {
        *self.card.get_or_insert_with(|| add_file_card(ToolKind::Read, &self.target, transcript))
    }

    pub(super) fn decision(&self, card: EntryId, ask: &Ask) -> Decision {
        file_decision(card, Subject::Read, "read", &self.target, ask)
    }

    pub(super) fn keep_allowing(&self, permit: &Permit, is_always: bool, gate: &mut Gate) {
        self.card.into_iter().for_each(|card| gate.remember_read(permit, card));
        if is_always {
            gate.open_folder_of(&self.target, FolderAccess::Read);
        }
    }

    fn end(&self, status: ToolStatus, transcript: &mut Transcript) {
        self.card.into_iter().for_each(|card| transcript.set_status(card, status));
    }
}

/// Never "not found": an agent would take that as leave to create the file.
fn refuse(error: &FileError, reply: Reply) -> Option<Progress> {
    reply.respond(Response::Failed(error.to_string()));
    None
}
