//! Reading a repository's trees and files.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::command::Git;
use crate::error::{Context, Error, Result};
use crate::path::ProjectPath;
use crate::version::{Content, Kind, MAX_FILE_BYTES};

const SUBMODULE: &str = "160000";

/// A file, link or submodule in a commit.
#[derive(Debug, Clone, PartialEq)]
pub struct TreeEntry {
    pub mode: String,
    pub id: String,
}

impl TreeEntry {
    fn new(mode: &str, id: &str) -> Option<Self> {
        (mode != "000000").then(|| Self { mode: mode.into(), id: id.into() })
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }

    /// All that `tree` holds.
    pub fn list(git: &Git, tree: &str) -> Result<BTreeMap<ProjectPath, Self>> {
        let differences = Self::differences(git, None, Some(tree))?;
        Ok(differences.into_iter().filter_map(|(path, [_, entry])| Some((path, entry?))).collect())
    }

    /// What is staged, less the paths that are in conflict.
    pub fn in_index(git: &Git) -> Result<BTreeMap<ProjectPath, Self>> {
        let printed = git.bytes(&["ls-files", "--stage", "-z"], &[])?;
        let entry = |line: &[u8]| {
            let (summary, path) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
            let (mode, id) = str::from_utf8(summary).ok()?.strip_suffix(" 0")?.split_once(' ')?;
            Some((ProjectPath::from_git(&path[1..])?, Self::new(mode, id)?))
        };
        Ok(printed.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    pub fn submodules_in_index(git: &Git) -> Result<Vec<ProjectPath>> {
        let printed = git.bytes(&["ls-files", "--stage", "-z"], &[])?;
        let lines = printed.split(|byte| *byte == 0).filter(|line| line.starts_with(SUBMODULE.as_bytes()));
        let mut paths: Vec<_> =
            lines.filter_map(|line| ProjectPath::from_git(line.splitn(2, |byte| *byte == b'\t').nth(1)?)).collect();
        paths.dedup();
        Ok(paths)
    }

    /// What each path that differs holds in the two commits. `None` is a commit with no files. Paths count from
    /// git's folder, and those outside it are left out.
    pub fn differences(
        git: &Git,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<BTreeMap<ProjectPath, [Option<Self>; 2]>> {
        let tree = |commit: Option<&str>| match commit {
            Some(commit) => Ok(commit.to_owned()),
            None => git.empty_tree(),
        };
        let arguments = ["diff-tree", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules=none"];
        let printed = git.bytes(&[&arguments[..], &[&tree(old)?, &tree(new)?]].concat(), &[])?;
        let mut fields = printed.split(|byte| *byte == 0);
        let mut differences = BTreeMap::new();
        while let (Some(summary), Some(path)) = (fields.next(), fields.next()) {
            let summary = String::from_utf8_lossy(summary);
            let words: Vec<_> = summary.trim_start_matches(':').split(' ').collect();
            if let ([old_mode, new_mode, old_id, new_id, _], Some(path)) = (&words[..], ProjectPath::from_git(path)) {
                differences.insert(path, [Self::new(old_mode, old_id), Self::new(new_mode, new_id)]);
            }
        }
        Ok(differences)
    }
}

/// One git process that hands out any number of files, as they are stored: no filter runs.
pub struct Blobs {
    git: Git,
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn open(git: &Git) -> Result<Self> {
        let mut child = git.spawn(&["cat-file", "--batch"], Stdio::null())?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| Error::Failed("Git was started without its pipes.".into()))?;
        Ok(Self { git: git.clone(), child, requests, answers: BufReader::new(answers) })
    }

    /// `None` if the repository lacks it, or it is a submodule or too large for a checkpoint.
    pub fn read(&mut self, entry: &TreeEntry) -> Result<Option<Content>> {
        if entry.is_submodule() {
            return Ok(None);
        }
        let bytes = self.ask(&entry.id).to("read the history of", self.git.folder())?;
        Ok(bytes.map(|bytes| match entry.mode.as_str() {
            "120000" => Content { kind: Kind::Symlink, mode: 0, bytes },
            "100755" => Content { kind: Kind::File, mode: 0o755, bytes }.as_git_sees(),
            _ => Content { kind: Kind::File, mode: 0o644, bytes },
        }))
    }

    fn ask(&mut self, id: &str) -> io::Result<Option<Vec<u8>>> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok()) else {
            return Ok(None);
        };
        // A line end follows the content.
        let mut answer = self.answers.by_ref().take(size + 1);
        if size > MAX_FILE_BYTES {
            return io::copy(&mut answer, &mut io::sink()).map(|_| None);
        }
        let mut bytes = vec![0; size as usize + 1];
        answer.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for Blobs {
    /// Either fails only if git has ended already.
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
