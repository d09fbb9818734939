//! Where a work tree's branch stands, against its base and its remote.

use serde::Serialize;
use tiller_checkpoints::Git;
use ts_rs::TS;

use super::conflicts::{Conflict, conflicts};
use super::git::top_of;
use super::layout::Layout;
use super::operation::Operation;
use crate::Result;

const MAX_COMMITS: &str = "--max-count=100";

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "BranchPosition")]
pub struct Position {
    /// The top folder of the work tree.
    pub top: String,
    /// Null with a detached head.
    pub branch: Option<String>,
    /// Null before the first commit.
    pub head: Option<String>,
    /// The branch that this one is to be merged into.
    pub base: Option<Distance>,
    /// Where a push goes.
    pub remote: Option<String>,
    /// Null if the remote has no such branch, as far as the last fetch knows.
    pub pushed: Option<Distance>,
    /// The latest of those that the base lacks, newest first.
    pub commits: Vec<Commit>,
    pub operation: Option<Operation>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Distance {
    /// Such as `main` or `origin/main`.
    pub name: String,
    /// Set if it is a remote's branch.
    pub remote: Option<String>,
    pub ahead: u32,
    pub behind: u32,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

impl Distance {
    pub(crate) fn reference(&self) -> String {
        format!("refs/{}/{}", if self.remote.is_some() { "remotes" } else { "heads" }, self.name)
    }

    /// As the remote calls it.
    pub(crate) fn branch(&self) -> &str {
        self.remote.as_ref().map_or(&self.name, |remote| &self.name[remote.len() + 1..])
    }

    /// `None` unless `reference` is a branch that exists.
    fn to(git: &Git, reference: &str, remotes: &[&str]) -> Result<Option<Self>> {
        let tracking = reference.strip_prefix("refs/remotes/");
        let Some(name) = tracking.or(reference.strip_prefix("refs/heads/")) else { return Ok(None) };
        let is_its = |remote: &&&str| tracking.is_some_and(|name| name.starts_with(&format!("{remote}/")));
        let remote = remotes.iter().find(is_its).map(|remote| (*remote).to_owned());
        let counts = git.find(&["rev-list", "--left-right", "--count", &format!("HEAD...{reference}"), "--"])?;
        let counts = counts.as_deref().and_then(|counts| counts.split_once('\t'));
        let distance = |(ahead, behind): (&str, &str)| {
            Some(Self { name: name.into(), remote, ahead: ahead.parse().ok()?, behind: behind.parse().ok()? })
        };
        Ok(counts.and_then(distance))
    }
}

impl Position {
    /// `project` is where a worktree was made from, if git's folder is in one.
    pub(crate) fn of(git: &Git, project: Option<&str>) -> Result<Self> {
        let top = top_of(git)?;
        let own = top.find(&["symbolic-ref", "--quiet", "HEAD"])?;
        let branch = own.as_deref().and_then(|own| own.strip_prefix("refs/heads/")).map(str::to_owned);
        let remotes = top.run(&["remote"])?;
        let remotes: Vec<_> = remotes.lines().collect();
        let remote = push_remote(&top, branch.as_deref(), &remotes)?;
        let mut base = None;
        for reference in bases(&top, project, &remotes, remote.as_deref())? {
            if base.is_none() && Some(&reference) != own.as_ref() {
                base = Distance::to(&top, &reference, &remotes)?;
            }
        }
        let theirs =
            remote.as_ref().zip(branch.as_ref()).map(|(remote, branch)| format!("refs/remotes/{remote}/{branch}"));
        let operation = Operation::in_progress(&top);
        Ok(Self {
            top: top.folder().to_string_lossy().into(),
            head: top.find(&["rev-parse", "--quiet", "--verify", "--short", "HEAD"])?,
            pushed: theirs.map(|theirs| Distance::to(&top, &theirs, &remotes)).transpose()?.flatten(),
            commits: base.as_ref().map(|base| commits_since(&top, base)).transpose()?.unwrap_or_default(),
            conflicts: if operation.is_some() { conflicts(&top)? } else { Vec::new() },
            operation,
            branch,
            remote,
            base,
        })
    }
}

fn push_remote(git: &Git, branch: Option<&str>, remotes: &[&str]) -> Result<Option<String>> {
    let fallback = remotes.iter().find(|remote| **remote == "origin").or(remotes.first()).map(|it| (*it).to_owned());
    let Some(branch) = branch.filter(|_| remotes.len() > 1) else { return Ok(fallback) };
    for key in [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{branch}.remote")] {
        if let Some(remote) = git.find(&["config", key])?.filter(|remote| remotes.contains(&remote.as_str())) {
            return Ok(Some(remote));
        }
    }
    Ok(fallback)
}

/// The references that may be the base, the likeliest first.
fn bases(top: &Git, project: Option<&str>, remotes: &[&str], pushed_to: Option<&str>) -> Result<Vec<String>> {
    let mut bases = Vec::new();
    if let Some(project) = project {
        bases.extend(Layout::of(top.folder()).base_branch());
        bases.extend(top.at(project).find(&["symbolic-ref", "--quiet", "HEAD"])?);
    }
    // In a fork, that is where pull requests go.
    if let Some(remote) = remotes.iter().copied().find(|remote| *remote == "upstream").or(pushed_to) {
        bases.extend(top.find(&["symbolic-ref", "--quiet", &format!("refs/remotes/{remote}/HEAD")])?);
        bases.extend(["main", "master"].map(|name| format!("refs/remotes/{remote}/{name}")));
    }
    bases.extend(["main", "master"].map(|name| format!("refs/heads/{name}")));
    Ok(bases)
}

fn commits_since(git: &Git, base: &Distance) -> Result<Vec<Commit>> {
    let range = format!("{}..HEAD", base.reference());
    let lines = git.run(&["rev-list", MAX_COMMITS, "--no-commit-header", "--format=%h %s", &range, "--"])?;
    let commit = |(id, subject): (&str, &str)| Commit { id: id.into(), subject: subject.into() };
    Ok(lines.lines().filter_map(|line| line.split_once(' ')).map(commit).collect())
}
