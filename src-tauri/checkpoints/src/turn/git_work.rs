//! Takes what git did out of a turn's changes.
//!
//! Each file's change then begins at what git would have made of the file, had nobody else touched it. So an undo
//! stays on the new commit, and keeps what came out of a stash.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::account::{Account, Origin, Other, Remark, Traced, some_of};
use super::repository::{MoveKind, Repository};
use super::resolution::Resolution;
use crate::checkpoints::Checkpoints;
use crate::error::{Error, Result};
use crate::git::{Blobs, TreeEntry};
use crate::likeness::Likeness;
use crate::merge::{Conflict, merge_files};
use crate::path::ProjectPath;
use crate::store::Batch;
use crate::survey::Moment;
use crate::version::{Content, Kind, Version};

/// In a sparse checkout most of a commit's files are missing, and none of them was moved.
const MAX_MISSING: usize = 1000;

/// For each path, what it holds before and after.
pub(super) type Differences = BTreeMap<ProjectPath, [Option<TreeEntry>; 2]>;

pub(super) fn take_out(
    checkpoints: &Checkpoints,
    repository: &Repository,
    began: Moment,
    account: &mut Account,
) -> Result<()> {
    if !account.changes.iter().any(|traced| traced.change.path.is_in(&repository.prefix)) {
        return Ok(());
    }
    let work = match GitWork::find(repository, began) {
        Ok(Some(work)) => work,
        Ok(None) => return Ok(()),
        Err(error) => {
            let text = format!("What git did during this turn could not be told from the agent's work. {error}");
            account.remarks.push(Remark { text, beyond_undo: None });
            let within = account.changes.iter_mut().filter(|traced| traced.change.path.is_in(&repository.prefix));
            within.for_each(|traced| traced.shared_with = Some(Other::Git));
            return Ok(());
        }
    };
    let filtered = work.filtered(repository)?;
    let mut blobs = Blobs::open(&repository.git)?;
    let mut touched = Vec::new();
    checkpoints.storing(|batch| {
        for traced in &mut account.changes {
            let Some(path) = traced.change.path.below(&repository.prefix).filter(|path| work.touches(path)) else {
                continue;
            };
            let before = traced.change.before;
            if work.tangled.contains(&path) || filtered.contains(&path) {
                traced.shared_with = Some(Other::Git);
            } else {
                match shift(checkpoints, batch, &mut blobs, &work, &path, traced) {
                    Ok(()) => {}
                    Err(Unclear::Tangled) => traced.shared_with = Some(Other::Git),
                    Err(Unclear::Failed(error)) => return Err(error),
                }
            }
            if traced.change.before != before || traced.shared_with == Some(Other::Git) {
                touched.push(traced.change.path.clone());
            }
        }
        Ok(())
    })?;
    account.changes.retain(|traced| traced.change.before != traced.change.after);
    mark_moved_on(checkpoints, repository, &work, &mut blobs, account)?;
    if !touched.is_empty() {
        let verbs = Vec::from_iter(work.verbs).join(", ");
        let text = format!("Git changed {} during this turn ({verbs}). Undo leaves git's work.", some_of(&touched));
        account.remarks.push(Remark { text, beyond_undo: None });
    }
    Ok(())
}

/// A file that git brought and that was then moved is in neither checkpoint under its first name, so an undo would
/// not put it back there.
fn mark_moved_on(
    checkpoints: &Checkpoints,
    repository: &Repository,
    work: &GitWork,
    blobs: &mut Blobs,
    account: &mut Account,
) -> Result<()> {
    let is_gone = |path: &ProjectPath| path.under(repository.git.folder()).symlink_metadata().is_err();
    let is_put_back = |path: &ProjectPath| {
        let path = path.within(&repository.prefix);
        let found = account.changes.binary_search_by(|traced| traced.change.path.cmp(&path));
        found.is_ok_and(|index| account.changes[index].shared_with.is_none())
    };
    let brought = work.applied.iter().chain([&work.head]).flatten();
    let missing = brought.filter(|(path, _)| is_gone(path) && !is_put_back(path));
    let mut likeness = Likeness::default();
    for (path, entry) in missing.filter_map(|(path, [_, new])| Some((path, new.as_ref()?))).take(MAX_MISSING) {
        blobs.read(entry)?.into_iter().for_each(|content| likeness.add(path.clone(), &content.bytes));
    }
    for traced in account.changes.iter_mut().filter(|_| !likeness.is_empty()) {
        if let Some(after) = traced.change.after.filter(|after| after.kind == Kind::File)
            && likeness.source_of(&checkpoints.read(&after)?).is_some()
        {
            traced.origin = Some(Origin::Unseen);
        }
    }
    Ok(())
}

