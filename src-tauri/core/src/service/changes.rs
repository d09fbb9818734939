//! The commands that show a thread's changes, and note what the user has seen and kept.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::repository::{Repository, branch_of, fetch_branch};
use crate::changes::{
    Basis, ChangedFile, Checkpoint, Comparison, NOT_RECORDED, NetFile, Review, Scope, Span, checkpoints_of, listed,
    plain_step, restore_step, size_of_files, size_of_steps,
};
use crate::model::{EntryId, Step, plural};
use crate::repo::remote_changes;
use crate::store::ThreadRow;
use crate::thread::{Command, Instruction, Services, Threads, WorkInstruction};
use crate::{Error, Result};

/// A file of `changes_list`, or some hunks of it.
#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Pick {
    pub id: String,
    pub path: String,
    pub hunks: Option<Vec<usize>>,
    /// In a revert, settles a conflict against what the file holds now. That too can be undone.
    pub overwrite: Option<bool>,
}

/// What `tiller diff` prints.
#[derive(Serialize, Deserialize, TS)]
pub struct ThreadPatch {
    pub text: String,
    /// What the reader should know of single files.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Changes {
    services: Arc<Services>,
    threads: Threads,
    /// By thread, its running turn as it was last listed, so that each file's diff needs no checkpoint of its own.
    listed_so_far: Arc<Mutex<HashMap<String, SoFar>>>,
}

type SoFar = (Checkpoint, Vec<Step>);

