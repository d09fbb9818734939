//! A git worktree and branch for a thread, so that agents working at once do not meet.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tiller_checkpoints::{Checkpoints, Git, ProjectPath, Status};
use tokio::task::spawn_blocking;

use super::setup::WorktreeSetup;
use crate::changes::{checkpoints_of, first_versions, restore_step};
use crate::config::note_project_of_worktree;
use crate::model::{FileDiff, Notice, NoticeLevel, Step};
use crate::os::FileLock;
use crate::repo::{self, Branches, Incoming, KEPT_DAYS, Layout, Plan, Preview, Start, git_in};
use crate::store::{Db, ThreadRow, Worktree};
use crate::thread::{Services, Threads};
use crate::{Error, Home, Result};

#[derive(Clone)]
pub struct Worktrees {
    services: Arc<Services>,
    threads: Threads,
    setup: WorktreeSetup,
}

impl Worktrees {
    pub(super) fn new(services: Arc<Services>, threads: Threads, setup: WorktreeSetup) -> Self {
        Self { services, threads, setup }
    }

    pub(crate) async fn worktree_branches(&self, thread_id: String) -> Result<Branches> {
        let git = git_in(&self.services.agents, self.threads.row(&thread_id).await?.project).await?;
        spawn_blocking(move || Branches::of(&git)).await?
    }

    pub async fn worktree_create(&self, thread_id: String, start: Option<Start>) -> Result<()> {
        let _alone = self.alone().await?;
        let thread = self.threads.row(&thread_id).await?;
        if thread.total > 0 || thread.branch.is_some() {
            return Err(Error::Usage(
                "Only a new thread can be given a worktree. Start one, and choose it there.".into(),
            ));
        }
        let git = git_in(&self.services.agents, &thread.project).await?;
        let home = self.services.home.clone();
        let worktree = spawn_blocking(move || repo::check_out(&home, &git, &start.unwrap_or_default())).await??;
        let path = worktree.path.clone();
        self.threads.move_threads(vec![thread], path, move |db| db.worktrees().add(&worktree)).await?;
        self.setup.run_if_trusted(&thread_id).await
    }

    /// Makes a worktree with the files that this thread's folder has now. Returns the folder to work in.
    pub(super) async fn fork(&self, original: &ThreadRow) -> Result<String> {
        let _alone = self.alone().await?;
        let git = git_in(&self.services.agents, &original.project).await?;
        let (home, source) = (self.services.home.clone(), original.cwd.clone());
        let worktree = spawn_blocking(move || repo::check_out_copy(&home, &git, source.as_ref())).await??;
        self.services.store.write(move |db| db.worktrees().add(&worktree).map(|()| worktree.path)).await
    }

    /// Makes worktrees that all start from the same files. Returns the folders to work in.
    pub(super) async fn alike(&self, project: &str, start: Start, count: usize) -> Result<Vec<String>> {
        let _alone = self.alone().await?;
        let (home, git) = (self.services.home.clone(), git_in(&self.services.agents, project).await?);
        let made = spawn_blocking(move || repo::check_out_alike(&home, &git, &start, count)).await??;
        let add = move |db: &Db| made.into_iter().map(|it| db.worktrees().add(&it).map(|()| it.path)).collect();
        self.services.store.write(add).await
    }

    pub(super) async fn set_up(&self, thread_id: &str) -> Result<()> {
        self.setup.run_if_trusted(thread_id).await
    }

    pub(crate) async fn worktree_follow_branch(&self, thread_id: String) -> Result<()> {
        self.threads.follow_branches(&[self.threads.row(&thread_id).await?]).await;
        Ok(())
    }

    pub(crate) async fn worktree_preview(&self, thread_id: String) -> Result<Preview> {
        let _alone = self.alone().await?;
        let pair = self.pair_of(thread_id).await?;
        let preview = move || {
            let plan = pair.plan(&pair.project_checkpoints()?)?;
            plan.remember(&pair.layout())?;
            plan.preview()
        };
        spawn_blocking(preview).await?
    }

