//! Runs git or gh for the user as their terminal would: with their hooks, signing and logins, but with nobody to ask.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tiller_checkpoints::Git;

use crate::model::{plain_output, plural};
use crate::os::Environment;
use crate::{Error, Result};

/// A hook may run a project's tests.
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);
/// Of the end of what it printed.
const KEPT_BYTES: u64 = 8 << 20;

pub(crate) struct Tool {
    /// Tiller's own, which supervises the program.
    executable: PathBuf,
    program: PathBuf,
    folder: PathBuf,
    environment: Environment,
    time_limit: Duration,
}

pub(crate) struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub errors: String,
}

impl Tool {
    pub fn git(executable: &Path, git: &Git) -> Self {
        Self {
            executable: executable.into(),
            program: git.program().into(),
            folder: git.folder().into(),
            environment: git.environment().clone(),
            time_limit: TIME_LIMIT,
        }
    }

    /// Another program in the same place. `None` if it is not installed.
    pub fn other(self, name: &str, time_limit: Duration) -> Option<Self> {
        let program = which::which_in(name, self.environment.get(OsStr::new("PATH")), "/").ok()?;
        Some(Self { program, time_limit, ..self })
    }

    pub fn with_variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.into(), value.as_ref().into());
        self
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<Ran> {
        match tokio::time::timeout(self.time_limit, self.wait_for(arguments)).await {
            Ok(ran) => ran.map_err(|error| Error::io("run", &self.program, error)),
            Err(_) => Err(Error::Failed(format!(
                "{} was ended after {}. Try it in a terminal, where it can ask you for what it waits for.",
                self.program.display(),
                plural(self.time_limit.as_secs() as usize / 60, "minute")
            ))),
        }
    }

    async fn wait_for(&self, arguments: &[&str]) -> io::Result<Ran> {
        // A pipe would stay open for as long as a daemon that it starts, such as ssh's or gpg's.
        let out = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        let mut command = crate::os::supervised(&self.executable, &self.program);
        command.args(arguments).current_dir(&self.folder).env_clear().envs(&self.environment);
        command.env("PWD", &self.folder).env("GIT_EDITOR", "true").kill_on_drop(cfg!(windows));
        command.env(crate::os::LEAVE_DAEMONS, "1").env_remove(crate::os::ADOPTER);
        let mut child = command.stdin(Stdio::piped()).stdout(out.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let _keeps_it_alive = child.stdin.take();
        let code = child.wait().await?.code();
        Ok(Ran { code, out: end_of(out)?, errors: end_of(errors)? })
    }
}

impl Ran {
    pub fn is_success(&self) -> bool {
        self.code == Some(0)
    }

    /// For a person or an agent to read.
    pub fn output(&self) -> String {
        plain_output(&format!("{}\n{}", self.out.trim_end(), self.errors)).trim_matches('\n').into()
    }
}

fn end_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A file for a program to read a long text from.
pub(super) fn text_file(text: &str) -> Result<tempfile::TempPath> {
    let written = tempfile::NamedTempFile::new().and_then(|mut file| {
        io::Write::write_all(&mut file, text.as_bytes())?;
        Ok(file.into_temp_path())
    });
    written.map_err(|error| Error::io("write to", &std::env::temp_dir(), error))
}
