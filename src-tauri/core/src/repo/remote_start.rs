//! Where an agent that clones the repository can begin, and what it does not see from there.

use std::path::Path;

use tiller_checkpoints::Git;

use super::compare_page::web_address;
use super::git::{check_is_repository, git_in, top_of};
use super::position::Position;
use crate::agents::Agents;
use crate::model::{RemoteStart, plural};
use crate::{Error, Result};

pub(crate) struct Outset {
    pub start: RemoteStart,
    /// The folder's own branch, if the start is another.
    pub unpushed: Option<String>,
    /// Such as "2 unpushed commits".
    pub unseen: Option<String>,
}

impl Outset {
    /// `fixed` is the start of an agent that has begun.
    pub async fn of(agents: &Agents, folder: &Path, fixed: Option<RemoteStart>) -> Result<Self> {
        let git = git_in(agents, folder).await?;
        let look = move || {
            let (start, unpushed) = fixed.map_or_else(|| choose_start(&git), |start| Ok((start, None)))?;
            Ok(Self { unseen: unseen_from(&git, &start)?, start, unpushed })
        };
        tokio::task::spawn_blocking(look).await?
    }
}

/// The folder's branch if that has been pushed, else the one that it comes from.
fn choose_start(git: &Git) -> Result<(RemoteStart, Option<String>)> {
    let refuse = |what: String| Error::Usage(format!("This agent works on a clone of the project's remote. {what}"));
    check_is_repository(git).map_err(|error| refuse(error.to_string()))?;
    let Position { branch: own, remote, base, .. } = Position::of(git, None)?;
    let remote = remote.ok_or_else(|| refuse("There is none: add one with `git remote add`, and push.".into()))?;
    // An `insteadOf` rule may spell out a short form, or lead from the host's address to a mirror.
    let spellings =
        [git.find(&["remote", "get-url", "--", &remote])?, git.find(&["config", &format!("remote.{remote}.url")])?];
    let url = spellings.iter().flatten().find_map(|url| web_address(url));
    let url = url.ok_or_else(|| refuse(format!("“{remote}” is not on a host that it can reach, such as GitHub.")))?;
    let tracking = format!("refs/remotes/{remote}/");
    let usual = git.find(&["symbolic-ref", "--quiet", &format!("{tracking}HEAD")])?;
    let usual = usual.as_deref().and_then(|usual| usual.strip_prefix(&tracking));
    for branch in [own.as_deref(), base.as_ref().map(|base| base.branch()), usual].into_iter().flatten() {
        let Some(commit) = git.commit_of(&format!("{tracking}{branch}"))? else { continue };
        let unpushed = own.clone().filter(|own| own != branch);
        return Ok((RemoteStart { url: url.into(), branch: branch.into(), remote, commit }, unpushed));
    }
    Err(refuse(format!("Nothing here has been pushed to “{remote}”. Push the branch, then retry.")))
}

/// `None` if the folder has nothing that `start` lacks.
fn unseen_from(git: &Git, start: &RemoteStart) -> Result<Option<String>> {
    let top = top_of(git)?;
    // Commits that a remote has may be the agent's own, merged since.
    let ahead = top.find(&["rev-list", "--count", "HEAD", "--not", &start.commit, "--remotes", "--"])?;
    let commits = ahead.and_then(|count| count.parse().ok()).filter(|count| *count > 0);
    let status = top.bytes(&["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall"], &[])?;
    let files = Some(status.iter().filter(|byte| **byte == 0).count()).filter(|count| *count > 0);
    let files = files.map(|count| format!("your uncommitted changes to {}", plural(count, "file")));
    let commits = commits.map(|count| plural(count, "unpushed commit"));
    let parts: Vec<_> = commits.into_iter().chain(files).collect();
    Ok((!parts.is_empty()).then(|| parts.join(" or ")))
}
