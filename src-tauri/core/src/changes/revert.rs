//! Takes back some of a review's changes, except where that would take the user's work off the disk.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use tiller_checkpoints::{Item, Origin, Outcome, ProjectPath, Restored, Status};

use super::losses::Losses;
use super::review::Review;
use crate::Result;
use crate::model::EntryId;

const FROM_UNSEEN: &str =
    "It seems to have been moved here from a place that Tiller does not record, so it may be your only copy.";
const WITH_HISTORY: &str = "Its folder was moved along with its version-control data. Move the folder back yourself.";
const STRANDED: &str =
    "That change was made in a worktree that is removed, and Tiller never brought it to the project.";

/// One file's part in a revert.
pub(crate) struct FileRevert {
    pub outcome: Outcome,
    /// Why it is held back, though nothing was edited since. Overwriting takes it back all the same.
    pub held: Option<String>,
}

impl FileRevert {
    /// The higher, the more the user needs to hear of it.
    fn weight(&self) -> u8 {
        match self.outcome.status {
            Status::NotRestorable(_) => 3,
            Status::Conflict => 2,
            _ if self.held.is_some() => 2,
            Status::Clean | Status::Merged | Status::Overwritten => 1,
            Status::AlreadyThere => 0,
        }
    }

    fn is_left(&self) -> bool {
        self.weight() > 1
    }
}

/// One result for each group of items, in order. A group, such as the two ends of a rename, is left whole if a part is.
pub(crate) fn preview_revert(review: &Review, groups: &[Vec<Item>]) -> Result<Vec<FileRevert>> {
    Ok(one_for_each(groups, Revert::plan(review, groups.concat())?.preview()?))
}

pub(crate) fn carry_out_revert(review: &Review, mut groups: Vec<Vec<Item>>) -> Result<(Vec<FileRevert>, Restored)> {
    let mut refusals: Vec<Option<FileRevert>> = groups.iter().map(|_| None).collect();
    if groups.iter().any(|group| group.len() > 1) {
        for (index, result) in preview_revert(review, &groups)?.into_iter().enumerate() {
            if groups[index].len() > 1 && result.is_left() {
                groups[index].clear();
                refusals[index] = Some(result);
            }
        }
    }
    let (results, restored) = Revert::plan(review, groups.concat())?.carry_out()?;
    let mut results = one_for_each(&groups, results).into_iter();
    Ok((refusals.into_iter().filter_map(|refusal| refusal.or_else(|| results.next())).collect(), restored))
}

/// The weightiest result of each group that has any.
fn one_for_each(groups: &[Vec<Item>], results: Vec<FileRevert>) -> Vec<FileRevert> {
    let mut results = results.into_iter();
    let weightiest = |group: &Vec<Item>| results.by_ref().take(group.len()).min_by_key(|it| Reverse(it.weight()));
    groups.iter().filter_map(weightiest).collect()
}

struct Revert<'a> {
    review: &'a Review,
    items: Vec<Item>,
    held: HashMap<ProjectPath, FileRevert>,
}

/// What must be true before a moved file may leave its new place.
enum Condition {
    /// It is back at these paths.
    BackAt(Vec<ProjectPath>),
    Never(String),
}

impl<'a> Revert<'a> {
    fn plan(review: &'a Review, items: Vec<Item>) -> Result<Self> {
        let (stranded, here): (Vec<_>, Vec<_>) =
            items.iter().cloned().partition(|item| review.parts.is_stranded(&item.path));
        let losses = losses(review)?;
        let mut conditions = Vec::new();
        // Reverting hunks of a renamed file leaves it where it is.
        let stays = |item: &Item| {
            let first = review.parts.of(&item.path).first();
            item.to.is_some() && first.is_some_and(|part| part.file.change.before.is_none())
        };
        for item in here.iter().filter(|item| !item.overwrite && !stays(item)) {
            match condition(review, &losses, &item.path, EntryId::MAX)? {
                Condition::BackAt(sources) if sources.is_empty() => {}
                condition => conditions.push((&item.path, condition)),
            }
        }
        let mut held = if conditions.is_empty() { HashMap::new() } else { hold(review, &here, &conditions)? };
        for Item { path, from, to, .. } in stranded {
            let status = Status::NotRestorable(STRANDED.into());
            let outcome = Outcome { path: path.clone(), status, current: from, wanted: to };
            held.insert(path, FileRevert { outcome, held: None });
        }
        Ok(Self { review, items, held })
    }

    /// One for each item, in order.
    fn preview(self) -> Result<Vec<FileRevert>> {
        let outcomes = self.review.checkpoints.preview(&self.free_items())?;
        Ok(self.in_order(outcomes))
    }

    fn carry_out(self) -> Result<(Vec<FileRevert>, Restored)> {
        let restored = self.review.checkpoints.restore(&self.free_items())?;
        Ok((self.in_order(restored.outcomes.clone()), restored))
    }

    fn free_items(&self) -> Vec<Item> {
        self.items.iter().filter(|item| !self.held.contains_key(&item.path)).cloned().collect()
    }

    fn in_order(mut self, of_free_items: Vec<Outcome>) -> Vec<FileRevert> {
        let mut free = of_free_items.into_iter().map(|outcome| FileRevert { outcome, held: None });
        self.items.iter().filter_map(|item| self.held.remove(&item.path).or_else(|| free.next())).collect()
    }
}

