//! The branch that an agent has pushed from elsewhere: fetching it, and what it changes. No file of the folder is touched.

use std::path::Path;

use tiller_checkpoints::{Blobs, Change, Checkpoints, Content, Git, Item, Kind, ProjectPath, TreeEntry};
use tokio::task::spawn_blocking;

use super::git::top_of;
use super::snapshot::MAX_COMPARED_FILES;
use super::tool::Tool;
use crate::model::{RemoteBranch, ending};
use crate::{Error, Result};

const MAX_OUTPUT_BYTES: usize = 500;

/// It comes from the project's own remote, whatever address the agent gives.
pub(crate) async fn fetch_remote_branch(executable: &Path, git: &Git, branch: &RemoteBranch) -> Result<()> {
    let (checking, checked) = (git.clone(), branch.clone());
    spawn_blocking(move || reference_of(&checking, &checked)).await??;
    let tool = Tool::git(executable, git);
    let remote = &branch.start.remote;
    let fetch = async |name: &str| {
        let both_ends = format!("+refs/heads/{name}:refs/remotes/{remote}/{name}");
        tool.run(&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", remote, &both_ends]).await
    };
    let fetched = fetch(&branch.name).await?;
    if !fetched.is_success() {
        let why = ending(&fetched.output(), MAX_OUTPUT_BYTES);
        return Err(Error::Failed(format!("The branch {} could not be fetched from {remote}. {why}", branch.name)));
    }
    // Otherwise what others had pushed before the agent began would count as its work.
    if !fetch(&branch.start.branch).await?.is_success() {
        tracing::info!("the branch that an agent began at was not fetched");
    }
    Ok(())
}

/// Paths count from the repository's top, since the agent has all of it. `only` narrows it to one. This blocks.
pub(crate) fn remote_changes(
    git: &Git,
    branch: &RemoteBranch,
    checkpoints: &Checkpoints,
    only: Option<&str>,
) -> Result<Vec<Change>> {
    let top = top_of(git)?;
    let tip = top.commit_of(&reference_of(&top, branch)?)?;
    let tip = tip.ok_or_else(|| Error::Usage(format!("The branch {} has not been fetched.", branch.name)))?;
    let base = format!("refs/remotes/{}/{}", branch.start.remote, branch.start.branch);
    // Once the branch is merged, only the commit that was noted tells where it began.
    let fork = match top.find(&["merge-base", &base, &tip])?.filter(|fork| *fork != tip) {
        Some(fork) => Some(fork),
        None => top.find(&["merge-base", &branch.start.commit, &tip])?,
    };
    let only = only.map(ProjectPath::new).transpose()?;
    let differences = TreeEntry::differences(&top, fork.as_deref(), Some(&tip))?.into_iter();
    let differences: Vec<_> = differences.filter(|(path, _)| only.as_ref().is_none_or(|only| only == path)).collect();
    if differences.len() > MAX_COMPARED_FILES {
        return Err(Error::Usage(format!(
            "More than {MAX_COMPARED_FILES} files differ, which is too many to show. Look at {} with git.",
            branch.tracking_name()
        )));
    }
    let mut blobs = Blobs::open(&top)?;
    let mut changes = Vec::new();
    checkpoints.store_many(|store| {
        for (path, [old, new]) in differences {
            let mut version = |entry: Option<TreeEntry>| {
                let Some(entry) = entry else { return Ok::<_, Error>(None) };
                let content = blobs.read(&entry)?.unwrap_or_else(|| stand_in(&entry));
                Ok(Some(store(&content)?))
            };
            changes.push(Change::undone_by(&Item::new(path, version(new)?, version(old)?)));
        }
        Ok::<_, Error>(())
    })?;
    Ok(changes)
}

/// For what has no content to show, so that its change is still listed.
fn stand_in(entry: &TreeEntry) -> Content {
    let what = if entry.is_submodule() { "Subproject commit" } else { "Too large to show: object" };
    let bytes = format!("{what} {}\n", entry.id).into_bytes();
    Content { kind: Kind::File, mode: 0o644, bytes }
}

/// The name is the agent's word, so it must be a branch's and nothing more.
fn reference_of(git: &Git, branch: &RemoteBranch) -> Result<String> {
    let reference = format!("refs/remotes/{}", branch.tracking_name());
    let is_name = branch.name != "HEAD" && !branch.name.contains('\0');
    if is_name && git.find(&["check-ref-format", &reference])?.is_some() {
        return Ok(reference);
    }
    Err(Error::Failed(format!("The agent calls its branch “{}”, which is no name for one.", branch.name)))
}
