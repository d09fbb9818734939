//! From a tool call for which the agent asks permission to all the actions that it stands for.

use std::path::{Path, PathBuf};

use tiller_rules::Usage;

use crate::acp::Asker;
use crate::approval::{Action, Place, Run};
use crate::changes::{Edit, Proposal};
use crate::client::{named_files, place_of, survey_command};
use crate::model::{Subject, ToolKind};
use crate::thread::transcript::Call;

/// The call as it stood when the agent asked.
pub(super) struct Asked {
    pub project: PathBuf,
    pub kind: ToolKind,
    pub command: Option<String>,
    is_summarised: bool,
    folder: Option<PathBuf>,
    pub edits: Vec<Edit>,
    pub paths: Vec<String>,
    /// Otherwise its paths are another machine's.
    pub is_on_this_disk: bool,
}

impl Asked {
    pub fn of(call: &Call, asker: Asker, project: &Path) -> Self {
        Self {
            project: project.into(),
            kind: call.tool().tool_kind,
            command: call.tool().command.clone(),
            is_summarised: call.is_summarised(),
            folder: call.folder().cloned(),
            edits: call.edits().to_vec(),
            paths: call.paths(project),
            is_on_this_disk: asker.has_local_access,
        }
    }

    pub fn subject(&self) -> Subject {
        match self.kind {
            _ if self.runs_command() => Subject::Command,
            _ if self.changes_files() => Subject::Edit,
            ToolKind::Read => Subject::Read,
            _ => Subject::Other,
        }
    }

    fn runs_command(&self) -> bool {
        self.command.is_some() || self.kind == ToolKind::Execute
    }

    fn changes_files(&self) -> bool {
        !self.edits.is_empty() || matches!(self.kind, ToolKind::Edit | ToolKind::Delete | ToolKind::Move)
    }

    fn run(&self) -> Option<Run> {
        let is_partial = self.is_summarised || self.command.is_none();
        self.runs_command().then(|| Run { is_partial, ..Run::new(self.command.clone().unwrap_or_default()) })
    }

    /// This blocks.
    pub fn actions(&self, proposals: &[Proposal]) -> Vec<Action> {
        let project = &self.project;
        let run = self.run().map(|run| survey_command(run, self.folder.as_ref().unwrap_or(project), project));
        let mut actions: Vec<_> = run.map(|run| Action::Run(Box::new(run))).into_iter().collect();
        actions.extend(proposals.iter().map(|Proposal { target, change, .. }| Action::Write {
            place: target.clone().map_or(Place::Unfollowable, Place::Here),
            text: change.placed.then(|| change.after.as_str().into()),
        }));
        let places = self.paths.iter().map(|path| place_of(path.as_ref(), project));
        let has_no_diff = |place: &Place| !proposals.iter().any(|it| it.target.as_ref() == place.target());
        match self.kind {
            // A command's locations say where it works, and not what it changes.
            ToolKind::Execute => {}
            _ if self.changes_files() => {
                actions.extend(places.filter(has_no_diff).map(|place| Action::Write { place, text: None }));
            }
            ToolKind::Read => actions.extend(places.map(Action::Read)),
            _ if !actions.is_empty() => {}
            ToolKind::Search => actions.push(Action::UseTool(named_files(&self.paths, Usage::Read, project))),
            _ => actions.push(Action::UseTool(named_files(&self.paths, Usage::Unknown, project))),
        }
        if actions.is_empty() { self.actions_elsewhere() } else { actions }
    }

    /// For a call whose paths are unknown, or mean nothing here.
    pub fn actions_elsewhere(&self) -> Vec<Action> {
        let run = self.run().map(|run| Action::Run(Box::new(run)));
        let write = self.changes_files().then_some(Action::Write { place: Place::Unnamed, text: None });
        let other =
            if self.kind == ToolKind::Read { Action::Read(Place::Unnamed) } else { Action::UseTool(Vec::new()) };
        let actions: Vec<_> = run.into_iter().chain(write).collect();
        if actions.is_empty() { vec![other] } else { actions }
    }
}
