//! Finds the worktree's commits that the project took by a squash or a cherry-pick, which leave no past in common.

use tiller_checkpoints::{Content, Git, merge_files};

use super::brought::{Arrival, Crossing};
use super::layout::Layout;
use super::sides::Sides;
use crate::Result;

const LATEST: &str = "--max-count=10";

/// The latest committed version of the worktree's file whose changes the project's file has, or has had.
pub(super) fn crossing(project: &Git, layout: &Layout, sides: &Sides) -> Result<Option<Crossing>> {
    let worktree = project.at(&layout.root);
    let (Some(ours), Some(theirs)) = (project.commit_of("HEAD")?, worktree.commit_of("HEAD")?) else { return Ok(None) };
    let path = sides.worktree.path.to_string();
    let Some(like) = sides.project.content.as_ref().or(sides.base.as_ref()) else { return Ok(None) };
    let like = like.clone().as_git_sees();
    let versions = |tip: &str, without: &str| -> Result<Vec<Content>> {
        let began = layout.base_reference();
        let listing = ["--literal-pathspecs", "rev-list", LATEST, tip, "--not", without, &began, "--", &path];
        let mut versions = Vec::new();
        for commit in project.find(&listing)?.unwrap_or_default().lines() {
            let shown = project.output(&["cat-file", "--filters", &format!("{commit}:{path}")], &[])?;
            versions.extend(shown.status.success().then_some(Content { bytes: shown.stdout, ..like }));
        }
        Ok(versions)
    };
    let committed = versions(&theirs, &ours)?;
    if committed.is_empty() {
        return Ok(None);
    }
    let mut had = versions(&ours, &theirs)?;
    had.extend(sides.project.content.is_some().then(|| like.clone()));
    let base = sides.base.as_ref();
    let was_taken = |version: &Content| {
        let holds_it =
            |had: &Content| merge_files(base, Some(had), Some(version)).is_ok_and(|it| it.as_ref() == Some(had));
        base != Some(version) && had.iter().any(holds_it)
    };
    let arrival = Some(Arrival { replaced: None, base: base.map(Content::version), at: 0 });
    let taken = committed.into_iter().find(was_taken);
    Ok(taken.map(|content| Crossing { path: sides.worktree.path.clone(), content: Some(content), arrival }))
}
