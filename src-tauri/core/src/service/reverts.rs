//! Reverting, rewinding and undoing either. All are one thing: taking back the changes in a scope.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Item, Outcome, Status};
use ts_rs::TS;

use super::changes::{Changes, Pick, by_folder, picked};
use crate::changes::{ChangedFile, FileRevert, Review, Scope, carry_out_revert, preview_revert, restore_step};
use crate::model::{FileDiff, Step, plural};
use crate::thread::Threads;
use crate::{Error, Result};

/// The agent is told the name of this many files, and the lines of this many.
const NAMED_IN_NOTE: usize = 100;
const QUOTED_IN_NOTE: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct RevertOutcome {
    pub path: String,
    pub status: RevertStatus,
    /// Why it is left as it is.
    pub why: Option<String>,
    /// In a conflict, what overwriting would do to the file.
    pub conflict: Option<FileDiff>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RevertStatus {
    Reverted,
    /// It was edited since, and keeps those edits.
    Merged,
    AlreadyThere,
    Conflict,
    Left,
}

/// What `tiller undo` did.
#[derive(Default, Serialize, Deserialize, TS)]
pub struct Undone {
    pub outcomes: Vec<RevertOutcome>,
    /// What else the user should know of the turn.
    pub remarks: Vec<String>,
}

#[derive(Clone)]
pub struct Reverts {
    threads: Threads,
    changes: Changes,
}

impl Reverts {
    pub(super) fn new(threads: Threads, changes: Changes) -> Self {
        Self { threads, changes }
    }

    pub(crate) async fn changes_preview(
        &self,
        thread_id: String,
        scope: Scope,
        files: Vec<Pick>,
    ) -> Result<Vec<RevertOutcome>> {
        let preview = |reviews: &[Review]| {
            let order: Vec<_> = files.iter().map(|pick| pick.id.clone()).collect();
            let mut outcomes = HashMap::new();
            for (review, picks) in by_folder(reviews, files)? {
                let ids: Vec<_> = picks.iter().map(|pick| pick.id.clone()).collect();
                outcomes.extend(ids.into_iter().zip(told(review, preview_revert(review, &items(review, picks)?)?)));
            }
            Ok(order.iter().filter_map(|id| outcomes.remove(id)).collect())
        };
        self.changes.reviews(&thread_id, scope, preview).await
    }

    pub(crate) async fn changes_revert(
        &self,
        thread_id: String,
        scope: Scope,
        files: Vec<Pick>,
    ) -> Result<Vec<RevertOutcome>> {
        self.revert(thread_id, scope, files, items).await
    }

    /// One outcome for each of the `groups` that the picks make, folder by folder.
    async fn revert(
        &self,
        thread_id: String,
        scope: Scope,
        picks: Vec<Pick>,
        groups: Grouping,
    ) -> Result<Vec<RevertOutcome>> {
        if scope.is_of_git() {
            return Err(Error::Usage(
                "Only a thread's own changes can be reverted. Choose a turn or the whole thread.".into(),
            ));
        }
        self.threads.check_may_revert(&thread_id).await?;
        let restore = move |reviews: &[Review]| {
            // No folder is touched before all picks are known to be current.
            let mut plans = Vec::new();
            for (review, picks) in by_folder(reviews, picks)? {
                let hunks = picks.iter().map(|pick| pick.hunks.as_ref().map(Vec::len)).sum();
                plans.push((review, hunks, groups(review, picks)?));
            }
            Ok(plans.into_iter().map(|(review, hunks, groups)| Reverted::make(review, scope, hunks, groups)).collect())
        };
        let results: Vec<_> = self.changes.reviews(&thread_id, scope, restore).await?;
        let (mut all, mut failure) = (Vec::new(), None);
        // A failure in one folder must not cost another's restore its entry.
        for result in results {
            match result {
                Ok(Reverted { outcomes, text, note, step }) => {
                    all.extend(outcomes);
                    if let Some(text) = text {
                        self.threads.add_restore(&thread_id, text, step, note).await?;
                        self.changes.recount(&thread_id).await;
                    }
                }
                Err(error) => failure = Some(error),
            }
        }
        failure.map_or(Ok(all), Err)
    }

    /// Reverts what the last turn changed, except where that may not be the agent's work.
    pub async fn changes_undo(&self, thread_id: String) -> Result<Undone> {
        let thread_id = thread_id.as_str();
        self.threads.snapshot(thread_id).await?;
        let scope = Scope::LastTurn;
        let mut picks = Vec::new();
        let mut left = Vec::new();
        let files = self.changes.changes_list(thread_id.into(), scope).await?;
        if files.is_empty()
            && let Some(why) = self.changes.why_last_turn_is_unrecorded(thread_id).await?
        {
            return Err(Error::Failed(format!("The last turn cannot be undone, because it was not recorded. {why}")));
        }
        let mut later = self.changes.since_last_prompt(thread_id).await?;
        let own: HashSet<_> = files.iter().map(|file| &file.path).collect();
        later.retain(|file| file.doubt.is_some() && !file.is_reverted() && !own.contains(&file.path));
        let after_the_turn = |file: ChangedFile| {
            format!("{} changed after the turn, while a command ran on. It stays; revert it in the window.", file.path)
        };
        let mut remarks: Vec<_> = later.into_iter().map(after_the_turn).collect();
        for file in files {
            match file.doubt {
                Some(why) => {
                    let paths = file.old_path.into_iter().chain([file.path]);
                    left.extend(paths.map(|path| RevertOutcome::left(path, why.clone())));
                }
                None if file.is_reverted() => {}
                None => picks.push(Pick { id: file.id, path: file.path, hunks: None, overwrite: None }),
            }
        }
        let remarked = |reviews: &[Review]| {
            Ok(reviews.iter().map(|it| (it.naming.clone(), it.remarks.clone())).collect::<Vec<_>>())
        };
        for (naming, in_folder) in self.changes.reviews(thread_id, scope, remarked).await? {
            for remark in in_folder {
                match remark.beyond_undo {
                    Some(path) => left.push(RevertOutcome::left(naming.path(path), remark.text)),
                    None => remarks.push(remark.text),
                }
            }
        }
        // Nobody is there to settle a conflict, so a renamed file comes back even where its new path must be left.
        let singly = |review: &Review, picks| {
            let mut items = items(review, picks)?.concat();
            items.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(items.into_iter().map(|item| vec![item]).collect())
        };
        Ok(Undone { outcomes: [self.revert(thread_id.into(), scope, picks, singly).await?, left].concat(), remarks })
    }
}

/// Makes groups of items, each of which is reverted whole or not at all.
type Grouping = fn(&Review, Vec<Pick>) -> Result<Vec<Vec<Item>>>;

struct Reverted {
    outcomes: Vec<RevertOutcome>,
    /// For the transcript. `None` if no file was changed.
    text: Option<String>,
    note: Option<String>,
    step: Step,
}

impl Reverted {
    /// `hunks` is how many the groups hold, unless one is a whole file.
    fn make(review: &Review, scope: Scope, hunks: Option<usize>, groups: Vec<Vec<Item>>) -> Result<Self> {
        let (files, restored) = carry_out_revert(review, groups)?;
        let added_folder = review.naming.added_folder().map(str::to_owned);
        let place = added_folder.as_ref().map(|folder| format!(" in {folder}")).unwrap_or_default();
        let step = restore_step(&review.checkpoints, &restored, review.of.clone());
        let step = Step { folder: review.folder.clone(), added_folder, ..step };
        // A renamed file is two of the step's, and one of the user's.
        let written = files.iter().filter(|file| file.held.is_none() && file.outcome.writes());
        let named = step.named_files().map(|named| match &written.collect::<Vec<_>>()[..] {
            [] => named,
            [only] => only.outcome.path.to_string(),
            several => plural(several.len(), "file"),
        });
        let text = named.map(|files| files + &place).map(|files| match (hunks, scope) {
            _ if review.folder.is_some() => format!("You undid an earlier change to {files} in the project."),
            _ if review.is_of_restore => format!("You undid an earlier restore of {files}."),
            (Some(hunks), _) => format!("You reverted {} in {files}.", plural(hunks, "hunk")),
            (None, Scope::Since { entry_id: 1.. }) => format!("You rewound {files} to before an earlier message."),
            (None, _) => format!("You reverted {files}."),
        });
        // The files of the agent's own folder are as they were.
        let note = review.folder.is_none().then(|| note_for_agent(review, &step));
        Ok(Self { outcomes: told(review, files), text, note, step })
    }
}

impl RevertOutcome {
    pub fn was_already_there(&self) -> bool {
        self.status == RevertStatus::AlreadyThere
    }

    fn left(path: String, why: String) -> Self {
        Self { path, status: RevertStatus::Left, why: Some(why), conflict: None }
    }
}

/// A group for each pick.
fn items(review: &Review, picks: Vec<Pick>) -> Result<Vec<Vec<Item>>> {
    let groups = picked(review, picks)?.into_iter().map(|(pick, file)| {
        let items = review.reverting(&file, pick.hunks.as_deref())?.into_iter();
        Ok(items.map(|item| Item { overwrite: pick.overwrite == Some(true), ..item }).collect())
    });
    groups.collect()
}

fn told(review: &Review, files: Vec<FileRevert>) -> Vec<RevertOutcome> {
    let outcomes = files.into_iter().map(|FileRevert { outcome: Outcome { path, status, current, wanted }, held }| {
        let (status, why) = match status {
            _ if held.is_some() => (RevertStatus::Conflict, held),
            Status::Clean | Status::Overwritten => (RevertStatus::Reverted, None),
            Status::Merged => (RevertStatus::Merged, None),
            Status::AlreadyThere => (RevertStatus::AlreadyThere, None),
            Status::Conflict => {
                (RevertStatus::Conflict, Some("It was edited since, in a way that cannot be merged.".into()))
            }
            Status::NotRestorable(why) => (RevertStatus::Left, Some(why)),
        };
        let path = review.naming.path(path);
        let conflict = (status == RevertStatus::Conflict).then(|| review.between(path.clone(), current, wanted));
        RevertOutcome { path, conflict: conflict.flatten().map(|change| change.diff()), status, why }
    });
    outcomes.collect()
}

fn note_for_agent(review: &Review, step: &Step) -> String {
    let deed = if review.is_of_restore { "undid an earlier revert" } else { "reverted changes on disk" };
    let mut note = format!("The user {deed}. This is what that did:");
    for (index, change) in step.files.iter().map(|file| &file.change).take(NAMED_IN_NOTE).enumerate() {
        note += &format!("\n- {} ", review.naming.path(&change.path));
        let quoted = || review.between(String::new(), change.before, change.after).map(|texts| texts.excerpt());
        note += &match (change.before, change.after) {
            (_, None) => "is deleted.".into(),
            (None, _) => "is back.".into(),
            _ => format!("is changed.\n{}", (index < QUOTED_IN_NOTE).then(quoted).flatten().unwrap_or_default())
                .trim_end()
                .to_owned(),
        };
    }
    if step.files.len() > NAMED_IN_NOTE {
        note += &format!("\n- And {} more.", step.files.len() - NAMED_IN_NOTE);
    }
    note
}