    pub(crate) async fn worktree_diff(
        &self,
        thread_id: String,
        from: String,
        to: String,
        path: String,
    ) -> Result<Option<FileDiff>> {
        let pair = self.pair_of(thread_id).await?;
        let diff = move || {
            let is_meant = |plan: &Plan| plan.preview().is_ok_and(|shown| shown.from == from && shown.to == to);
            let plan = Plan::remembered(&pair.layout()).filter(is_meant);
            let plan = plan.ok_or_else(|| Error::Usage("That preview is out of date. Look at it again.".into()))?;
            plan.diff(&pair.project_checkpoints()?, path)
        };
        spawn_blocking(diff).await?
    }

    pub(crate) async fn worktree_apply(&self, thread_id: String, to: String, files: Option<Vec<String>>) -> Result<()> {
        let _alone = self.alone().await?;
        let pair = self.pair_of(thread_id.clone()).await?;
        self.threads.check_at_rest(&pair.threads)?;
        let Applied { step, loose_ends, trouble } = spawn_blocking(move || pair.apply(&to, files)).await??;
        if let Some((folder, files)) = step.folder.clone().zip(step.named_files()) {
            self.services.store.write(move |db| db.review().note_recorded(&folder)).await?;
            let text = [vec![format!("You brought {files} back to the project.")], loose_ends].concat().join(" ");
            self.threads.add_restore(&thread_id, text, step, None).await?;
        }
        trouble.map_or(Ok(()), Err)
    }

    /// Returns a sentence on where its files are now, unless they were gone already.
    pub(crate) async fn worktree_remove(&self, thread_id: String, discard: Option<bool>) -> Result<Option<String>> {
        let _alone = self.alone().await?;
        let pair = self.pair_of(thread_id.clone()).await?;
        self.threads.check_at_rest(&pair.threads)?;
        let threads = pair.threads.clone();
        let was_used = discard == Some(true) || threads.iter().any(|thread| thread.total > 0);
        let Worktree { path, project, .. } = pair.worktree.clone();
        let pair = if discard == Some(true) { pair } else { spawn_blocking(|| pair.unless_ahead()).await?? };
        self.services.setups.end_in(path.as_ref()).await;
        let (was_brought, kept) =
            spawn_blocking(move || Ok::<_, Error>((pair.was_brought(), pair.remove()?))).await??;
        let keys: Vec<_> = threads.iter().map(|thread| thread.key).collect();
        let forget = move |db: &Db| {
            keys.into_iter().try_for_each(|key| db.review().strand(key, &was_brought))?;
            db.worktrees().forget(&path)
        };
        self.threads.move_threads(threads, project, forget).await?;
        let Some(kept) = kept else { return Ok(None) };
        let text = format!("The worktree is removed. Its files stay in {} for {KEPT_DAYS} days.", kept.display());
        // A notice would keep an unused thread from starting afresh.
        if was_used {
            let notice = Notice::new(NoticeLevel::Info, text.clone());
            self.threads.add_notice(&thread_id, notice).await?;
        }
        Ok(Some(text))
    }

    /// Worktrees point at their repository by path, so they must be told when it has moved.
    pub(crate) async fn repair_worktrees(&self, project: String) -> Result<()> {
        let worktrees = self.services.store.read(move |db| db.worktrees().of_project(&project)).await?;
        for worktree in worktrees.into_iter().filter(|worktree| Path::new(&worktree.root).exists()) {
            note_project_of_worktree(&self.services.home, worktree.path.as_ref(), worktree.project.as_ref())?;
            let git = git_in(&self.services.agents, &worktree.project).await?;
            spawn_blocking(move || git.run(&["worktree", "repair", &worktree.root])).await??;
        }
        Ok(())
    }

    /// A removal must not meet a merge that still reads the worktree, nor two creations one thread.
    async fn alone(&self) -> Result<FileLock> {
        FileLock::wait_for(self.services.home.locks().join("worktrees")).await
    }

