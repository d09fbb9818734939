//! Project folders, and what the first screen shows of them.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use tiller_checkpoints::GitDirectory;
use ts_rs::TS;

use super::preferences::Looks;
use super::worktrees::Worktrees;
use crate::model::ThreadSummary;
use crate::thread::{Services, Threads};
use crate::{Error, Preferences, Result, demo, project_path};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Project {
    /// The folder's real path. A thread's `project` equals it.
    pub path: String,
    pub name: String,
    /// The folder is no longer there. `project_move` says where it went.
    pub missing: bool,
    /// It is in a git repository, so a thread can have a worktree.
    pub git: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Startup {
    /// Most recently opened first.
    pub projects: Vec<Project>,
    /// The thread to show.
    pub last_thread_id: Option<String>,
    pub preferences: Preferences,
    /// As last given to `layout_save`.
    pub layout: Value,
    /// That a damaged database was set aside, or that the disk cannot be written.
    pub warning: Option<String>,
}

impl Project {
    fn at(path: String) -> Self {
        let name = Path::new(&path).file_name().map_or_else(|| path.clone(), |name| name.to_string_lossy().into());
        let folder = Path::new(&path);
        let missing = !folder.is_dir();
        let git = GitDirectory::top_above(folder).is_some();
        Self { path, name, missing, git }
    }
}

#[derive(Clone)]
pub struct Projects {
    services: Arc<Services>,
    threads: Threads,
    looks: Looks,
    worktrees: Worktrees,
}

impl Projects {
    pub(super) fn new(services: Arc<Services>, threads: Threads, looks: Looks, worktrees: Worktrees) -> Self {
        Self { services, threads, looks, worktrees }
    }

    pub(crate) async fn app_start(&self) -> Result<Startup> {
        Ok(Startup {
            projects: self.projects_list().await?,
            last_thread_id: self.services.store.read(|db| db.threads().last_opened()).await?,
            preferences: self.looks.preferences().await?,
            layout: self.looks.layout().await?,
            warning: self.services.store.warning().await?,
        })
    }

    pub(crate) async fn projects_list(&self) -> Result<Vec<Project>> {
        self.services.store.read(|db| Ok(db.projects().list()?.into_iter().map(Project::at).collect())).await
    }

    pub(crate) async fn project_move(&self, path: String, to: String) -> Result<Project> {
        let from = path.clone();
        let to = project_path(&to)?;
        let project = Project::at(to.clone());
        if from != to {
            let threads = self.services.store.read(move |db| db.threads().in_folder(&path)).await?;
            self.threads.move_threads(threads, to.clone(), move |db| db.projects().move_to(&from, &to)).await?;
            self.worktrees.repair_worktrees(project.path.clone()).await?;
        }
        Ok(project)
    }

    pub(crate) async fn project_open(&self, path: String) -> Result<Project> {
        let path = project_path(&path)?;
        let project = Project::at(path.clone());
        self.services.store.write(move |db| db.projects().add(&path)).await?;
        Ok(project)
    }

    pub(crate) async fn project_sample(&self) -> Result<Project> {
        let folder = self.services.home.sample();
        demo::create_sample(&folder).map_err(|error| Error::io("create", &folder, error))?;
        self.project_open(folder.to_string_lossy().into()).await
    }

    pub(crate) async fn project_forget(&self, path: String) -> Result<()> {
        self.services.store.write(move |db| db.projects().forget(&path)).await
    }

    /// Opens a folder and makes its latest thread, or a new one, the thread to show.
    pub async fn project_show(&self, path: String) -> Result<ThreadSummary> {
        let project = self.project_open(path).await?;
        let is_there = |thread: &ThreadSummary| thread.cwd == project.path && !thread.archived;
        let thread = match self.threads.threads_list().await?.into_iter().find(is_there) {
            Some(thread) => thread,
            None => self.threads.thread_create(project.path, None).await?,
        };
        let id = thread.id.clone();
        self.services.store.write(move |db| db.threads().set_last_opened(&id)).await?;
        Ok(thread)
    }
}
