//! Takes back some of a review's changes, except where that would take the user's work off the disk.

use std::collections::{HashMap, HashSet};

use tiller_checkpoints::{Item, Origin, Outcome, ProjectPath, Restored, Status};

use super::net::Review;
use crate::Result;

const FROM_UNSEEN: &str =
    "It seems to have been moved here from a place that Tiller does not record, so it may be your only copy.";
const WITH_HISTORY: &str = "Its folder was moved along with its version-control data. Move the folder back yourself.";

/// One file's part in a revert.
pub(crate) struct FileRevert {
    pub outcome: Outcome,
    /// Why it is held back, though nothing was edited since. Overwriting takes it back all the same.
    pub held: Option<String>,
}

pub(crate) struct Revert<'a> {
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
    pub fn plan(review: &'a Review, items: Vec<Item>) -> Result<Self> {
        let mut conditions = Vec::new();
        for item in items.iter().filter(|item| !item.overwrite) {
            match condition(review, &item.path, usize::MAX)? {
                Condition::BackAt(sources) if sources.is_empty() => {}
                condition => conditions.push((&item.path, condition)),
            }
        }
        let held = if conditions.is_empty() { HashMap::new() } else { hold(review, &items, &conditions)? };
        Ok(Self { review, items, held })
    }

    /// One for each item, in order.
    pub fn preview(self) -> Result<Vec<FileRevert>> {
        let outcomes = self.review.checkpoints.preview(&self.free_items())?;
        Ok(self.in_order(outcomes))
    }

    pub fn carry_out(self) -> Result<(Vec<FileRevert>, Restored)> {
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
        let net = review.composed(path, usize::MAX)?.map(|composed| composed.change);
        undoing.extend(net.filter(|change| change.before != change.after).map(|change| change.undo()));
    }
    let outcomes = review.checkpoints.preview(&undoing)?.into_iter();
    Ok(outcomes.filter(|outcome| outcome.status != Status::AlreadyThere).map(|outcome| outcome.path).collect())
}

/// Follows what `path` held before step `end` back through the moves that brought it there.
fn condition(review: &Review, path: &ProjectPath, end: usize) -> Result<Condition> {
    let mut sources = Vec::new();
    for part in review.parts_of(path).rev().filter(|part| part.step < end && !part.is_restore) {
        match &part.file.origin {
            None => {}
            Some(Origin::Unseen) => return Ok(Condition::Never(FROM_UNSEEN.into())),
            Some(Origin::Repository) => return Ok(Condition::Never(WITH_HISTORY.into())),
            Some(Origin::Moved(source)) => {
                let Some(composed) = review.composed(source, part.step + 1)? else { continue };
                if composed.mixed {
                    let why = format!("It was moved here from {source}, and holds edits made there between turns.");
                    return Ok(Condition::Never(why));
                }
                sources.extend(composed.change.before.map(|_| source.clone()));
                match condition(review, source, part.step)? {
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
