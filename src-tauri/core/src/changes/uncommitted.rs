//! What a commit of one thread's changes would hold. Everything here blocks.

use std::collections::HashSet;

use serde::Serialize;
use similar::{ChangeTag, DiffTag, DiffableStr};
use tiller_checkpoints::{Content, Kind, Origin, ProjectPath, Version, apply_hunks, as_text, line_diff, read_content};
use ts_rs::TS;

use super::listing::{FileStatus, short_id};
use super::own_lines::{Caution, Hand, OwnLines, Revision};
use super::parts::Part;
use super::review::Review;
use crate::model::{EntryId, FileChange};
use crate::{Error, Result};

/// What the last commit has at a path, in the form that a checkout would give it.
pub(crate) type Committed<'a> = &'a mut dyn FnMut(&ProjectPath) -> Result<Option<Content>>;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Sight {
    Seen,
    Unseen,
    ChangedSinceSeen,
}

/// The thread's uncommitted change to one file.
pub(crate) struct Offer {
    pub path: ProjectPath,
    old: Option<Content>,
    new: Option<Content>,
    /// One for each hunk, or a single one if the change has no parts.
    pub cautions: Vec<Option<Caution>>,
    /// The steps of which it holds some part.
    pub entries: Vec<EntryId>,
    disk: Option<Content>,
}

impl Offer {
    /// `None` if nothing is left to commit. An error says why the file cannot be.
    pub fn of(review: &Review, path: &ProjectPath, committed: Committed) -> Result<Option<Self>> {
        if review.parts.is_stranded(path) {
            return Err(Error::Failed("Its changes stayed in a worktree that is removed.".into()));
        }
        let disk = read_content(review.checkpoints.root(), path).map_err(Error::Failed)?.map(Content::as_git_sees);
        let old = committed(path)?;
        let parts = review.parts.of(path);
        let Some(last) = parts.last().filter(|_| disk != old) else {
            return Ok(None);
        };
        let last = content(review, last.file.change.after)?;
        if last.is_some() != disk.is_some() {
            return Ok(None);
        }
        // Old copies expire. What those edits did then counts as another's.
        let edits: Vec<_> = parts.iter().filter_map(|part| Edit::of(review, part).ok()).collect();
        let (new, mut cautions) = match by_lines(old.as_ref(), &edits, disk.as_ref()) {
            Some((new, cautions)) => (Some(new), cautions),
            None => {
                let superseded = (last != disk).then_some(Caution::Superseded);
                (last, vec![caution_of_whole(old.as_ref(), &edits).or(superseded)])
            }
        };
        let has_parts = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.bytes != new.bytes);
        if !has_parts {
            let unsure = edits.last().and_then(Edit::caution);
            cautions = vec![cautions.into_iter().flatten().next().or(unsure)];
        }
        if old.is_none() && carries_others_edits(review, parts, committed)? {
            cautions = vec![Some(Caution::Mixed)];
        }
        let is_users_own = old.is_none() && edits.last().is_some_and(|edit| edit.hand == Hand::Restore);
        let is_empty = new == old || (is_users_own && edits.first().is_some_and(|edit| edit.before.is_some()));
        let offered = signed_lines(old.as_ref(), new.as_ref());
        let is_part = |edit: &&Edit| {
            offered.is_empty() || !offered.is_disjoint(&signed_lines(edit.before.as_ref(), edit.after.as_ref()))
        };
        let entries = edits.iter().filter(is_part).map(|edit| edit.entry).collect();
        Ok((!is_empty).then(|| Self { path: path.clone(), disk, entries, old, new, cautions }))
    }

    /// The offer of the file as it is on disk. `None` if this is that already.
    pub fn with_others_edits(&self) -> Option<Self> {
        let Self { path, old, disk, entries, .. } = self;
        let whole = || Self {
            path: path.clone(),
            old: old.clone(),
            new: disk.clone(),
            disk: disk.clone(),
            entries: entries.clone(),
            cautions: vec![None],
        };
        self.leaves_some_out().then(whole)
    }

    pub fn leaves_some_out(&self) -> bool {
        self.new != self.disk
    }

    /// Names this very change.
    pub fn id(&self) -> String {
        let [old, new] = [&self.old, &self.new].map(|content| content.as_ref().map(Content::version));
        short_id(&serde_json::json!([self.path, old, new]).to_string())
    }

    pub fn status(&self) -> FileStatus {
        match (&self.old, &self.new) {
            (None, _) => FileStatus::Created,
            (_, None) => FileStatus::Deleted,
            _ => FileStatus::Changed,
        }
    }

    /// `None` unless both sides are text.
    pub fn texts(&self) -> Option<FileChange> {
        let before = text(self.old.as_ref())?;
        let before = self.old.as_ref().map(|_| before.into());
        Some(FileChange { path: self.path.to_string(), before, after: text(self.new.as_ref())?.into(), placed: true })
    }

    /// The file with these hunks, or with all.
    pub fn content(self, hunks: Option<&[usize]>) -> Result<Option<Content>> {
        let some = hunks.filter(|hunks| !(0..self.cautions.len()).all(|hunk| hunks.contains(&hunk)));
        let Some(hunks) = some else { return Ok(self.new) };
        let Some((texts, new)) = self.texts().zip(self.new).filter(|_| self.cautions.len() > 1) else {
            return Ok(self.old);
        };
        let bytes = apply_hunks(&texts.before.unwrap_or_default(), &texts.after, hunks)?.into_bytes();
        Ok(Some(Content { bytes, ..new }))
    }
}

