//! The commands that show a thread's changes, and note what the user has seen and kept.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use ts_rs::TS;

use crate::changes::{ChangedFile, Comparison, NetFile, Review, Scope, checkpoints_of, restore_step};
use crate::model::plural;
use crate::thread::{Services, Threads};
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
pub struct ThreadPatch {
    pub text: String,
    /// What the reader should know of single files.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Changes {
    services: Arc<Services>,
    threads: Threads,
}

impl Changes {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub(crate) async fn changes_list(&self, thread_id: String, scope: Scope) -> Result<Vec<ChangedFile>> {
        self.adopt_recovered_restores(&thread_id).await?;
        self.review(&thread_id, scope, |review| {
            Ok(review.files(|_| true)?.into_iter().map(|file| file.listed).collect())
        })
        .await
    }

    pub(crate) async fn changes_compare(&self, thread_id: String, scope: Scope, file: Pick) -> Result<Comparison> {
        let compare = move |review: &Review| {
            let (_, file) = picked(review, vec![file])?.remove(0);
            Ok(review.compare(&file.change))
        };
        self.review(&thread_id, scope, compare).await
    }

    pub(crate) async fn changes_seen(&self, thread_id: String, id: String) -> Result<()> {
        self.services.store.write(move |db| db.review().mark(db.threads().get(&thread_id)?.key, &[id], false)).await
    }

    pub(crate) async fn changes_keep(&self, thread_id: String, scope: Scope, files: Vec<Pick>) -> Result<()> {
        let ids = self.review(&thread_id, scope, |review| {
            let ids = picked(review, files)?.into_iter().map(|(pick, file)| match pick.hunks {
                Some(hunks) => review.keeping(&file, &hunks),
                None => Ok(vec![pick.id]),
            });
            Ok(ids.collect::<Result<Vec<_>>>()?.concat())
        });
        let ids = ids.await?;
        self.services.store.write(move |db| db.review().mark(db.threads().get(&thread_id)?.key, &ids, true)).await
    }

    pub async fn patch(&self, thread_id: &str) -> Result<ThreadPatch> {
        self.threads.snapshot(thread_id).await?;
        self.adopt_recovered_restores(thread_id).await?;
        let patch = |review: &Review| {
            let files = review.files(|_| true)?.into_iter().filter(|file| file.change.before != file.change.after);
            let (changes, listed): (Vec<_>, Vec<_>) = files.map(|file| (file.change, file.listed)).unzip();
            let patch = review.checkpoints.patch(&changes)?;
            let doubts = listed.iter().filter_map(|file| {
                Some(format!("{} may not be the agent's work. {}", file.path, file.doubt.as_ref()?))
            });
            let left_out =
                patch.left_out.iter().map(|path| format!("{path} changed in a way that a patch cannot carry."));
            let remarks = review.remarks.iter().map(|remark| remark.text.clone());
            Ok(ThreadPatch { notes: remarks.chain(doubts).chain(left_out).collect(), text: patch.text })
        };
        self.review(thread_id, Scope::Since { entry_id: 0 }, patch).await
    }

    /// A restore that a crash cut short is finished when its checkpoints are next opened. This makes it an entry.
    async fn adopt_recovered_restores(&self, thread_id: &str) -> Result<()> {
        let cwd = self.threads.row(thread_id).await?.cwd;
        let home = self.services.home.clone();
        let recover = move || {
            let checkpoints = checkpoints_of(&home, cwd.as_ref())?;
            let steps = checkpoints
                .take_recovered()?
                .into_iter()
                .map(|restored| restore_step(&checkpoints, &restored, Vec::new()));
            Ok::<Vec<_>, Error>(steps.filter(|step| !step.files.is_empty()).collect())
        };
        for step in tokio::task::spawn_blocking(recover).await?? {
            let text =
                format!("Tiller finished restoring {}, which a crash had cut short.", plural(step.files.len(), "file"));
            let note = "The user restored files to an earlier state.".to_owned();
            self.threads.add_restore(thread_id, text, step, Some(note)).await?;
        }
        Ok(())
    }

    /// Runs blocking `work` on the thread's changes as they are stored now.
    pub(super) async fn review<T: Send + 'static>(
        &self,
        thread_id: &str,
        scope: Scope,
        work: impl FnOnce(&Review) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let row = self.threads.row(thread_id).await?;
        let home = self.services.home.clone();
        let steps = self.services.store.read(move |db| db.review().steps(row.key)).await?;
        let marks = self.services.store.read(move |db| db.review().marks(row.key)).await?;
        let open = move || work(&Review::open(&home, &row.cwd, steps, marks, scope)?);
        tokio::task::spawn_blocking(open).await?
    }
}

/// One file for each pick. A pick from a list that is out of date is refused, since its hunks would be others.
pub(super) fn picked(review: &Review, picks: Vec<Pick>) -> Result<Vec<(Pick, NetFile)>> {
    let paths: std::collections::HashSet<_> = picks.iter().map(|pick| pick.path.as_str()).collect();
    let files = review.files(|path| paths.contains(path))?;
    let mut by_id: HashMap<_, _> = files.into_iter().map(|file| (file.listed.id.clone(), file)).collect();
    let pair = |pick: Pick| match by_id.remove(&pick.id) {
        Some(file) => Ok((pick, file)),
        None => Err(Error::Usage(format!("The change to {} is not what it was. Look at it again.", pick.path))),
    };
    picks.into_iter().map(pair).collect()
}