#[derive(Default)]
struct GitWork {
    /// From where `HEAD` was to where it is.
    head: Differences,
    /// The part of that which may be the agent's, latest first.
    own: Vec<(MoveKind, Differences)>,
    /// What may have been laid over the files with no move of `HEAD`: picks, and the stashes that have left the list.
    applied: Vec<Differences>,
    /// The files of a merge or the like that has stopped half way, and those that were resolved by hand.
    tangled: HashSet<ProjectPath>,
    verbs: BTreeSet<String>,
}

impl GitWork {
    /// `None` if git did nothing to the files.
    fn find(repository: &Repository, began: Moment) -> Result<Option<Self>> {
        let git = &repository.git;
        let moves = repository.moves_since(began)?;
        let mut work = Self::default();
        work.verbs.extend(moves.iter().filter(|step| step.kind != MoveKind::Commit).map(|step| step.verb.clone()));
        if let (Some(first), Some(last), false) = (moves.first(), moves.last(), work.verbs.is_empty()) {
            work.head = TreeEntry::differences(git, first.from.as_deref(), last.to.as_deref())?;
            for (index, step) in moves.iter().enumerate().rev() {
                match step.kind {
                    MoveKind::Checkout => {}
                    MoveKind::Conclusion => {
                        let Resolution { own, resolved } = Resolution::of(git, step, &moves[index + 1..])?;
                        work.own.push((MoveKind::Commit, own));
                        work.tangled.extend(resolved);
                    }
                    kind @ (MoveKind::Commit | MoveKind::Reset) => {
                        work.own.push((kind, TreeEntry::differences(git, step.from.as_deref(), step.to.as_deref())?));
                    }
                }
            }
        }
        let made = moves.iter().filter_map(|step| step.to.as_deref().filter(|commit| step.made(commit))).collect();
        for pick in repository.picks() {
            if let Some((verb, differences)) = pick.differences(git, &made)? {
                work.applied.push(differences);
                work.verbs.insert(verb.into());
            }
        }
        for stash in repository.stashes_gone() {
            let mut held = TreeEntry::differences(git, Some(&format!("{stash}^1")), Some(&stash))?;
            if let Some(untracked) = git.commit_of(&format!("{stash}^3"))? {
                held.append(&mut TreeEntry::differences(git, None, Some(&untracked))?);
            }
            work.applied.push(held);
            work.verbs.insert("stash pop".into());
        }
        if repository.began_unfinished_operation() {
            work.tangled.extend(git.paths(&[
                "diff-index",
                "--cached",
                "--relative",
                "--name-only",
                "-z",
                "HEAD",
                "--",
            ])?);
            work.verbs.insert("a merge that is not finished".into());
        }
        Ok((!work.verbs.is_empty()).then_some(work))
    }

    fn touches(&self, path: &ProjectPath) -> bool {
        (self.head.contains_key(path) && !self.is_only_committed(path))
            || self.reset_away(path).is_some()
            || self.tangled.contains(path)
            || self.applied.iter().any(|applied| applied.contains_key(path))
    }

    /// The reset that took `HEAD` back over what git had brought to the path, so that `head` does not show it.
    fn reset_away(&self, path: &ProjectPath) -> Option<&[Option<TreeEntry>; 2]> {
        let mut steps = self.own.iter().filter_map(|(kind, differences)| Some((*kind, differences.get(path)?)));
        let (kind, entries) = steps.next()?;
        (kind == MoveKind::Reset && steps.next().is_none() && !self.head.contains_key(path)).then_some(entries)
    }

    /// Whether the agent's commits are all that happened to the path.
    fn is_only_committed(&self, path: &ProjectPath) -> bool {
        let Some([first, last]) = self.head.get(path) else { return false };
        let commits = self.own.iter().filter(|(kind, _)| *kind == MoveKind::Commit);
        let mut steps = commits.filter_map(|(_, differences)| differences.get(path));
        steps.try_fold(last, |entry, [old, new]| (entry == new).then_some(old)) == Some(first)
    }

