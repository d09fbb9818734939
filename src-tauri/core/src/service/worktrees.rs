//! A git worktree and branch for a thread, so that agents working at once do not meet.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::model::FileDiff;
use crate::repo::{self, Git, Merge, Preview, reference};
use crate::store::{ThreadRow, Worktree};
use crate::thread::{Services, Threads};
use crate::{Error, Result, new_id, project_path};

/// Merges name their sides by references, which two at once would share.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

#[derive(Clone)]
pub struct Worktrees {
    services: Arc<Services>,
    threads: Threads,
}

impl Worktrees {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn worktree_create(&self, thread_id: String) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().await;
        let thread = self.threads.row(&thread_id).await?;
        if thread.total > 0 || thread.branch.is_some() {
            return Err(Error::Usage(
                "Only a new thread can be given a worktree. Start one, and choose it there.".into(),
            ));
        }
        let git = Git::new(&self.services.agents, &thread.project).await;
        if !git.succeeds(&["rev-parse", "--verify", "HEAD"]).await? {
            let project = &thread.project;
            return Err(Error::Usage(format!(
                "A worktree needs a git repository with a commit, and {project} has none."
            )));
        }
        let (top, prefix) =
            (git.run(&["rev-parse", "--show-toplevel"]).await?, git.run(&["rev-parse", "--show-prefix"]).await?);
        let (id, name) = (new_id(), Path::new(&top).file_name().unwrap_or("project".as_ref()));
        let (branch, root) = (format!("tiller/{}", &id[..8]), self.services.home.worktrees().join(id).join(name));
        git.run(&["worktree", "add", "-b", &branch, &root.to_string_lossy(), "HEAD"]).await?;
        // The project may be a folder that no commit has yet.
        let path = root.join(prefix);
        std::fs::create_dir_all(&path).map_err(|error| Error::io("create", &path, error))?;
        let (path, root) = (project_path(&path.to_string_lossy())?, project_path(&root.to_string_lossy())?);
        let worktree = Worktree { path: path.clone(), root, project: thread.project.clone(), branch };
        git.run(&["update-ref", &reference(&worktree, "base"), &format!("refs/heads/{}", worktree.branch)]).await?;
        self.threads.move_threads(vec![thread], path, move |db| db.worktrees().add(&worktree)).await
    }

    pub(crate) async fn worktree_preview(&self, thread_id: String) -> Result<Preview> {
        let _alone = ONE_AT_A_TIME.lock().await;
        let (git, worktree, _) = self.worktree_of(thread_id).await?;
        Ok(Merge::prepare(&git, &worktree).await?.preview)
    }

    pub(crate) async fn worktree_diff(
        &self,
        thread_id: String,
        from: String,
        to: String,
        path: String,
    ) -> Result<Option<FileDiff>> {
        repo::diff(&self.worktree_of(thread_id).await?.0, &from, &to, path).await
    }

    pub(crate) async fn worktree_apply(&self, thread_id: String, to: String) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().await;
        let (git, worktree, threads) = self.worktree_of(thread_id).await?;
        self.threads.check_at_rest(&threads)?;
        let merge = Merge::prepare(&git, &worktree).await?;
        if merge.preview.to != to {
            return Err(Error::Usage(
                "Files have changed since the preview, so nothing was done. Look at it again.".into(),
            ));
        }
        merge.apply().await
    }

    pub(crate) async fn worktree_remove(&self, thread_id: String, discard: Option<bool>) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().await;
        let (git, worktree, threads) = self.worktree_of(thread_id).await?;
        self.threads.check_at_rest(&threads)?;
        let root = Path::new(&worktree.root);
        if root.exists() && discard != Some(true) && !Merge::prepare(&git, &worktree).await?.preview.files.is_empty() {
            return Err(Error::Usage(
                "The worktree has changes that the project lacks. Bring them back, or discard them.".into(),
            ));
        }
        // Git may already have forgotten one whose folder was deleted.
        if let Err(error) = git.run(&["worktree", "remove", "--force", &worktree.root]).await
            && root.exists()
        {
            return Err(error);
        }
        git.run(&["update-ref", "-d", &reference(&worktree, "base")]).await?;
        // This refuses, and so keeps, a branch with commits that the project's branch lacks.
        git.output(&["branch", "--delete", &worktree.branch]).await?;
        if let Some(Err(error)) = root.parent().map(std::fs::remove_dir) {
            tracing::info!(%error, "the folder around a worktree was left");
        }
        self.threads.move_threads(threads, worktree.project, move |db| db.worktrees().forget(&worktree.path)).await
    }

    /// Worktrees point at their repository by path, so they must be told when it has moved.
    pub(crate) async fn repair_worktrees(&self, project: String) -> Result<()> {
        let worktrees = self.services.store.read(move |db| db.worktrees().of_project(&project)).await?;
        for worktree in worktrees.iter().filter(|worktree| Path::new(&worktree.root).exists()) {
            Git::new(&self.services.agents, &worktree.project)
                .await
                .run(&["worktree", "repair", &worktree.root])
                .await?;
        }
        Ok(())
    }

    /// Git at the top of the project's repository, the thread's worktree, and all the threads in it.
    async fn worktree_of(&self, thread_id: String) -> Result<(Git, Worktree, Vec<ThreadRow>)> {
        let read = self.services.store.read(move |db| {
            let cwd = db.threads().get(&thread_id)?.cwd;
            let worktree =
                db.worktrees().get(&cwd)?.ok_or_else(|| Error::Usage("This thread has no worktree.".into()))?;
            Ok((worktree, db.threads().in_folder(&cwd)?))
        });
        let (worktree, threads) = read.await?;
        let git = Git::new(&self.services.agents, &worktree.project).await;
        Ok((git.at(git.run(&["rev-parse", "--show-toplevel"]).await?), worktree, threads))
    }
}