/// The items whose conditions would not be met. Holding one back can leave another's unmet.
fn hold(
    review: &Review,
    items: &[Item],
    conditions: &[(&ProjectPath, Condition)],
) -> Result<HashMap<ProjectPath, FileRevert>> {
    let sources = conditions.iter().flat_map(|(_, condition)| match condition {
        Condition::BackAt(sources) => &sources[..],
        Condition::Never(_) => &[],
    });
    let picked: HashSet<_> = items.iter().map(|item| &item.path).collect();
    let mut not_back = not_back_already(review, sources.filter(|source| !picked.contains(source)).collect())?;
    let mut held = HashMap::new();
    loop {
        let free: Vec<_> = items.iter().filter(|item| !held.contains_key(&item.path)).cloned().collect();
        let outcomes = review.checkpoints.preview(&free)?;
        let fails = |outcome: &&Outcome| !outcome.writes() && outcome.status != Status::AlreadyThere;
        not_back.extend(outcomes.iter().filter(fails).map(|outcome| outcome.path.clone()));
        let writing = outcomes.into_iter().filter(Outcome::writes);
        let mut writing: HashMap<_, _> = writing.map(|outcome| (outcome.path.clone(), outcome)).collect();
        let known = held.len();
        for (path, condition) in conditions {
            let why = match condition {
                Condition::Never(why) => Some(why.clone()),
                Condition::BackAt(sources) => sources.iter().find(|source| not_back.contains(*source)).map(|source| {
                    format!("It was moved here from {source}, which is not put back, so it is your only copy.")
                }),
            };
            if let Some(outcome) = why.as_ref().and_then(|_| writing.remove(*path)) {
                not_back.insert((*path).clone());
                held.insert((*path).clone(), FileRevert { outcome, held: why });
            }
        }
        if held.len() == known {
            return Ok(held);
        }
    }
}

fn not_back_already(review: &Review, paths: HashSet<&ProjectPath>) -> Result<HashSet<ProjectPath>> {
    let mut undoing = Vec::new();
    for path in paths {
        let net = review.parts.composed(&review.checkpoints, path, EntryId::MAX)?.map(|composed| composed.change);
        undoing.extend(net.filter(|change| change.before != change.after).map(|change| change.undo()));
    }
    let outcomes = review.checkpoints.preview(&undoing)?.into_iter();
    Ok(outcomes.filter(|outcome| outcome.status != Status::AlreadyThere).map(|outcome| outcome.path).collect())
}

/// Adds the files that could not have been taken back themselves, and that a turn then deleted.
fn losses(review: &Review) -> Result<Losses> {
    let all = || review.parts.paths().flat_map(|path| review.parts.of(path));
    let moves = all().filter_map(|part| match &part.file.origin {
        Some(Origin::Moved(source)) => Some((source, part.entry)),
        _ => None,
    });
    let moves: HashSet<_> = moves.collect();
    let mut losses = review.losses.clone();
    for part in all().filter(|part| !part.is_restore && part.file.change.after.is_none()) {
        let path = &part.file.change.path;
        let Some(first) = review.parts.before(path, part.entry).first() else { continue };
        let has_users_edits = || -> Result<bool> {
            Ok(review.parts.composed(&review.checkpoints, path, part.entry + 1)?.is_some_and(|it| it.mixed))
        };
        if !moves.contains(&(path, part.entry))
            && (matches!(condition(review, &review.losses, path, part.entry)?, Condition::Never(_))
                || has_users_edits()?)
        {
            losses.add(first.entry..=part.entry, path.clone());
        }
    }
    Ok(losses)
}

fn last_copy_of(lost: &str) -> Condition {
    Condition::Never(format!("{lost} is gone and would not come back, so this may be your only copy of it."))
}

/// Follows what `path` held before the entry `end` back through the moves that brought it there.
fn condition(review: &Review, losses: &Losses, path: &ProjectPath, end: EntryId) -> Result<Condition> {
    let mut sources = Vec::new();
    for part in review.parts.before(path, end).iter().rev().filter(|part| !part.is_restore) {
        match &part.file.origin {
            None => {
                if let Some(lost) = losses.held_by(part) {
                    return Ok(last_copy_of(&lost));
                }
            }
            Some(Origin::Vanished(lost)) => return Ok(last_copy_of(lost)),
            Some(Origin::Unseen) => return Ok(Condition::Never(FROM_UNSEEN.into())),
            Some(Origin::Repository) => return Ok(Condition::Never(WITH_HISTORY.into())),
            Some(Origin::Moved(source)) => {
                let Some(composed) = review.parts.composed(&review.checkpoints, source, part.entry + 1)? else {
                    continue;
                };
                if composed.mixed {
                    let why = format!("It was moved here from {source}, and holds edits made there between turns.");
                    return Ok(Condition::Never(why));
                }
                sources.extend(composed.change.before.map(|_| source.clone()));
                match condition(review, losses, source, part.entry)? {
                    Condition::BackAt(mut earlier) => sources.append(&mut earlier),
                    never @ Condition::Never(_) => return Ok(never),
                }
            }
        }
        // What the path held before that is another file.
        if part.file.change.before.is_none() {
            break;
        }
    }
    Ok(Condition::BackAt(sources))
}