    async fn pair_of(&self, thread_id: String) -> Result<Pair> {
        let read = self.services.store.read(move |db| {
            let cwd = db.threads().get(&thread_id)?.cwd;
            let worktree =
                db.worktrees().get(&cwd)?.ok_or_else(|| Error::Usage("This thread has no worktree.".into()))?;
            Ok((worktree, db.threads().in_folder(&cwd)?))
        });
        let (worktree, threads) = read.await?;
        let cwd = worktree.path.clone();
        let steps = self.services.store.read(move |db| db.review().steps_since(&cwd, 0)).await?;
        let steps = steps.into_iter().map(|(_, step)| step).collect();
        let git = git_in(&self.services.agents, &worktree.project).await?;
        let git = spawn_blocking(move || repo::top_of(&git)).await??;
        Ok(Pair { home: self.services.home.clone(), git, worktree, threads, steps })
    }
}

/// A worktree and its project. Its methods block.
struct Pair {
    home: Home,
    /// At the top of the project's repository.
    git: Git,
    worktree: Worktree,
    /// All that work in the worktree, and what their turns changed, oldest first.
    threads: Vec<ThreadRow>,
    steps: Vec<Step>,
}

struct Applied {
    step: Step,
    /// Sentences for its entry.
    loose_ends: Vec<String>,
    /// What went wrong once files had been written, which must not cost them their undo.
    trouble: Option<Error>,
}

impl Pair {
    fn layout(&self) -> Layout {
        Layout::of(&self.worktree.root)
    }

    fn project_checkpoints(&self) -> Result<Checkpoints> {
        Ok(checkpoints_of(&self.home, self.git.folder())?)
    }

    fn plan(&self, project: &Checkpoints) -> Result<Plan> {
        let layout = self.layout();
        // The thread's folder may be deep in the worktree, and may have been deleted there.
        let folder = Path::new(&self.worktree.path);
        let worktree = checkpoints_of(&self.home, if folder.is_dir() { folder } else { &layout.root })?;
        let recorded = first_versions(&self.steps, folder.strip_prefix(&layout.root).unwrap_or(folder));
        Incoming { git: &self.git, project, layout: &layout, recorded, worktree: &worktree }.plan()
    }

    fn apply(&self, previewed: &str, files: Option<Vec<String>>) -> Result<Applied> {
        let project = self.project_checkpoints()?;
        let mut plan = self.plan(&project)?;
        if plan.id()? != previewed {
            return Err(Error::Usage(
                "Files have changed since the preview, so nothing was done. Look at it again.".into(),
            ));
        }
        plan.choose(files)?;
        let restored = plan.apply(&project)?;
        let noted = plan.note_applied(&project, &self.layout(), &restored.outcomes);
        let unwritten = restored.outcomes.iter().find_map(|outcome| match &outcome.status {
            Status::NotRestorable(why) => Some(format!("{} was left as it is. {why}", outcome.path)),
            Status::Conflict => Some(format!("{} was saved meanwhile, and was left as it is.", outcome.path)),
            Status::AlreadyThere | Status::Clean | Status::Merged | Status::Overwritten => None,
        });
        let folder = Some(project.root().to_string_lossy().into());
        Ok(Applied {
            step: Step { folder, ..restore_step(&project, &restored, Vec::new()) },
            loose_ends: plan.loose_ends(&restored.outcomes),
            trouble: unwritten.map(|first| Error::Failed(format!("Not all was brought back. {first}"))).or(noted.err()),
        })
    }

    /// Tells whether the change that a thread made to a path at some time has been brought back since.
    fn was_brought(&self) -> impl Fn(&ProjectPath, i64) -> bool + use<> {
        let times = repo::arrival_times(self.git.folder(), &self.layout());
        let prefix =
            Path::new(&self.worktree.path).strip_prefix(&self.worktree.root).map(PathBuf::from).unwrap_or_default();
        move |path, at| ProjectPath::new(path.under(&prefix)).is_ok_and(|path| times.get(&path) >= Some(&at))
    }

    /// Fails if the worktree has changes that the project lacks.
    fn unless_ahead(self) -> Result<Self> {
        if self.layout().root.exists() && !self.plan(&self.project_checkpoints()?)?.is_empty() {
            return Err(Error::Usage(
                "The worktree has changes that the project lacks. Bring them back, or discard them.".into(),
            ));
        }
        Ok(self)
    }

    /// Returns where its files are now, unless they were gone already.
    fn remove(&self) -> Result<Option<PathBuf>> {
        repo::clear_expired(&self.home);
        repo::remove(&self.home, &self.git, &self.layout())
    }
}
