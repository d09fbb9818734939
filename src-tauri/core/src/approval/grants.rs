//! What has been allowed already. An agent often asks for permission first, and then has Tiller do the thing.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::action::{Action, Place, Run};
use crate::model::{EntryId, FolderAccess, Target};

#[derive(Debug, Default)]
pub(crate) struct Grants {
    grants: Vec<Grant>,
    last_id: u64,
    /// An agent reads a file again before it edits it.
    readable: HashSet<PathBuf>,
    /// Outside the project.
    folders: BTreeMap<PathBuf, FolderAccess>,
    /// The user has added these to the thread, whoever its agent is.
    added: Vec<PathBuf>,
}

#[derive(Debug)]
struct Grant {
    id: u64,
    card: EntryId,
    action: Action,
    /// The user chose "always" for a command, which holds for the session.
    is_lasting: bool,
}

/// Names a grant that covers an action.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Granted {
    id: Option<u64>,
    pub(super) card: Option<EntryId>,
}

impl Grants {
    pub fn new(added_folders: &[String]) -> Self {
        Self { added: added_folders.iter().map(PathBuf::from).collect(), ..Self::default() }
    }

    pub fn is_added(&self, target: &Target) -> bool {
        self.added.iter().any(|folder| target.real.starts_with(folder))
    }

    pub fn forget_agent(&mut self) {
        *self = Self { added: std::mem::take(&mut self.added), ..Self::default() };
    }

    /// `actions` are those of a permit that went to the agent.
    pub fn keep(&mut self, actions: &[Action], card: EntryId, is_lasting: bool) {
        for action in actions {
            if let Action::Read(Place::Here(target)) | Action::Write { place: Place::Here(target), .. } = action {
                self.readable.insert(target.real.clone());
            }
            let is_lasting = match action {
                Action::Write { text: Some(_), .. } => false,
                Action::Run(run) if !run.is_partial => is_lasting,
                _ => continue,
            };
            self.last_id += 1;
            self.grants.push(Grant { id: self.last_id, action: action.clone(), card, is_lasting });
        }
    }

    pub fn use_up(&mut self, granted: Granted) {
        self.grants.retain(|grant| grant.is_lasting || Some(grant.id) != granted.id);
    }

    pub fn folders(&self) -> &BTreeMap<PathBuf, FolderAccess> {
        &self.folders
    }

    pub fn set_folders(&mut self, folders: BTreeMap<PathBuf, FolderAccess>) {
        self.folders = folders;
    }

    pub fn open_folder_of(&mut self, target: &Target, access: FolderAccess) {
        // Folders are stored as JSON, which holds only Unicode.
        if let Some(folder) = target.real.parent().filter(|folder| folder.to_str().is_some()) {
            self.folders.insert(folder.into(), access);
        }
    }

    pub fn end_turn(&mut self) {
        self.grants.retain(|grant| grant.is_lasting);
        self.readable.clear();
    }

    pub fn end_session(&mut self) {
        self.grants.clear();
        self.readable.clear();
    }

    pub(super) fn opens(&self, target: &Target, wanted: FolderAccess) -> bool {
        self.is_added(target)
            || self.folders.iter().any(|(folder, access)| *access >= wanted && target.real.starts_with(folder))
    }

    pub(super) fn covering(&self, action: &Action) -> Option<Granted> {
        if let Action::Read(place) = action {
            return self.readable.contains(&place.target()?.real).then_some(Granted { id: None, card: None });
        }
        let grant = self.grants.iter().rfind(|grant| match (&grant.action, action) {
            (Action::Run(allowed), Action::Run(run)) => is_same_run(allowed, run),
            (allowed, action) => allowed == action,
        })?;
        Some(Granted { id: Some(grant.id), card: (!grant.is_lasting).then_some(grant.card) })
    }
}

/// A line holds its variables, so these must be the same too.
fn is_same_run(allowed: &Run, run: &Run) -> bool {
    let mut spellings = [&run.line].into_iter().chain(&run.script);
    allowed.folder.target().is_some()
        && allowed.folder == run.folder
        && spellings.any(|line| line.trim() == allowed.line.trim())
}
