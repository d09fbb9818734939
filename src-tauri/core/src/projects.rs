//! Project folders, and what the first screen shows of them.

use std::path::Path;

use serde::Serialize;
use ts_rs::TS;

use crate::thread::ThreadSummary;
use crate::{Error, Result, Tiller, demo};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Project {
    /// The folder's real path. A thread's `cwd` equals it.
    pub path: String,
    pub name: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Startup {
    /// Most recently opened first.
    pub projects: Vec<Project>,
    pub threads: Vec<ThreadSummary>,
    /// The thread to show.
    pub last_thread_id: Option<String>,
}

impl Project {
    fn at(path: String) -> Self {
        let name = Path::new(&path).file_name().map_or_else(|| path.clone(), |name| name.to_string_lossy().into());
        Self { path, name }
    }
}

/// The real path of a folder that can be a project.
pub fn project_path(path: &str) -> Result<String> {
    let real = dunce::canonicalize(path)
        .map_err(|error| Error::Usage(format!("The folder {path} cannot be opened: {error}.")))?;
    if !real.is_dir() {
        return Err(Error::Usage(format!("{path} is a file. Choose the folder that holds the project.")));
    }
    real.into_os_string().into_string().map_err(|_| {
        Error::Usage(format!("The path of {path} is not valid Unicode, which agents need. Rename the folder."))
    })
}

impl Tiller {
    pub async fn app_start(&self) -> Result<Startup> {
        let (paths, last_thread_id) = self.services.store.read(|db| Ok((db.projects()?, db.last_thread()?))).await?;
        let projects = paths.into_iter().map(Project::at).collect();
        Ok(Startup { projects, threads: self.threads_list().await?, last_thread_id })
    }

    pub async fn project_open(&self, path: String) -> Result<Project> {
        let path = project_path(&path)?;
        let project = Project::at(path.clone());
        self.services.store.write(move |db| db.add_project(&path)).await?;
        Ok(project)
    }

    pub async fn project_sample(&self) -> Result<Project> {
        let folder = self.services.home.sample();
        demo::create_sample(&folder).map_err(|error| Error::io("create", &folder, error))?;
        self.project_open(folder.to_string_lossy().into()).await
    }

    pub async fn project_forget(&self, path: String) -> Result<()> {
        self.services.store.write(move |db| db.forget_project(&path)).await
    }

    /// Opens a folder and makes its latest thread, or a new one, the thread to show.
    pub async fn show_folder(&self, path: String) -> Result<ThreadSummary> {
        let project = self.project_open(path).await?;
        let thread = match self.threads_list().await?.into_iter().find(|thread| thread.cwd == project.path) {
            Some(thread) => thread,
            None => self.thread_create(project.path, None).await?,
        };
        let id = thread.id.clone();
        self.services.store.write(move |db| db.set_last_thread(&id)).await?;
        Ok(thread)
    }
}
