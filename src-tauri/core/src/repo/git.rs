//! Running git in one folder.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use crate::agents::Agents;
use crate::{Error, Result};

/// A repository's hooks and file monitor are its own programs, which Tiller does not run.
const SETTINGS: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
/// These would point git at another repository.
const NOT_INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

#[derive(Clone)]
pub(crate) struct Git {
    pub folder: PathBuf,
    environment: BTreeMap<OsString, OsString>,
}

/// All the files of a working tree but the ignored ones, committed or not.
pub(crate) struct Snapshot {
    pub tree: String,
    /// Git with an index that holds them. The user's own index is not touched.
    pub git: Git,
    _index: tempfile::TempDir,
}

impl Git {
    pub async fn new(agents: &Agents, folder: impl AsRef<Path>) -> Self {
        let mut environment = agents.environment().await.clone();
        environment.retain(|name, _| !NOT_INHERITED.iter().any(|unwanted| name == OsStr::new(unwanted)));
        Self { folder: folder.as_ref().into(), environment }
    }

    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().into(), ..self.clone() }
    }

    pub async fn output(&self, arguments: &[&str]) -> Result<Output> {
        let program = which::which_in("git", self.environment.get(OsStr::new("PATH")), "/")
            .map_err(|_| Error::Usage("Worktrees need git, which was not found. Install git 2.38 or later.".into()))?;
        let mut git = crate::os::windowless(&program);
        git.arg("-C").arg(&self.folder).args(SETTINGS).args(arguments);
        git.env_clear().envs(&self.environment).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
        git.output().await.map_err(|error| Error::io("run", &program, error))
    }

    /// What it printed, less the last line end.
    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.output(arguments).await?;
        if !output.status.success() {
            return Err(failure(&output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
    }

    pub async fn succeeds(&self, arguments: &[&str]) -> Result<bool> {
        Ok(self.output(arguments).await?.status.success())
    }

    /// A commit of Tiller's own, which no branch has.
    pub async fn commit(&self, tree: &str, parent: &str) -> Result<String> {
        let author = ["-c", "user.name=Tiller", "-c", "user.email=tiller@localhost"];
        self.run(&[&author[..], &["commit-tree", "--no-gpg-sign", "-m", "Snapshot", "-p", parent, tree]].concat()).await
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        let folder = tempfile::tempdir().map_err(|error| Error::io("write in", &std::env::temp_dir(), error))?;
        let (real, index) =
            (self.folder.join(self.run(&["rev-parse", "--git-path", "index"]).await?), folder.path().join("index"));
        if real.exists() {
            copy_with_time(&real, &index).map_err(|error| Error::io("copy", &real, error))?;
        }
        let mut git = self.clone();
        git.environment.insert("GIT_INDEX_FILE".into(), index.into());
        git.run(&["add", "--all"]).await?;
        Ok(Snapshot { tree: git.run(&["write-tree"]).await?, git, _index: folder })
    }
}

/// Git goes by the index's time to tell which files may have changed in the instant that it was written.
fn copy_with_time(from: &Path, to: &Path) -> std::io::Result<()> {
    let modified = from.metadata()?.modified()?;
    std::fs::copy(from, to)?;
    std::fs::File::options().write(true).open(to)?.set_modified(modified)
}

pub(crate) fn failure(output: &Output) -> Error {
    Error::Failed(format!("Git failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
}
