//! Bringing a worktree's changes into the project's files. The project's branch and index stay as they are.
//!
//! Both sides are taken as they are on disk, and merged against a base: the commit that the worktree began at, and
//! later what was last brought back.

use serde::Serialize;
use ts_rs::TS;

use super::git::{Git, Snapshot, failure};
use crate::model::{FileChange, FileDiff};
use crate::store::Worktree;
use crate::{Error, Result};

const MAX_DIFF_BYTES: usize = 2 << 20;
const REPOSITORY_MODE: &str = "160000";

#[derive(Debug, Clone, Serialize, TS)]
pub struct Preview {
    /// Git's ids for the project's files as they are, and as they would be.
    pub from: String,
    pub to: String,
    pub files: Vec<IncomingFile>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct IncomingFile {
    /// From the top of the repository.
    pub path: String,
    pub change: IncomingChange,
    /// Both sides changed it. Text gets conflict markers.
    pub conflict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum IncomingChange {
    Added,
    Changed,
    Deleted,
    /// The worktree's version cannot be brought back, as when both sides changed a binary file.
    LeftBehind,
}

pub(crate) struct Merge {
    pub preview: Preview,
    project: Snapshot,
    base_name: String,
    /// The worktree's files, as a commit.
    incoming: String,
}

/// A reference of Tiller's own, which keeps a commit from being collected.
pub(crate) fn reference(worktree: &Worktree, name: &str) -> String {
    format!("refs/{}/{name}", worktree.branch)
}

impl Merge {
    /// `git` is at the top of the project's repository.
    pub async fn prepare(git: &Git, worktree: &Worktree) -> Result<Self> {
        let [base_name, ours, theirs] = ["base", "project", "worktree"].map(|name| reference(worktree, name));
        let (project, changed) = (git.snapshot().await?, git.at(&worktree.root).snapshot().await?);
        let incoming = git.commit(&changed.tree, &base_name).await?;
        // Conflict markers carry the names that the sides are given by.
        git.run(&["update-ref", &ours, &git.commit(&project.tree, &base_name).await?]).await?;
        git.run(&["update-ref", &theirs, &incoming]).await?;
        let merged =
            git.output(&["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &ours, &theirs]).await?;
        git.run(&["update-ref", "-d", &ours]).await?;
        git.run(&["update-ref", "-d", &theirs]).await?;

        let printed = String::from_utf8_lossy(&merged.stdout);
        let mut fields = printed.split_terminator('\0');
        let to = match (merged.status.code(), fields.next()) {
            (Some(0 | 1), Some(tree)) => tree.to_owned(),
            (Some(128 | 129), _) if merged.stderr.starts_with(b"usage") => {
                return Err(Error::Usage("Bringing changes back needs git 2.38 or later. Upgrade git.".into()));
            }
            _ => return Err(failure(&merged)),
        };
        let mut conflicts: Vec<&str> = fields.collect();
        let mut files = Vec::new();
        let listing = git.run(&["diff-tree", "-r", "-z", "--no-renames", &project.tree, &to]).await?;
        let mut fields = listing.split_terminator('\0');
        while let (Some(summary), Some(path)) = (fields.next(), fields.next()) {
            let change = match summary.chars().last() {
                _ if summary.split(' ').nth(1) == Some(REPOSITORY_MODE) => IncomingChange::LeftBehind,
                Some('A') => IncomingChange::Added,
                Some('D') => IncomingChange::Deleted,
                _ => IncomingChange::Changed,
            };
            let conflict = conflicts.extract_if(.., |each| *each == path).count() > 0;
            files.push(IncomingFile { path: path.into(), change, conflict });
        }
        let unwritten =
            |path: &str| IncomingFile { path: path.into(), change: IncomingChange::LeftBehind, conflict: true };
        files.extend(conflicts.into_iter().map(unwritten));
        files.sort_by_key(|file| !file.conflict);
        Ok(Self { preview: Preview { from: project.tree.clone(), to, files }, project, base_name, incoming })
    }

    pub async fn apply(&self) -> Result<()> {
        let (git, Preview { from, to, files }) = (&self.project.git, &self.preview);
        // Git would overwrite a file that the project ignores.
        let is_in_the_way = |file: &&IncomingFile| {
            let on_disk = git.folder.join(&file.path).symlink_metadata();
            file.change == IncomingChange::Added && on_disk.is_ok_and(|found| !found.is_dir())
        };
        if let Some(IncomingFile { path, .. }) = files.iter().find(is_in_the_way) {
            return Err(Error::Usage(format!(
                "The project has an ignored file {path}, which would be overwritten. Move it first."
            )));
        }
        git.run(&["read-tree", "-m", "-u", from, to]).await?;
        // What was left behind must go on counting as not brought back.
        if files.iter().all(|file| file.change != IncomingChange::LeftBehind) {
            git.run(&["update-ref", &self.base_name, &self.incoming]).await?;
        }
        Ok(())
    }
}

pub(crate) async fn diff(git: &Git, from: &str, to: &str, path: String) -> Result<Option<FileDiff>> {
    let mut sides = Vec::new();
    for tree in [from, to] {
        if tree.is_empty() || !tree.bytes().all(|letter| letter.is_ascii_hexdigit()) {
            return Err(Error::Usage("That is not a preview's id.".into()));
        }
        let name = format!("{tree}:{path}");
        let size = git.output(&["cat-file", "-s", &name]).await?;
        let Ok(size) = String::from_utf8_lossy(&size.stdout).trim().parse::<usize>() else {
            sides.push(None);
            continue;
        };
        if size > MAX_DIFF_BYTES {
            return Ok(None);
        }
        match String::from_utf8(git.output(&["cat-file", "blob", &name]).await?.stdout) {
            Ok(text) if !text.contains('\0') => sides.push(Some(text)),
            _ => return Ok(None),
        }
    }
    let (after, before) = (sides.pop().flatten().unwrap_or_default(), sides.pop().flatten());
    Ok(Some(tokio::task::spawn_blocking(move || FileChange { path, before, after, placed: true }.diff()).await?))
}