impl Changes {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads, listed_so_far: Arc::default() }
    }

    pub(super) fn for_caller(&self, services: Arc<Services>) -> Self {
        Self { services, ..self.clone() }
    }

    pub(crate) async fn changes_list(&self, thread_id: String, scope: Scope) -> Result<Vec<ChangedFile>> {
        self.adopt_recovered_restores(&thread_id).await?;
        self.listed_so_far.lock().remove(&thread_id);
        let files = self.reviews(&thread_id, scope, listed).await?;
        if matches!(scope, Scope::Since { entry_id: 0 }) {
            // Git or an editor may have taken changes back since the thread's summary counted them.
            let size = size_of_files(files.iter());
            let record = self.threads.row(&thread_id).await?.record;
            if record.open_turn.is_none() && record.memory.changed.is_some_and(|counted| counted != size) {
                self.recount(&thread_id).await;
            }
        }
        Ok(files)
    }

    pub(crate) async fn changes_compare(&self, thread_id: String, scope: Scope, file: Pick) -> Result<Comparison> {
        let only = Some(file.path.clone());
        let compare = move |reviews: &[Review]| {
            let (review, picks) = by_folder(reviews, vec![file])?.remove(0);
            let (_, file) = picked(review, picks)?.remove(0);
            Ok(review.compare(&file))
        };
        self.review_narrowly(&thread_id, scope, only, compare).await
    }

    pub(crate) async fn changes_seen(&self, thread_id: String, id: String) -> Result<()> {
        self.services.store.write(move |db| db.review().mark(db.threads().get(&thread_id)?.key, &[id], false)).await
    }

    pub(crate) async fn changes_keep(&self, thread_id: String, scope: Scope, files: Vec<Pick>) -> Result<()> {
        let ids = self.reviews(&thread_id, scope, |reviews| {
            let mut ids = Vec::new();
            for (review, picks) in by_folder(reviews, files)? {
                for (pick, file) in picked(review, picks)? {
                    ids.extend(pick.hunks.map_or(Ok(vec![pick.id]), |hunks| review.keeping(&file, &hunks))?);
                }
            }
            Ok(ids)
        });
        let ids = ids.await?;
        self.services.store.write(move |db| db.review().mark(db.threads().get(&thread_id)?.key, &ids, true)).await
    }

    pub(crate) async fn changes_fetch(&self, thread_id: String) -> Result<()> {
        fetch_branch(&self.services, &self.threads.row(&thread_id).await?).await
    }

    pub async fn changes_patch(&self, thread_id: String) -> Result<ThreadPatch> {
        let thread_id = thread_id.as_str();
        self.threads.snapshot(thread_id).await?;
        self.adopt_recovered_restores(thread_id).await?;
        self.listed_so_far.lock().remove(thread_id);
        let patch = |reviews: &[Review]| {
            let (review, added) = (&reviews[0], listed(&reviews[1..])?);
            let elsewhere = added
                .iter()
                .filter(|file| !file.is_reverted())
                .map(|file| format!("{} changed too. It is in an added folder, and so not in this patch.", file.path));
            let files = review.files(Basis::Recorded, |_| true)?.into_iter().filter(|file| !file.listed.is_reverted());
            let mut changes = Vec::new();
            let mut old_paths = HashMap::new();
            let mut shown = Vec::new();
            let mut gone = Vec::new();
            for file in files {
                let standing = review.checkpoints.standing(&file.change)?;
                if !review.is_elsewhere && standing.is_some_and(|standing| standing.after != file.change.after) {
                    gone.push(format!("{} no longer has all of this change on disk.", file.change.path));
                }
                old_paths.extend(file.departure.map(|departure| (file.change.path.clone(), departure.path)));
                changes.push(file.change);
                shown.push(file.listed);
            }
            let patch = review.checkpoints.patch(&changes, &old_paths)?;
            let doubts = shown.iter().filter_map(|file| {
                Some(format!("{} may not be the agent's work. {}", file.path, file.doubt.as_ref()?))
            });
            let left_out =
                patch.left_out.iter().map(|path| format!("{path} changed in a way that a patch cannot carry."));
            let remarks = review.remarks.iter().map(|remark| remark.text.clone());
            Ok(ThreadPatch {
                notes: remarks.chain(doubts).chain(gone).chain(left_out).chain(elsewhere).collect(),
                text: patch.text,
            })
        };
        let mut own = self.reviews(thread_id, Scope::Since { entry_id: 0 }, patch).await?;
        let row = self.threads.row(thread_id).await?;
        let Some(name) = row.record.memory.remote_branch.as_ref().map(|it| it.tracking_name()) else { return Ok(own) };
        // The two would not apply as one patch.
        if !own.text.is_empty() {
            own.notes.push(format!("The work on the branch {name} is left out."));
            return Ok(own);
        }
        let failure = fetch_branch(&self.services, &row).await.err().map(|error| error.to_string());
        let ThreadPatch { text, notes } = match (self.reviews(thread_id, Scope::Remote, patch).await, &failure) {
            (Err(_), Some(failure)) => return Err(Error::Failed(failure.clone())),
            (remote, _) => remote?,
        };
        let whose = format!("This is the work on the branch {name}.");
        Ok(ThreadPatch { text, notes: own.notes.into_iter().chain(notes).chain(failure).chain([whose]).collect() })
    }

    /// From the latest prompt on, with what has changed since its turn ended.
    pub(super) async fn since_last_prompt(&self, thread_id: &str) -> Result<Vec<ChangedFile>> {
        let key = self.threads.row(thread_id).await?.key;
        let prompt = self.services.store.read(move |db| db.review().last_prompt(key)).await?;
        self.changes_list(thread_id.into(), Scope::Since { entry_id: prompt.unwrap_or(EntryId::MAX) }).await
    }

    /// `None` if it has its checkpoints.
    pub(super) async fn why_last_turn_is_unrecorded(&self, thread_id: &str) -> Result<Option<String>> {
        let key = self.threads.row(thread_id).await?.key;
        let notice = self.services.store.read(move |db| {
            db.review().notice_after(key, db.review().last_prompt(key)?.unwrap_or(EntryId::MAX), NOT_RECORDED)
        });
        Ok(notice.await?.map(|notice| notice.trim_end_matches(NOT_RECORDED).trim_end().into()))
    }

    /// A restore that a crash cut short is finished when its checkpoints are next opened. This makes it an entry.
    async fn adopt_recovered_restores(&self, thread_id: &str) -> Result<()> {
        let ThreadRow { cwd, added_folders, .. } = self.threads.row(thread_id).await?;
        let home = self.services.home.clone();
        let recover = move || {
            let mut steps = Vec::new();
            let added = added_folders.into_iter().filter(|folder| Path::new(folder).is_dir());
            for added_folder in [None].into_iter().chain(added.map(Some)) {
                let checkpoints = checkpoints_of(&home, added_folder.as_ref().unwrap_or(&cwd).as_ref())?;
                for restored in checkpoints.take_recovered()? {
                    let step = restore_step(&checkpoints, &restored, Vec::new());
                    steps.extend((!step.files.is_empty()).then(|| Step { added_folder: added_folder.clone(), ..step }));
                }
            }
            Ok::<_, Error>(steps)
        };
        for step in tokio::task::spawn_blocking(recover).await?? {
            let text =
                format!("Tiller finished restoring {}, which a crash had cut short.", plural(step.files.len(), "file"));
            let note = "The user restored files to an earlier state.".to_owned();
            self.threads.add_restore(thread_id, text, step, Some(note)).await?;
            self.recount(thread_id).await;
        }
        Ok(())
    }

    /// Brings the size on the thread's summary up to date after a restore. Failing to is no failure of the restore.
    pub(super) async fn recount(&self, thread_id: &str) {
        let recount = async {
            let row = self.threads.row(thread_id).await?;
            let home = self.services.home.clone();
            let steps = self.services.store.read(move |db| db.review().steps_in_all_folders(row.key)).await?;
            let size = tokio::task::spawn_blocking(move || size_of_steps(&home, &row.cwd, steps)).await??;
            self.threads.instruct(thread_id, Instruction::Work(WorkInstruction::NoteSize(size))).await
        };
        if let Err(error) = recount.await {
            tracing::warn!(%error, "a thread's changes were not counted");
        }
    }

    /// As `reviews`, in the thread's own folder alone.
    pub(super) async fn review<T: Send + 'static>(
        &self,
        thread_id: &str,
        scope: Scope,
        work: impl FnOnce(&Review) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.reviews(thread_id, scope, |reviews| work(&reviews[0])).await
    }

    /// Runs blocking `work` on the thread's changes as they are stored now, and those of its running turn. Its own
    /// folder's come first.
    pub(super) async fn reviews<T: Send + 'static>(
        &self,
        thread_id: &str,
        scope: Scope,
        work: impl FnOnce(&[Review]) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.review_narrowly(thread_id, scope, None, work).await
    }

    /// The review may lack all files but the `only` one.
    async fn review_narrowly<T: Send + 'static>(
        &self,
        thread_id: &str,
        scope: Scope,
        only: Option<String>,
        work: impl FnOnce(&[Review]) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if scope.is_of_git() {
            return self.review_against_git(thread_id, scope, only, work).await;
        }
        let so_far = self.so_far(thread_id).await?;
        let row = self.threads.row(thread_id).await?;
        let home = self.services.home.clone();
        let read = self.services.store.read(move |db| {
            let span = match scope {
                Scope::Entry { entry_id } => Span::Entry(entry_id),
                Scope::Since { entry_id } => Span::Since(entry_id),
                Scope::Uncommitted | Scope::Branch | Scope::Remote => Span::Since(0),
                Scope::LastTurn => Span::Entry(db.review().last_prompt(row.key)?.unwrap_or(EntryId::MAX)),
            };
            Ok((span, db.review().steps_in_all_folders(row.key)?, db.review().marks(row.key)?))
        });
        let (span, mut steps, marks) = read.await?;
        // If the turn has ended meanwhile, its own step is there.
        if let Some((entry, running)) = so_far.filter(|(entry, _)| steps.last().is_none_or(|(last, _)| last < entry)) {
            for mut step in running {
                // Work that the agent took up by itself began at no prompt, and belongs to the latest.
                if let (Scope::LastTurn, Span::Entry(prompt)) = (scope, span) {
                    step.of.push(prompt);
                }
                steps.push((entry, step));
            }
        }
        tokio::task::spawn_blocking(move || work(&Review::of_all_folders(&home, &row.cwd, steps, &marks, span)?))
            .await?
    }

    async fn review_against_git<T: Send + 'static>(
        &self,
        thread_id: &str,
        scope: Scope,
        only: Option<String>,
        work: impl FnOnce(&[Review]) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let row = self.threads.row(thread_id).await?;
        let repository = Repository::of(&self.services, &row).await?;
        let marks = self.services.store.read(move |db| db.review().marks(row.key)).await?;
        let home = self.services.home.clone();
        let review = move || {
            let checkpoints = checkpoints_of(&home, row.cwd.as_ref())?;
            let only = only.as_deref();
            let changes = match scope {
                Scope::Remote => remote_changes(&repository.git, branch_of(&row)?, &checkpoints, only)?,
                Scope::Branch => repository.fork_point()?.changes(&checkpoints, only)?,
                _ => repository.last_commit()?.changes(&checkpoints, only)?,
            };
            let step = plain_step(&checkpoints, changes);
            let mut review = Review::open(&home, &row.cwd, &[(0, step)], marks, Span::Since(0))?;
            review.is_elsewhere = matches!(scope, Scope::Remote);
            work(&[review])
        };
        tokio::task::spawn_blocking(review).await?
    }

    /// The steps that the running turn would have if it ended now, with the entry that the first would get.
    async fn so_far(&self, thread_id: &str) -> Result<Option<(EntryId, Vec<Step>)>> {
        let Some(turn) = self.threads.get(thread_id).await?.send(Command::TurnSoFar).await? else { return Ok(None) };
        let entry = turn.entry;
        let checkpoint = turn.checkpoint.clone();
        if let Some((_, steps)) = self.listed_so_far.lock().get(thread_id).filter(|(known, _)| *known == checkpoint) {
            return Ok(Some((entry, steps.clone())));
        }
        let steps: Vec<_> = turn.step().await?.steps().cloned().collect();
        self.listed_so_far.lock().insert(thread_id.into(), (checkpoint, steps.clone()));
        Ok(Some((entry, steps)))
    }
}