    /// The paths whose files are not what git stores, as with Git LFS. Their filters are not run unasked.
    fn filtered(&self, repository: &Repository) -> Result<HashSet<ProjectPath>> {
        let paths = self.applied.iter().chain([&self.head]).flat_map(BTreeMap::keys);
        let input: Vec<u8> = paths.flat_map(|path| [path.bytes(), b"\0"].concat()).collect();
        let arguments = ["check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding"];
        let printed = repository.git.bytes(&arguments, &input)?;
        let fields: Vec<_> = printed.split(|byte| *byte == 0).collect();
        let set = fields.chunks_exact(3).filter(|answer| !matches!(answer[2], b"unspecified" | b"unset"));
        Ok(set.filter_map(|answer| ProjectPath::from_git(answer[0])).collect())
    }
}

enum Unclear {
    /// Git's part of the change cannot be told from the rest.
    Tangled,
    Failed(Error),
}

impl From<Error> for Unclear {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Conflict> for Unclear {
    fn from(_: Conflict) -> Self {
        Self::Tangled
    }
}

/// Lays git's work over where the change begins. `path` is the change's, as git knows it.
fn shift(
    checkpoints: &Checkpoints,
    batch: &Batch,
    blobs: &mut Blobs,
    work: &GitWork,
    path: &ProjectPath,
    traced: &mut Traced,
) -> Result<(), Unclear> {
    let change = &mut traced.change;
    let recorded = |version: Option<Version>| match version {
        None | Some(Version { kind: Kind::Folder, .. }) => Ok(None),
        Some(version) if version.not_stored().is_some() => Err(Unclear::Tangled),
        Some(version) => Ok(Some(checkpoints.content(&version)?.as_git_sees())),
    };
    let before = recorded(change.before)?;
    let after = recorded(change.after)?;
    let has_crlf = before.iter().chain(&after).all(has_only_crlf) && (before.is_some() || after.is_some());
    let mut stored = |entry: &Option<TreeEntry>| match entry {
        Some(entry) if !entry.is_submodule() => {
            let content = blobs.read(entry)?.ok_or(Unclear::Tangled)?;
            Ok::<_, Unclear>(Some(if has_crlf { with_crlf(content) } else { content }))
        }
        _ => Ok(None),
    };

    let mut start = before.clone();
    if let Some([first, last]) = work.head.get(path) {
        let mut gits = stored(last)?;
        for (kind, differences) in &work.own {
            let Some([old, new]) = differences.get(path) else { continue };
            let new = stored(new)?;
            // A reset has touched the file if it ended as that commit has it.
            if *kind == MoveKind::Commit || new != after {
                gits = merge_files(new.as_ref(), gits.as_ref(), stored(old)?.as_ref())?;
            }
        }
        start = merge_files(stored(first)?.as_ref(), start.as_ref(), gits.as_ref())?;
    }
    // A soft reset leaves in the file what git had put there.
    if let Some([brought, first]) = work.reset_away(path)
        && stored(brought)? == after
    {
        start = merge_files(stored(first)?.as_ref(), start.as_ref(), after.as_ref())?;
    }
    for [old, new] in work.applied.iter().filter_map(|applied| applied.get(path)) {
        let old = stored(old)?;
        let new = stored(new)?;
        // A stash that was dropped, or a pick that failed, never reached the file.
        if merge_files(old.as_ref(), after.as_ref(), new.as_ref())? == after {
            start = merge_files(old.as_ref(), start.as_ref(), new.as_ref())?;
        }
    }

    if start == after {
        change.before = change.after;
    } else if start != before {
        let like = change.before.or(change.after).filter(|like| like.kind == Kind::File);
        let start = start.map(|start| start.with_permissions_of(like.map(|like| like.mode)));
        change.before = start.map(|start| batch.keep(start.version(), Some(&start.bytes))).transpose()?;
    }
    Ok(())
}

fn has_only_crlf(content: &Content) -> bool {
    let line_ends = content.bytes.iter().filter(|byte| **byte == b'\n').count();
    line_ends > 0 && content.bytes.windows(2).filter(|pair| pair == b"\r\n").count() == line_ends
}

/// As git checks out text where line ends are CRLF.
fn with_crlf(content: Content) -> Content {
    match str::from_utf8(&content.bytes) {
        Ok(text) if !text.contains(['\r', '\0']) => Content { bytes: text.replace('\n', "\r\n").into(), ..content },
        _ => content,
    }
}