struct Edit {
    entry: EntryId,
    before: Option<Content>,
    after: Option<Content>,
    hand: Hand,
}

impl Edit {
    fn of(review: &Review, part: &Part) -> Result<Self> {
        let hand = match part.file.doubt {
            _ if part.is_restore => Hand::Restore,
            Some(doubt) => Hand::Unsure(Caution::of(doubt)),
            None => Hand::Thread,
        };
        let change = &part.file.change;
        Ok(Self {
            entry: part.entry,
            before: content(review, change.before)?,
            after: content(review, change.after)?,
            hand,
        })
    }

    fn caution(&self) -> Option<Caution> {
        if let Hand::Unsure(caution) = self.hand { Some(caution) } else { None }
    }

    fn revision(&self) -> Option<Revision<'_>> {
        Some(Revision { before: text(self.before.as_ref())?, after: text(self.after.as_ref())?, hand: self.hand })
    }
}

fn content(review: &Review, version: Option<Version>) -> Result<Option<Content>> {
    let file = version.filter(|version| version.kind != Kind::Folder);
    Ok(file.map(|version| review.checkpoints.content(&version)).transpose()?.map(Content::as_git_sees))
}

/// No file is an empty text.
fn text(content: Option<&Content>) -> Option<&str> {
    content.map_or(Some(""), |content| as_text(&content.bytes).filter(|_| content.kind == Kind::File))
}

/// The added and removed lines that say something. There are none unless both sides are text.
fn signed_lines<'a>(before: Option<&'a Content>, after: Option<&'a Content>) -> HashSet<(ChangeTag, &'a str)> {
    let Some((before, after)) = text(before).zip(text(after)) else { return HashSet::new() };
    let [old, new] = [before, after].map(|text| text.tokenize_lines());
    let mut lines = HashSet::new();
    for op in line_diff(before, after).ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
        lines.extend(old[op.old_range()].iter().map(|line| (ChangeTag::Delete, *line)));
        lines.extend(new[op.new_range()].iter().map(|line| (ChangeTag::Insert, *line)));
    }
    lines.retain(|(_, line)| line.contains(char::is_alphanumeric));
    lines
}

/// `None` unless the file is there, and has always been text.
fn by_lines(old: Option<&Content>, edits: &[Edit], disk: Option<&Content>) -> Option<(Content, Vec<Option<Caution>>)> {
    let disk = disk?;
    let revisions: Vec<_> = edits.iter().map(Edit::revision).collect::<Option<_>>()?;
    let committed = text(old)?;
    let OwnLines { text, cautions } = OwnLines::of(old.map(|_| committed), &revisions, text(Some(disk))?);
    let mode_of = |content: &Option<Content>| content.as_ref().map(|content| content.mode);
    let sets_mode =
        edits.iter().any(|edit| mode_of(&edit.before).is_some_and(|mode| Some(mode) != mode_of(&edit.after)));
    let mode = old.filter(|_| !sets_mode).unwrap_or(disk).mode;
    Some((Content { kind: Kind::File, mode, bytes: text.into_bytes() }, cautions))
}

fn caution_of_whole(old: Option<&Content>, edits: &[Edit]) -> Option<Caution> {
    let since_commit = edits.iter().rposition(|edit| edit.before.as_ref() == old);
    // A deletion takes none of the user's edits into the commit.
    let is_deletion = edits.last().is_some_and(|edit| edit.after.is_none());
    let edits = &edits[since_commit.unwrap_or_default()..];
    let is_unbroken = since_commit.is_some() && edits.windows(2).all(|pair| pair[0].after == pair[1].before);
    edits.iter().find_map(Edit::caution).or((!is_unbroken && !is_deletion).then_some(Caution::Mixed))
}

/// Whether the file was moved here with lines in it that were neither committed nor the thread's.
fn carries_others_edits(review: &Review, parts: &[Part], committed: Committed) -> Result<bool> {
    let Some(arrival) = parts.iter().rfind(|part| part.file.change.before.is_none()) else { return Ok(false) };
    let Some(Origin::Moved(source)) = &arrival.file.origin else { return Ok(false) };
    let there = review.parts.before(source, arrival.entry + 1);
    let edits: Vec<_> = there.iter().filter_map(|part| Edit::of(review, part).ok()).collect();
    let old = committed(source)?;
    let edits = &edits[edits.iter().rposition(|edit| edit.before == old).unwrap_or_default()..];
    let begins_at_commit = edits.first().is_none_or(|edit| edit.before == old);
    Ok(!begins_at_commit || edits.windows(2).any(|pair| pair[0].after != pair[1].before))
}
