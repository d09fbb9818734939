//! Running git in one folder. It blocks.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use crate::error::{Context, Error, Result};
use crate::path::ProjectPath;

/// A repository's hooks and file monitor are its own programs, which Tiller does not run. Nor may files that
/// an agent has written make a folder pass for a repository, with settings of its own.
const SETTINGS: [&str; 6] =
    ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];
/// These would point git at another repository.
const NOT_INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    program: PathBuf,
    environment: BTreeMap<OsString, OsString>,
}

impl Git {
    pub fn new(folder: &Path, program: PathBuf, mut environment: BTreeMap<OsString, OsString>) -> Self {
        environment.retain(|name, _| !NOT_INHERITED.iter().any(|unwanted| name == unwanted));
        Self { folder: folder.into(), program, environment }.with_variable("GIT_TERMINAL_PROMPT", "0")
    }

    /// For looking at a repository unasked, which must not make a partial clone fetch what it lacks.
    pub fn offline(folder: &Path) -> Self {
        let git = Self::new(folder, "git".into(), std::env::vars_os().collect());
        git.with_variable("GIT_NO_LAZY_FETCH", "1").with_variable("GIT_ALLOW_PROTOCOL", "")
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn environment(&self) -> &BTreeMap<OsString, OsString> {
        &self.environment
    }

    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().into(), ..self.clone() }
    }

    pub fn with_variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.into(), value.as_ref().into());
        self
    }

    pub(super) fn spawn(&self, arguments: &[impl AsRef<OsStr>], errors: Stdio) -> Result<Child> {
        let mut git = Command::new(&self.program);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut git, 0x0800_0000); // CREATE_NO_WINDOW
        git.arg("-C").arg(&self.folder).args(SETTINGS).args(arguments).env_clear().envs(&self.environment);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn().to("run", &self.program)
    }

    /// Whatever its exit status.
    pub fn output(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Output> {
        let mut child = self.spawn(arguments, Stdio::piped())?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        std::thread::scope(|scope| {
            // Git may print before it has read it all. If it stops reading, its exit status says why.
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output().to("run", &self.program)
        })
    }

    pub fn bytes(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        let output = self.output(arguments, input)?;
        if !output.status.success() {
            return Err(Error::Failed(format!("Git failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
        }
        Ok(output.stdout)
    }

    /// What it printed, less the last line end.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.bytes(arguments, &[]).map(|printed| String::from_utf8_lossy(&printed).trim_end_matches('\n').into())
    }

    /// The same, for a question to which failing is the answer "none".
    pub fn find(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.output(arguments, &[])?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into()))
    }

    /// The paths that a command with `-z` lists.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<ProjectPath>> {
        Ok(ProjectPath::split_list(&self.bytes(arguments, &[])?))
    }

    /// Those of `paths` that git ignores. One that it tracks is not ignored.
    pub fn ignored(&self, paths: &[ProjectPath]) -> Result<Vec<ProjectPath>> {
        // The prefix keeps a name that begins with a colon from being read as a pattern. It exits with 1 for "none".
        let input: Vec<u8> = paths.iter().flat_map(|path| [b"./", path.bytes(), b"\0"].concat()).collect();
        let printed = self.output(&["check-ignore", "--stdin", "-z"], &input)?.stdout;
        let names = printed.split(|byte| *byte == 0).filter_map(|name| name.strip_prefix(b"./"));
        Ok(names.filter_map(ProjectPath::from_git).collect())
    }

    pub fn commit_of(&self, name: &str) -> Result<Option<String>> {
        self.find(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
    }

    /// The id of the tree with no files, which depends on the repository's hash.
    pub fn empty_tree(&self) -> Result<String> {
        self.run(&["hash-object", "-t", "tree", "--stdin"])
    }

    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        Ok(self.find(&["merge-base", "--is-ancestor", earlier, later])?.is_some())
    }
}
