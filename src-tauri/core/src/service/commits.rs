//! Commits a thread's changes, and nothing else.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Change, Content, ProjectPath};
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::changes::{Changes, Pick};
use super::repository::{GitRefusal, Repository};
use super::story::Story;
use crate::changes::{Basis, Caution, FileStatus, Offer, Review, Scope, Sight};
use crate::model::{FileDiff, Mark, Notice, NoticeLevel, first_line, plural};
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

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommitFile {
    /// Names this very change.
    pub id: String,
    pub path: String,
    pub status: FileStatus,
    pub added: u32,
    pub removed: u32,
    pub sight: Sight,
    /// For each hunk, why it is left out unless it is asked for. A change with no parts has one.
    pub cautions: Vec<Option<String>>,
    /// Set if the file has further edits, which are not the thread's. A pick with this id takes the file as it is.
    pub id_as_on_disk: Option<String>,
    /// The other end of a rename.
    pub partner: Option<String>,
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
            let entries: HashSet<_> = offers.files.iter().flat_map(|offer| offer.entries.clone()).collect();
            let files = offers.files.iter().map(|offer| listed(offer, &offers)).collect();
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
            let shared = offers.files.iter().filter(|offer| offer.leaves_some_out()).map(|offer| offer.path.clone());
            let shared: Vec<_> = shared.collect();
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

/// The thread's files, held against the last commit. Its methods block.
#[derive(Default)]
struct Offers {
    files: Vec<Offer>,
    left_out: Vec<String>,
    committed: Vec<String>,
    sights: HashMap<ProjectPath, Sight>,
    partners: HashMap<ProjectPath, ProjectPath>,
}

#[derive(Default)]
struct Chosen {
    files: Vec<(ProjectPath, Option<Content>)>,
    notes: Vec<String>,
}

impl Offers {
    fn of(review: &Review, repository: &Repository, only: Option<&str>) -> Result<Self> {
        let is_wanted = |path: &str| only.is_none_or(|only| only == path);
        let paths: Vec<_> = review.paths().filter(|path| is_wanted(&path.to_string())).cloned().collect();
        let mut head = repository.last_commit()?;
        head.prepare(&paths)?;
        let (elsewhere, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| head.is_elsewhere(path));
        let ignored: HashSet<_> = repository.git.ignored(&paths)?.into_iter().collect();
        let mut offers = Self::default();
        let mut done = HashSet::new();
        let mut standing = HashSet::new();
        for file in review.files(Basis::Disk, is_wanted)?.into_iter().filter(|file| !file.listed.is_reverted()) {
            let sight = match file.listed.mark {
                Mark::Unseen if review.was_ever_seen(&file.change.path) => Sight::ChangedSinceSeen,
                Mark::Unseen => Sight::Unseen,
                _ => Sight::Seen,
            };
            if let Some(Change { path: old_path, .. }) = file.departure {
                offers.sights.insert(old_path.clone(), sight);
                offers.partners.insert(old_path.clone(), file.change.path.clone());
                offers.partners.insert(file.change.path.clone(), old_path);
            }
            offers.sights.insert(file.change.path.clone(), sight);
            standing.insert(file.change.path);
        }
        for path in paths.iter().filter(|path| !ignored.contains(path)) {
            match Offer::of(review, path, &mut |path| head.read(path)) {
                Ok(Some(offer)) => offers.files.push(offer),
                Ok(None) => drop(done.insert(path)),
                Err(why) => offers.left_out.push(format!("{path} is left out. {why}")),
            }
        }
        let is_file = |path: &&ProjectPath| !path.under(repository.git.folder()).is_dir();
        let committed = paths.iter().filter(|path| done.contains(path) && standing.contains(*path)).filter(is_file);
        offers.committed = committed.map(ToString::to_string).collect();
        let ignored = paths.iter().filter(|path| ignored.contains(path)).map(|path| (path, "Git ignores it."));
        let elsewhere = elsewhere.iter().map(|path| (path, "It is in a repository of its own."));
        let others = ignored.chain(elsewhere).filter(|(path, _)| standing.contains(*path));
        offers.left_out.extend(others.map(|(path, why)| format!("{path} is left out. {why}")));
        Ok(offers)
    }

    fn take(&mut self, pick: &Pick) -> Result<Offer> {
        let at = self.files.iter().position(|offer| offer.path.to_string() == pick.path);
        let both = at.map(|at| self.files.remove(at)).map(|offer| [offer.with_others_edits(), Some(offer)]);
        let offer = both.into_iter().flatten().flatten().find(|offer| offer.id() == pick.id);
        offer.ok_or_else(|| Error::Usage(format!("The change to {} is not what it was. Look at it again.", pick.path)))
    }

    fn picked(mut self, picks: &[Pick]) -> Result<Chosen> {
        let mut chosen = Chosen::default();
        for pick in picks.iter().filter(|pick| pick.hunks.as_ref().is_none_or(|hunks| !hunks.is_empty())) {
            let offer = self.take(pick)?;
            chosen.files.push((offer.path.clone(), offer.content(pick.hunks.as_deref())?));
        }
        Ok(chosen)
    }

    /// For when nobody is there to choose.
    fn sure_ones(self) -> Result<Chosen> {
        let mut chosen = Chosen { files: Vec::new(), notes: self.left_out };
        let mut unseen = 0;
        for offer in self.files {
            let path = offer.path.clone();
            if offer.cautions.contains(&Some(Caution::Mixed)) {
                return Err(Error::Failed(format!(
                    "Nothing was committed: in {path}, edits of your own or of another thread are mixed with this \
                     thread's. Commit those first, or choose in the window what goes in."
                )));
            }
            let is_sure = |hunk: &usize| matches!(offer.cautions[*hunk], None | Some(Caution::Superseded));
            let (hunks, unsure): (Vec<_>, Vec<_>) = (0..offer.cautions.len()).partition(is_sure);
            let part = if hunks.is_empty() { "" } else { "Part of " };
            let caution = unsure.first().and_then(|hunk| offer.cautions[*hunk]);
            chosen.notes.extend(caution.map(|caution| format!("{part}{path} is left out. {}", caution.sentence())));
            if offer.cautions.contains(&Some(Caution::Superseded)) {
                chosen.notes.push(format!("The commit has lines of {path} as the agent left them, before your edit."));
            }
            if !hunks.is_empty() {
                unseen += usize::from(self.sights.get(&path).is_some_and(|sight| *sight != Sight::Seen));
                chosen.files.push((path, offer.content(Some(&hunks))?));
            }
        }
        chosen.notes.extend((unseen > 0).then(|| format!("{} had not been seen in Tiller.", plural(unseen, "file"))));
        Ok(chosen)
    }
}

fn listed(offer: &Offer, offers: &Offers) -> CommitFile {
    let (added, removed) = offer.texts().map(|texts| texts.stat()).map_or((0, 0), |stat| (stat.added, stat.removed));
    CommitFile {
        id: offer.id(),
        path: offer.path.to_string(),
        status: offer.status(),
        sight: offers.sights.get(&offer.path).copied().unwrap_or(Sight::Seen),
        cautions: offer.cautions.iter().map(|caution| caution.map(Caution::sentence)).collect(),
        id_as_on_disk: offer.with_others_edits().map(|whole| whole.id()),
        partner: offers.partners.get(&offer.path).map(ToString::to_string),
        added,
        removed,
    }
}
