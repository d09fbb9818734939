//! The pull request of a thread's branch.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::git_branch::push_refusal;
use super::repository::{GitRefusal, Repository};
use super::story::{Story, as_subject};
use crate::model::{Activity, Notice, NoticeLevel, ending};
use crate::repo::{GitHub, Position, PullRequest, compare_page};
use crate::thread::{Services, Threads};
use crate::{Error, Result, now};

/// The user's quota at the forge serves their other tools too. However many clients ask, it is asked no more often.
const FRESH_FOR_MS: i64 = 20_000;
const MAX_LOG_BYTES: usize = 16 << 10;

#[derive(Debug, Serialize, TS)]
pub struct PullRequestDraft {
    pub title: String,
    pub body: String,
    /// The branch to merge into.
    pub base: String,
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PullRequestOutcome {
    Opened {
        url: String,
    },
    /// The branch is pushed, and gh is missing, signed out or for another forge. `page` is where to go on.
    Pushed {
        page: Option<String>,
    },
    Refused(GitRefusal),
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Freshness {
    /// The forge is not asked.
    Known,
    Recent,
    Now,
}

/// What the forge said last of one branch.
#[derive(Default, Serialize, Deserialize)]
struct Known {
    at: i64,
    pull: Option<PullRequest>,
}

pub(crate) struct PullRequests {
    services: Arc<Services>,
    threads: Threads,
}

impl PullRequests {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn pull_request_preview(&self, thread_id: String) -> Result<PullRequestDraft> {
        let thread = self.threads.row(&thread_id).await?;
        let repository = Repository::of(&self.services, &thread).await?;
        let Position { base, commits, .. } = repository.position().await?;
        let title = as_subject(&thread.summary(Activity::Idle).title);
        let story = self.services.store.read(move |db| Story::of(db, &thread, |_| true)).await?;
        let (title, mut body) = story.map_or((title, String::new()), |story| (story.subject, story.body));
        if commits.len() == 1 {
            let last =
                move || repository.git.run(&["rev-list", "-1", "--no-commit-header", "--format=%b", "HEAD", "--"]);
            body = Some(spawn_blocking(last).await??).filter(|own| !own.trim().is_empty()).unwrap_or(body);
        } else if !commits.is_empty() {
            body += "\n\nCommits:\n";
            body.extend(commits.iter().rev().map(|commit| format!("\n- {}", commit.subject)));
        }
        Ok(PullRequestDraft {
            title: if let [only] = &commits[..] { only.subject.clone() } else { title },
            body: body.trim().into(),
            base: base.map_or_else(|| "main".into(), |base| base.branch().into()),
        })
    }

    pub async fn pull_request_create(
        &self,
        thread_id: String,
        title: String,
        body: String,
        base: String,
        draft: Option<bool>,
    ) -> Result<PullRequestOutcome> {
        let [title, base] = [title.trim(), base.trim()];
        if title.is_empty() || base.is_empty() {
            return Err(Error::Usage("A pull request needs a title, and a branch to merge into.".into()));
        }
        let repository = self.repository(&thread_id).await?;
        let _alone = repository.alone(&self.services).await?;
        let exchange = repository.exchange().await?;
        let Position { branch, remote, .. } = exchange.position().clone();
        if branch.as_deref() == Some(base) {
            return Err(Error::Usage(format!("These commits are on {base} itself. Start a branch for them first.")));
        }
        if let Some(refusal) = push_refusal(&exchange.push().await?) {
            return Ok(PullRequestOutcome::Refused(refusal));
        }
        if let Some(github) = GitHub::beside(repository.tool())
            && let Some(url) = github.create(base, title, &body, draft == Some(true)).await?
        {
            let notice = Notice::new(NoticeLevel::Info, format!("You opened a pull request: {url}"));
            self.threads.add_notice(&thread_id, notice).await?;
            return Ok(PullRequestOutcome::Opened { url });
        }
        let address =
            spawn_blocking(move || repository.git.run(&["remote", "get-url", "--", &remote.unwrap_or_default()]));
        Ok(PullRequestOutcome::Pushed { page: compare_page(&address.await??, base, &branch.unwrap_or_default()) })
    }

    pub async fn pull_request_status(&self, thread_id: String, freshness: Freshness) -> Result<Option<PullRequest>> {
        let repository = self.repository(&thread_id).await?;
        let git = repository.git.clone();
        let branch = spawn_blocking(move || git.find(&["symbolic-ref", "--quiet", "HEAD"])).await??;
        let Some(branch) = branch else { return Ok(None) };
        let name = format!("pull request of {branch} in {}", repository.git.folder().display());
        let key = name.clone();
        let known: Known = self.services.store.read(move |db| db.preferences().get(&key)).await?;
        let is_recent = (0..FRESH_FOR_MS).contains(&(now() - known.at));
        let must_ask = freshness == Freshness::Now || (freshness == Freshness::Recent && !is_recent);
        let Some(github) = must_ask.then(|| GitHub::beside(repository.tool())).flatten() else { return Ok(known.pull) };
        let known = Known { pull: github.pull_request().await?, at: now() };
        self.services.store.write(move |db| db.preferences().set(&name, &known).map(|()| known.pull)).await
    }

    pub async fn pull_request_log(&self, thread_id: String, job: String) -> Result<String> {
        let job = job.parse().map_err(|_| Error::Usage(format!("{job} is not the number of a job.")))?;
        let github = GitHub::beside(self.repository(&thread_id).await?.tool());
        let known = github.zip(self.pull_request_status(thread_id, Freshness::Known).await?);
        let (github, pull) =
            known.ok_or_else(|| Error::Usage("This branch has no pull request that gh knows.".into()))?;
        Ok(ending(&github.log(&pull, job).await?, MAX_LOG_BYTES))
    }

    async fn repository(&self, thread_id: &str) -> Result<Repository> {
        Repository::of(&self.services, &self.threads.row(thread_id).await?).await
    }
}