/// Each review that has picks, with those.
pub(super) fn by_folder(reviews: &[Review], mut picks: Vec<Pick>) -> Result<Vec<(&Review, Vec<Pick>)>> {
    let claim = |review| (review, picks.extract_if(.., |pick| Review::has_id(review, &pick.id)).collect::<Vec<_>>());
    let claimed = reviews.iter().map(claim).filter(|(_, picks)| !picks.is_empty()).collect();
    picks.first().map_or(Ok(claimed), |stray| Err(out_of_date(stray)))
}

fn out_of_date(pick: &Pick) -> Error {
    Error::Usage(format!("The change to {} is not what it was. Look at it again.", pick.path))
}

/// One file for each pick. A pick from a list that is out of date is refused, since its hunks would be others.
pub(super) fn picked(review: &Review, picks: Vec<Pick>) -> Result<Vec<(Pick, NetFile)>> {
    let mut by_id = HashMap::new();
    // The file may have lost a part of its change since it was listed, which leaves the pick's meaning as it was.
    for basis in [Basis::Disk, Basis::Recorded] {
        let unknown = picks.iter().filter(|pick| !by_id.contains_key(&pick.id));
        let paths: HashSet<_> = unknown.map(|pick| pick.path.as_str()).collect();
        if !paths.is_empty() {
            for file in review.files(basis, |path| paths.contains(path))? {
                by_id.entry(file.listed.id.clone()).or_insert(file);
            }
        }
    }
    let pair = |pick: Pick| match by_id.remove(&pick.id) {
        Some(file) => Ok((pick, file)),
        None => Err(out_of_date(&pick)),
    };
    picks.into_iter().map(pair).collect()
}
