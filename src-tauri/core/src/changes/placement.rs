//! An agent's diff may be a fragment, or call an existing file new. Placing it in the file gives the true change.

use std::path::{Path, PathBuf};

use tiller_checkpoints::merge_text;

use super::{TextFile, normalise};
use crate::model::{FileChange, Target, shown_path};

/// A diff as an agent reports it. An empty `old` means that `new` is the whole file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Edit {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

/// What the edits that an agent asks permission for would do to one file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Proposal {
    /// `None` if the path cannot be followed.
    pub target: Option<Target>,
    pub change: FileChange,
    /// The agent sent the whole file, not a fragment of it.
    whole: bool,
}

/// `shown` is what the card showed before, when the file may have changed since. `overwrites` says that the agent would
/// then replace the whole file regardless.
pub(crate) fn propose(edits: &[Edit], project: &Path, shown: &[Proposal], overwrites: bool) -> Vec<Proposal> {
    let proposals = by_file(edits, project).into_iter().flat_map(|(target, edits)| {
        let earlier = shown.iter().find(|proposal| proposal.whole && proposal.target == target);
        let placed = target.as_ref().and_then(|target| {
            let before = TextFile::read(target).ok()?.map(|file| file.text());
            let text = before.clone().unwrap_or_default();
            let whole = earlier.is_some() || matches!(edits[..], [edit] if normalise(&edit.old) == text);
            let after = match earlier.map(|earlier| &earlier.change) {
                Some(FileChange { before: Some(base), after, .. }) if !overwrites => {
                    merge_text(base, &text, after).unwrap_or_else(|| after.clone())
                }
                Some(earlier) => earlier.after.clone(),
                None => edits
                    .iter()
                    .try_fold(text, |text, edit| substitute(&text, &edit.old, &edit.new, edit.everywhere))?,
            };
            Some((FileChange { path: target.shown.clone(), before, after, placed: true }, whole))
        });
        let changes = match placed {
            Some(placed) => vec![placed],
            None => edits.iter().map(|edit| (fragment(edit, target.as_ref(), project), false)).collect(),
        };
        changes.into_iter().map(move |(change, whole)| Proposal { target: target.clone(), change, whole })
    });
    proposals.collect()
}

/// The change that edits have made, found by taking them out of the file again.
pub(crate) fn applied(edits: &[Edit], project: &Path) -> Vec<FileChange> {
    let changes = by_file(edits, project).into_iter().flat_map(|(target, edits)| {
        let placed = target.as_ref().and_then(|target| {
            let after = TextFile::read(target).ok()??.text();
            let undo = |text: String, edit: &&Edit| substitute(&text, &edit.new, &edit.old, false);
            let before = edits.iter().rev().try_fold(after.clone(), undo)?;
            let locatable = edits.iter().all(|edit| !edit.new.is_empty());
            let before = Some(before).filter(|before| !before.is_empty());
            locatable.then(|| FileChange { path: target.shown.clone(), before, after, placed: true })
        });
        placed.map_or_else(
            || edits.iter().map(|edit| fragment(edit, target.as_ref(), project)).collect(),
            |one| vec![one],
        )
    });
    changes.collect()
}

/// The edits as the agent put them. While its call runs, nobody can tell whether the file holds them yet.
pub(crate) fn claimed(edits: &[Edit], project: &Path) -> Vec<FileChange> {
    edits.iter().map(|edit| fragment(edit, None, project)).collect()
}

fn by_file<'a>(edits: &'a [Edit], project: &Path) -> Vec<(Option<Target>, Vec<&'a Edit>)> {
    let mut files: Vec<(Option<Target>, Vec<&Edit>)> = Vec::new();
    for edit in edits {
        let target = crate::os::resolve(&edit.path, project).ok();
        match files.iter_mut().find(|(known, _)| *known == target) {
            Some((_, edits)) => edits.push(edit),
            None => files.push((target, vec![edit])),
        }
    }
    files
}

/// `None` unless `old` says exactly where.
fn substitute(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    let old = normalise(old);
    let new = normalise(new);
    if old.is_empty() || old == text {
        return Some(new);
    }
    match text.matches(&old).take(2).count() {
        0 => None,
        2 if !everywhere => None,
        _ => Some(text.replace(&old, &new)),
    }
}

fn fragment(edit: &Edit, target: Option<&Target>, project: &Path) -> FileChange {
    // Fragments rarely end in a line end, which says nothing about the file.
    let lines = |text: &str| normalise(text) + if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    FileChange {
        path: target.map_or_else(|| shown_path(&edit.path, project), |target| target.shown.clone()),
        before: Some(lines(&edit.old)),
        after: lines(&edit.new),
        placed: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Project {
        _folder: tempfile::TempDir,
        path: PathBuf,
    }

    impl Project {
        fn with(content: &str) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let project = Self { path: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
            project.write(content);
            project
        }

        fn write(&self, content: &str) {
            std::fs::write(self.path.join("a"), content).unwrap();
        }

        fn propose(&self, edits: &[Edit]) -> FileChange {
            propose(edits, &self.path, &[], false).remove(0).change
        }
    }

    fn edit(old: &str, new: &str) -> Edit {
        Edit { path: "a".into(), old: old.into(), new: new.into(), everywhere: false }
    }

    #[test]
    fn fragments_and_hunks_are_placed_in_the_file() {
        let change = Project::with("one\r\ntwo\r\nthree\r\n").propose(&[edit("one\ntwo", "1\n2"), edit("three", "3")]);
        assert_eq!((change.before.unwrap(), change.after), ("one\ntwo\nthree\n".into(), "1\n2\n3\n".into()));
    }

    #[test]
    fn a_file_claimed_to_be_new_shows_what_it_would_overwrite() {
        let stat = Project::with("precious\n").propose(&[edit("", "new\n")]).stat();
        assert_eq!((stat.created, stat.removed), (false, 1));
    }

    #[test]
    fn a_fragment_that_fits_nowhere_or_twice_is_not_given_line_numbers() {
        let project = Project::with("x\nx\n");
        assert!(!project.propose(&[edit("y", "z")]).placed);
        assert!(!project.propose(&[edit("x", "z")]).placed);
        assert_eq!(project.propose(&[Edit { everywhere: true, ..edit("x", "z") }]).after, "z\nz\n");
    }

    #[test]
    fn a_change_made_while_the_card_is_open_shows_as_lost_only_where_it_would_be() {
        let project = Project::with("a\nb\nc\n");
        let edits = [edit("a\nb\nc\n", "A\nb\nc\n")];
        let shown = propose(&edits, &project.path, &[], false);
        project.write("a\nb\nc\nmine\n");
        assert_eq!(propose(&edits, &project.path, &shown, false)[0].change.after, "A\nb\nc\nmine\n");
        assert_eq!(propose(&edits, &project.path, &shown, true)[0].change.after, "A\nb\nc\n");
    }

    #[test]
    fn an_edit_already_made_is_found_in_the_file() {
        let project = Project::with("1\ny\n3\n");
        assert_eq!(applied(&[edit("x", "y")], &project.path)[0].before.as_deref(), Some("1\nx\n3\n"));
        assert!(!applied(&[edit("x", "")], &project.path)[0].placed);
    }
}
