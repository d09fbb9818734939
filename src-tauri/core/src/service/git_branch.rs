//! The branch that a thread works on: where it stands, pushing it, and taking in its base.

use std::sync::Arc;

use tiller_checkpoints::RecordOptions;
use tokio::task::spawn_blocking;

use super::repository::{GitRefusal, Repository};
use crate::changes::{checkpoints_of, plain_step};
use crate::model::{Notice, NoticeLevel, Step, plural};
use crate::repo::{Exchange, MergeSide, Position, Ran, Source, is_in_repository};
use crate::thread::{Services, Threads};
use crate::{Error, Result};

pub(crate) struct GitBranch {
    services: Arc<Services>,
    threads: Threads,
}

impl GitBranch {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn branch_status(&self, thread_id: String) -> Result<Option<Position>> {
        let thread = self.threads.row(&thread_id).await?;
        if !is_in_repository(thread.cwd.as_ref()) {
            return Ok(None);
        }
        Repository::of(&self.services, &thread).await?.position().await.map(Some)
    }

    pub async fn branch_start(&self, thread_id: String, name: String) -> Result<()> {
        let ran = self.alone(&thread_id, async |exchange| exchange.start_branch(name.trim().into()).await).await?;
        self.threads.follow_branches(&[self.threads.row(&thread_id).await?]).await;
        if ran.is_success() { Ok(()) } else { Err(Error::Failed(ran.output())) }
    }

    pub async fn branch_fetch(&self, thread_id: String) -> Result<Option<GitRefusal>> {
        let ran = self.alone(&thread_id, async |exchange| exchange.fetch().await).await?;
        Ok(ran.and_then(|ran| GitRefusal::of(&ran, "The remote's new commits could not be fetched.")))
    }

    pub async fn branch_push(&self, thread_id: String) -> Result<Option<GitRefusal>> {
        self.alone(&thread_id, async |exchange| Ok(push_refusal(&exchange.push().await?))).await
    }

    pub async fn branch_take_in(&self, thread_id: String, from: Source) -> Result<Option<GitRefusal>> {
        self.threads.check_folder_at_rest(&thread_id).await?;
        let merge = async |exchange: &Exchange| Ok((exchange.position().head.clone(), exchange.merge(from).await?));
        let (head, ran) = self.alone(&thread_id, merge).await?;
        let Some(after) = self.branch_status(thread_id.clone()).await? else { return Ok(None) };
        let base = from.of(&after).map(|source| source.name.clone()).unwrap_or_default();
        let notice = match after.conflicts.len() {
            0 if !ran.is_success() => return Ok(GitRefusal::of(&ran, merge_advice(&ran))),
            0 if after.head == head => return Ok(None),
            0 => Notice::new(NoticeLevel::Info, format!("You took in the new commits of {base}.")),
            count => Notice::new(
                NoticeLevel::Warning,
                format!("Taking in {base} left conflicts in {}.", plural(count, "file")),
            ),
        };
        self.threads.add_notice(&thread_id, notice).await.map(|()| None)
    }

    pub async fn merge_choose(&self, thread_id: String, path: String, side: MergeSide) -> Result<()> {
        self.threads.check_folder_at_rest(&thread_id).await?;
        self.alone(&thread_id, async |exchange| exchange.choose(path, side).await).await
    }

    pub async fn merge_finish(&self, thread_id: String) -> Result<Option<GitRefusal>> {
        self.threads.check_folder_at_rest(&thread_id).await?;
        let ran = self.alone(&thread_id, async |exchange| exchange.finish_merge().await).await?;
        if ran.is_success() {
            self.threads.add_notice(&thread_id, Notice::new(NoticeLevel::Info, "You finished the merge.")).await?;
        }
        Ok(GitRefusal::of(&ran, "Git, or one of its hooks, refused the merge's commit."))
    }

    /// Git throws away how the conflicts were resolved, so the files are copied first.
    pub async fn merge_abort(&self, thread_id: String) -> Result<Option<GitRefusal>> {
        self.threads.check_folder_at_rest(&thread_id).await?;
        let folder = self.threads.row(&thread_id).await?.cwd;
        let home = self.services.home.clone();
        let cwd = folder.clone();
        let record = move || {
            let checkpoints = checkpoints_of(&home, cwd.as_ref())?;
            Ok::<_, Error>((checkpoints.record(RecordOptions::default())?.id, checkpoints))
        };
        let (before, checkpoints) = spawn_blocking(record).await??;
        let ran = self.alone(&thread_id, async |exchange| exchange.abort_merge().await).await?;
        let compare = move || {
            let after = checkpoints.record(RecordOptions { since: Some(before), ..RecordOptions::default() })?.id;
            Ok::<_, Error>(plain_step(&checkpoints, checkpoints.compare(before, after)?))
        };
        let step = Step { is_restore: true, folder: Some(folder), ..spawn_blocking(compare).await?? };
        if let Some(files) = step.named_files() {
            let note = "The user aborted the merge, so the files are as before it.".into();
            self.threads
                .add_restore(&thread_id, format!("You aborted the merge, which changed {files}. To get your resolution back, take in again and then undo this."), step, Some(note))
                .await?;
        }
        Ok(GitRefusal::of(&ran, "Git could not abort the merge."))
    }

    async fn alone<T>(&self, thread_id: &str, work: impl AsyncFnOnce(&Exchange) -> Result<T>) -> Result<T> {
        let repository = Repository::of(&self.services, &self.threads.row(thread_id).await?).await?;
        let _alone = repository.alone(&self.services).await?;
        work(&repository.exchange().await?).await
    }
}

pub(super) fn push_refusal(ran: &Ran) -> Option<GitRefusal> {
    let summary = if ran.errors.contains("! [rejected]") {
        "The remote's branch has commits that this one lacks, and Tiller never force-pushes. Take them in first. If you rewrote this branch on purpose, push it from a terminal."
    } else {
        "The push failed."
    };
    GitRefusal::of(ran, summary)
}

fn merge_advice(ran: &Ran) -> &'static str {
    if ran.errors.contains("would be overwritten") {
        "Uncommitted changes are in the way of the new commits. Commit them first."
    } else {
        "The new commits could not be taken in."
    }
}
