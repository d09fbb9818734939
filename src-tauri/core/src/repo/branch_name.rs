//! Whether a name will do for a new branch.

use tiller_checkpoints::Git;

use crate::{Error, Result};

/// Git looks for other references under these, so a branch there is taken for one of them.
const RESERVED: [&str; 5] = ["origin", "refs", "heads", "remotes", "tags"];

pub(super) fn check(git: &Git, name: &str) -> Result<()> {
    match objection(git, name)? {
        Some(why) => Err(Error::Usage(why)),
        None => Ok(()),
    }
}

fn objection(git: &Git, name: &str) -> Result<Option<String>> {
    let is_special = name.starts_with('-') || matches!(name, "HEAD" | "@");
    if is_special || git.find(&["check-ref-format", &format!("refs/heads/{name}")])?.is_none() {
        return Ok(Some(format!("Git does not allow “{name}” as the name of a branch. Choose another.")));
    }
    let is_in = |path: &str, folder: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
    let branches = git.run(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
    let remotes = git.run(&["remote"])?;
    let why = if branches.lines().any(|other| other == name) {
        format!("There is a branch called {name} already.")
    } else if let Some(other) = branches.lines().find(|other| is_in(name, other) || is_in(other, name)) {
        format!("Git cannot have a branch called {name} beside the branch {other}.")
    } else if let Some(folder) = remotes.lines().chain(RESERVED).find(|folder| is_in(name, folder)) {
        format!("A branch whose name begins with {folder}/ would be taken for a remote branch or another reference.")
    } else if git.commit_of(&format!("refs/tags/{name}"))?.is_some() {
        format!("There is a tag called {name} already.")
    } else {
        return Ok(None);
    };
    Ok(Some(format!("{why} Choose another name.")))
}
