use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The folders for settings and data: both `TILLER_HOME` if that is set, else the platform's usual ones.
#[derive(Debug, Clone)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

impl Home {
    /// Finds the folders and creates them, private to the user.
    pub fn locate() -> Result<Self> {
        let home = match std::env::var_os("TILLER_HOME").filter(|path| !path.is_empty()) {
            Some(path) => {
                // Agents start in other folders, and some are handed paths from here.
                let path = std::path::absolute(&path).map_err(|error| Error::io("use", path.as_ref(), error))?;
                Self { config: path.clone(), data: path }
            }
            None => match (dirs::config_dir(), dirs::data_local_dir()) {
                (Some(config), Some(data)) => Self { config: config.join("tiller"), data: data.join("tiller") },
                _ => return Err(Error::Usage("There is no home folder. Set TILLER_HOME to a folder.".into())),
            },
        };
        // Each folder is made private, because `TILLER_HOME` may be a folder that is open to others.
        let inner = [
            Self::locks,
            Self::logs,
            Self::installed_agents,
            Self::caches,
            Self::sample,
            Self::empty_folder,
            Self::demo_sessions,
            Self::worktrees,
            Self::sandboxes,
            Self::webview,
        ];
        for folder in [&home.config, &home.data].into_iter().chain(&inner.map(|folder| folder(&home))) {
            create_private(folder).map_err(|error| Error::io("create", folder, error))?;
        }
        Ok(home)
    }

    pub(crate) fn own_folders(&self) -> [&Path; 2] {
        [&self.config, &self.data]
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    pub(crate) fn mcp(&self) -> PathBuf {
        self.config.join("mcp.json")
    }

    pub(crate) fn trusted_mcp(&self) -> PathBuf {
        self.data.join("trusted-mcp.json")
    }

    pub(crate) fn mcp_answers(&self) -> PathBuf {
        self.data.join("mcp-answers.json")
    }

    pub(crate) fn trusted_projects(&self) -> PathBuf {
        self.data.join("trusted-projects.json")
    }

    /// From the ACP Registry.
    pub(crate) fn installed_agents(&self) -> PathBuf {
        self.data.join("agents")
    }

    pub(crate) fn caches(&self) -> PathBuf {
        self.data.join("cache")
    }

    /// Of the window's first screen.
    pub(crate) fn picture(&self) -> PathBuf {
        self.caches().join("picture.json")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.data.join("tiller.db")
    }

    pub(crate) fn locks(&self) -> PathBuf {
        self.data.join("locks")
    }

    /// The service holds a lock on it.
    pub(crate) fn seat(&self) -> PathBuf {
        self.locks().join("service")
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.locks().join("service.sock")
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    pub(crate) fn checkpoints(&self) -> PathBuf {
        self.data.join("checkpoints")
    }

    pub(crate) fn sample(&self) -> PathBuf {
        self.data.join("sample")
    }

    /// Where an agent is started only to say what it offers.
    pub(crate) fn empty_folder(&self) -> PathBuf {
        self.data.join("empty")
    }

    pub(crate) fn demo_sessions(&self) -> PathBuf {
        self.data.join("demo")
    }

    pub(crate) fn worktrees(&self) -> PathBuf {
        self.data.join("worktrees")
    }

    /// Their caches, temporary folders and agents' private state.
    pub(crate) fn sandboxes(&self) -> PathBuf {
        self.data.join("sandboxes")
    }

    pub(crate) fn removed_worktrees(&self) -> PathBuf {
        self.worktrees().join("removed")
    }

    /// The real paths of all that Tiller keeps. What is in the folders is listed too, since a project may be one of them.
    pub(crate) fn own_paths(&self) -> Vec<PathBuf> {
        let real = |folder: &PathBuf| dunce::canonicalize(folder).unwrap_or_else(|_| folder.clone());
        let home = Self { config: real(&self.config), data: real(&self.data) };
        let within = [
            Self::settings,
            Self::mcp,
            Self::trusted_mcp,
            Self::mcp_answers,
            Self::trusted_projects,
            Self::installed_agents,
            Self::caches,
            Self::database,
            Self::locks,
            Self::logs,
            Self::checkpoints,
            Self::demo_sessions,
            Self::worktrees,
            Self::histories,
            Self::sandboxes,
            Self::webview,
        ];
        let journals = ["db-wal", "db-shm", "db-journal"].map(|extension| home.database().with_extension(extension));
        within.map(|path| path(&home)).into_iter().chain(journals).chain([home.config, home.data]).collect()
    }

    /// The built-in agent's sessions.
    pub(crate) fn histories(&self) -> PathBuf {
        self.data.join("histories")
    }

    /// The webview's caches.
    pub fn webview(&self) -> PathBuf {
        self.data.join("webview")
    }
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
