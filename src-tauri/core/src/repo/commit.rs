//! Commits given contents and nothing else. It uses an index of its own, so what the user has staged stays out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tiller_checkpoints::{Blobs, Content, Git, GitDirectory, Kind, ProjectPath, TreeEntry, as_text};

use super::git::{check_is_repository, top_of};
use super::operation::Operation;
use super::tool::{Ran, Tool, text_file};
use crate::changes::with_change;
use crate::{Error, Result};

/// Fails with the reason why nothing can be committed now.
pub(crate) fn check_may_commit(git: &Git) -> Result<()> {
    check_is_repository(git)?;
    let top = top_of(git)?;
    if let Some(operation) = Operation::in_progress(&top) {
        return Err(Error::Usage(format!(
            "A {operation} is in progress, and a commit now would become part of it. Finish or abort it first."
        )));
    }
    let lock = GitDirectory::of(top.folder()).own.join("index.lock");
    if lock.exists() {
        return Err(Error::Usage(format!("Another git is at work here. If none is, delete {}.", lock.display())));
    }
    check_identity(git)
}

pub(super) fn check_identity(git: &Git) -> Result<()> {
    if git.find(&["var", "GIT_AUTHOR_IDENT"])?.and(git.find(&["var", "GIT_COMMITTER_IDENT"])?).is_none() {
        return Err(Error::Usage(
            "Git does not know who you are. Run `git config --global user.name \"Your Name\"` and \
             `git config --global user.email you@example.com`, then try again."
                .into(),
        ));
    }
    Ok(())
}

pub(crate) struct PreparedCommit {
    top: Git,
    parent: Option<String>,
    scratch: TempDir,
    /// By path from the top. `None` deletes the file.
    entries: BTreeMap<ProjectPath, Option<TreeEntry>>,
    /// Those that have edits of the user's too.
    shared: Vec<ProjectPath>,
}

pub(crate) struct MadeCommit {
    pub id: String,
    pub notes: Vec<String>,
}

impl PreparedCommit {
    /// `files` count from git's folder, and are as they would be on disk. This blocks.
    pub fn new(
        git: &Git,
        parent: Option<String>,
        files: Vec<(ProjectPath, Option<Content>)>,
        shared: &[ProjectPath],
    ) -> Result<Self> {
        let top = top_of(git)?;
        let prefix = PathBuf::from(git.run(&["rev-parse", "--show-prefix"])?);
        let own = GitDirectory::of(top.folder()).own;
        let scratch = TempDir::with_prefix_in("tiller-", &own).map_err(|error| Error::io("write to", &own, error))?;
        let mut entries = BTreeMap::new();
        for (path, content) in files {
            let path = ProjectPath::new(path.under(&prefix))?;
            let entry = content.map(|content| store(&top, &content, Some(&path))).transpose()?;
            entries.insert(path, entry);
        }
        let shared = shared.iter().filter_map(|path| ProjectPath::new(path.under(&prefix)).ok()).collect();
        let prepared = Self { top, parent, scratch, entries, shared };
        // A copy knows the files' times, which spares git reading them all.
        if own.join("index").exists() {
            std::fs::copy(own.join("index"), prepared.index()).map_err(|error| Error::io("copy", &own, error))?;
        }
        let apart = prepared.top.clone().with_variable("GIT_INDEX_FILE", prepared.index());
        match &prepared.parent {
            Some(parent) => apart.run(&["read-tree", "--reset", "--no-recurse-submodules", parent])?,
            None => apart.run(&["read-tree", "--empty"])?,
        };
        stage(&apart, &prepared.entries)?;
        Ok(prepared)
    }

    pub async fn commit(&self, executable: &Path, message: &str) -> Result<Ran> {
        let message = text_file(message)?;
        let git = Tool::git(executable, &self.top).with_variable("GIT_INDEX_FILE", self.index());
        git.run(&["commit", "--quiet", "--file", &message.to_string_lossy()]).await
    }

    /// Brings the user's index up to the new commit. This blocks.
    pub fn settle(self) -> Result<MadeCommit> {
        let id = self.top.run(&["rev-parse", "--short", "HEAD"])?;
        let committed = TreeEntry::differences(&self.top, self.parent.as_deref(), Some("HEAD"))?;
        let by_hooks = committed.iter().filter(|(path, [_, new])| self.entries.get(*path) != Some(new));
        let note = |(path, _): (&ProjectPath, _)| {
            let warning = " It may have staged your own edits to that file too: see `git show`.";
            let warning = if self.shared.contains(path) { warning } else { "" };
            format!("A hook changed what the commit holds of {path}.{warning}")
        };
        let mut notes: Vec<_> = by_hooks.map(note).collect();
        if let Err(error) = self.restage(committed) {
            notes.push(format!("The index was not updated, so `git status` shows the commit as undone there. {error}"));
        }
        Ok(MadeCommit { id, notes })
    }

    fn restage(&self, committed: BTreeMap<ProjectPath, [Option<TreeEntry>; 2]>) -> Result<()> {
        let index = TreeEntry::in_index(&self.top)?;
        let mut blobs = Blobs::open(&self.top)?;
        let mut entries = BTreeMap::new();
        for (path, [old, new]) in committed {
            let staged = index.get(&path);
            if staged == old.as_ref() || staged == new.as_ref() {
                entries.insert(path, new);
            } else if let (Some(staged), Some(old), Some(new)) = (staged, old, new)
                && let (Some(staged), Some(old), Some(new)) =
                    (blobs.read(staged)?, blobs.read(&old)?, blobs.read(&new)?)
                && let [Some(text), Some(before), Some(after)] = [&staged, &old, &new].map(|it| as_text(&it.bytes))
            {
                let mode = if staged.mode == old.mode { new.mode } else { staged.mode };
                let both = Content { bytes: with_change(text, before, after)?.into_bytes(), kind: staged.kind, mode };
                entries.insert(path, Some(store(&self.top, &both, None)?));
            }
        }
        stage(&self.top, &entries)?;
        // It exits with 1 where files have changes, which is no failure.
        self.top.output(&["update-index", "-q", "--refresh"], &[]).map(drop).map_err(Error::from)
    }

    fn index(&self) -> PathBuf {
        self.scratch.path().join("index")
    }
}

/// With a `path`, it goes through that path's filters.
fn store(git: &Git, content: &Content, path: Option<&ProjectPath>) -> Result<TreeEntry> {
    let filters =
        path.filter(|_| content.kind == Kind::File).map_or("--no-filters".into(), |path| format!("--path={path}"));
    let id = git.bytes(&["hash-object", "-w", "--stdin", &filters], &content.bytes)?;
    let mode = match content.kind {
        Kind::Symlink => "120000",
        _ if content.mode & 0o100 != 0 => "100755",
        _ => "100644",
    };
    Ok(TreeEntry { mode: mode.into(), id: String::from_utf8_lossy(id.trim_ascii()).into() })
}

fn stage(git: &Git, entries: &BTreeMap<ProjectPath, Option<TreeEntry>>) -> Result<()> {
    let mut removals = Vec::new();
    let mut additions = Vec::new();
    for (path, entry) in entries {
        match entry {
            Some(TreeEntry { mode, id }) => {
                additions.extend([format!("{mode} {id}\t").as_bytes(), path.bytes(), b"\0"].concat())
            }
            None => removals.extend([path.bytes(), b"\0"].concat()),
        }
    }
    git.bytes(&["update-index", "--force-remove", "-z", "--stdin"], &removals)?;
    git.bytes(&["update-index", "--add", "--replace", "-z", "--index-info"], &additions).map(drop).map_err(Error::from)
}
