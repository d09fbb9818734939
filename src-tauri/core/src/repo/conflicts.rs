//! The files that git could not merge, and how far each has got. Everything here blocks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Git, ProjectPath, as_text, read_content};
use ts_rs::TS;

use crate::{Error, Result};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Conflict {
    /// From the top of the repository.
    pub path: String,
    pub state: ConflictState,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ConflictState {
    Markers,
    /// These three are one side's file as it was, with nothing in it to show the conflict. `merge_choose` settles them.
    BothChanged,
    DeletedHere,
    DeletedThere,
    Resolved,
}

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum MergeSide {
    Ours,
    Theirs,
}

/// The ids of both sides' files.
#[derive(Default)]
struct Sides {
    ours: Option<String>,
    theirs: Option<String>,
}

/// `top` is git at the top of its work tree.
pub(super) fn conflicts(top: &Git) -> Result<Vec<Conflict>> {
    let conflict = |(path, sides): (String, Sides)| Ok(Conflict { state: state_of(top, &path, &sides)?, path });
    unmerged(top)?.into_iter().map(conflict).collect()
}

/// It refuses a file that holds anything of which git has no copy.
pub(super) fn choose(top: &Git, path: &str, side: MergeSide) -> Result<()> {
    let sides = unmerged(top)?.remove(path).ok_or_else(|| Error::Usage(format!("{path} is not in conflict.")))?;
    if matches!(state_of(top, path, &sides)?, ConflictState::Markers | ConflictState::Resolved) {
        return Err(Error::Usage(format!("{path} holds more than one side's version. Edit it instead.")));
    }
    let top = top.clone().with_variable("GIT_LITERAL_PATHSPECS", "1");
    match (side, sides) {
        (MergeSide::Ours, Sides { ours: Some(_), .. }) => top.run(&["checkout", "--ours", "--", path])?,
        (MergeSide::Theirs, Sides { theirs: Some(_), .. }) => top.run(&["checkout", "--theirs", "--", path])?,
        _ => return Ok(top.run(&["rm", "--force", "--", path]).map(drop)?),
    };
    Ok(top.run(&["update-index", "--add", "--", path]).map(drop)?)
}

fn unmerged(top: &Git) -> Result<BTreeMap<String, Sides>> {
    let mut paths = BTreeMap::<_, Sides>::new();
    for (summary, path) in top.run(&["ls-files", "--unmerged", "-z"])?.split('\0').filter_map(|it| it.split_once('\t'))
    {
        let sides = paths.entry(path.into()).or_default();
        match summary.split(' ').collect::<Vec<_>>()[..] {
            [_, id, "2"] => sides.ours = Some(id.into()),
            [_, id, "3"] => sides.theirs = Some(id.into()),
            _ => {}
        }
    }
    Ok(paths)
}

fn state_of(top: &Git, path: &str, Sides { ours, theirs }: &Sides) -> Result<ConflictState> {
    let content = ProjectPath::new(path).ok().and_then(|path| read_content(top.folder(), &path).ok().flatten());
    let text = content.as_ref().and_then(|content| as_text(&content.bytes)).unwrap_or_default();
    if text
        .trim_start_matches('\u{feff}')
        .lines()
        .any(|line| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> "))
    {
        return Ok(ConflictState::Markers);
    }
    let is_as_git_left_it = match top.folder().join(path).symlink_metadata() {
        Ok(metadata) if metadata.is_file() => {
            top.find(&["hash-object", "--", path])?.as_ref() == ours.as_ref().or(theirs.as_ref())
        }
        // A link or a submodule.
        Ok(_) => true,
        Err(_) => false,
    };
    Ok(match (ours, theirs) {
        _ if !is_as_git_left_it => ConflictState::Resolved,
        (Some(_), Some(_)) => ConflictState::BothChanged,
        (Some(_), None) => ConflictState::DeletedThere,
        (None, _) => ConflictState::DeletedHere,
    })
}
