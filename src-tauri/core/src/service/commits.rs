//! Commits a thread's changes, and nothing else.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::changes::{Changes, Pick};
use super::offers::{Chosen, CommitFile, Offers};
use super::repository::{GitRefusal, Repository};
use super::story::Story;
use crate::changes::{Review, Scope};
use crate::model::{FileDiff, Notice, NoticeLevel, first_line, plural};
use crate::repo::{MadeCommit, PreparedCommit, check_may_commit, is_in_repository};
use crate::thread::{Services, Threads};
use crate::{Error, Result};

const WHOLE_THREAD: Scope = Scope::Since { entry_id: 0 };

#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommitPlan {
    /// Why nothing can be committed now.
    pub obstacle: Option<String>,
    pub files: Vec<CommitFile>,
    /// Sentences on the thread's files that cannot be committed.
    pub left_out: Vec<String>,
    /// The thread's files of which nothing is left to commit.
    pub committed: Vec<String>,
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CommitOutcome {
    Committed { id: String, summary: String, notes: Vec<String> },
    Refused(GitRefusal),
}

pub(crate) struct Commits {
    services: Arc<Services>,
    threads: Threads,
    changes: Changes,
}

impl Commits {
    pub(super) fn new(services: Arc<Services>, threads: Threads, changes: Changes) -> Self {
        Self { services, threads, changes }
    }

    pub async fn commit_preview(&self, thread_id: String) -> Result<CommitPlan> {
        let thread = self.threads.row(&thread_id).await?;
        let repository = Repository::of(&self.services, &thread).await?;
        let plan = move |review: &Review| {
            let obstacle = check_may_commit(&repository.git).err().map(|why| why.to_string());
            if !is_in_repository(repository.git.folder()) {
                return Ok((CommitPlan { obstacle, ..CommitPlan::default() }, HashSet::new()));
            }
            let offers = Offers::of(review, &repository, None)?;
            let entries = offers.entries();
            let files = offers.listed();
            let Offers { left_out, committed, .. } = offers;
            Ok((CommitPlan { obstacle, files, left_out, committed, message: String::new() }, entries))
        };
        let (plan, entries) = self.changes.review(&thread_id, WHOLE_THREAD, plan).await?;
        let story = self.services.store.read(move |db| Story::of(db, &thread, |entry| entries.contains(&entry)));
        let message = story.await?.map(|Story { subject, body }| format!("{subject}\n\n{body}").trim().into());
        Ok(CommitPlan { message: message.unwrap_or_default(), ..plan })
    }

    pub async fn commit_diff(&self, thread_id: String, file: Pick) -> Result<Option<FileDiff>> {
        let repository = Repository::of(&self.services, &self.threads.row(&thread_id).await?).await?;
        let diff = move |review: &Review| {
            let offer = Offers::of(review, &repository, Some(&file.path))?.take(&file)?;
            Ok(offer.texts().map(|texts| texts.diff()))
        };
        self.changes.review(&thread_id, WHOLE_THREAD, diff).await
    }

    pub async fn commit_create(
        &self,
        thread_id: String,
        message: String,
        files: Option<Vec<Pick>>,
    ) -> Result<CommitOutcome> {
        if message.trim().is_empty() {
            return Err(Error::Usage("A commit needs a message.".into()));
        }
        self.threads.snapshot(&thread_id).await?;
        let thread = self.threads.row(&thread_id).await?;
        let repository = Repository::of(&self.services, &thread).await?;
        let _alone = repository.alone(&self.services).await?;
        self.threads.check_at_rest(&[thread])?;
        let prepare = move |review: &Review| {
            check_may_commit(&repository.git)?;
            let parent = repository.git.commit_of("HEAD")?;
            let offers = Offers::of(review, &repository, None)?;
            let shared = offers.shared();
            let Chosen { files, mut notes } = match files {
                Some(picks) => offers.picked(&picks)?,
                None => offers.sure_ones()?,
            };
            if files.is_empty() {
                let sentences = [vec!["This thread has no uncommitted changes.".to_owned()], notes].concat();
                return Err(Error::Failed(sentences.join(" ")));
            }
            let branch = repository.git.find(&["symbolic-ref", "--quiet", "--short", "HEAD"])?;
            if branch.is_none() {
                notes.push("The head is detached, so the commit is on no branch. Start one to keep it.".into());
            }
            let what = plural(files.len(), "file") + &branch.map(|branch| format!(" to {branch}")).unwrap_or_default();
            Ok((PreparedCommit::new(&repository.git, parent, files, &shared)?, what, notes))
        };
        let (prepared, what, notes) = self.changes.review(&thread_id, WHOLE_THREAD, prepare).await?;
        let ran = prepared.commit(&self.services.executable, &message).await?;
        if let Some(refusal) = GitRefusal::of(&ran, "Git, or one of its hooks, refused the commit.") {
            return Ok(CommitOutcome::Refused(refusal));
        }
        let MadeCommit { id, notes: later } = spawn_blocking(|| prepared.settle()).await??;
        let subject = first_line(message.trim().lines().next().unwrap_or_default(), 200);
        let summary = format!("Committed {what} as {id}: {subject}");
        let notes = [notes, later].concat();
        let notice = Notice::new(NoticeLevel::Info, summary.clone()).with_detail(notes.join("\n"));
        self.threads.add_notice(&thread_id, notice).await?;
        Ok(CommitOutcome::Committed { id, summary, notes })
    }
}
