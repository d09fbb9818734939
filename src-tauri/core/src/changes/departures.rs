//! Watches the unrecorded files that commands name. One that is moved into the project and then edited looks new,
//! and only its absence from where it was gives it away.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tiller_checkpoints::{Account, Moment, Origin};

use crate::config::expand_tilde;

const MAX_FOR_A_PATTERN: usize = 1000;

/// Each watched path, with the places that commands have said it would move to.
#[derive(Default)]
pub(super) struct Departures(BTreeMap<PathBuf, BTreeSet<PathBuf>>);

impl Departures {
    /// `words` are a command's, in order and without its options.
    pub fn watch(&mut self, words: &[String], project: &Path, began: Moment) {
        let real = |word: &String| {
            let path = project.join(expand_tilde(word));
            // A link is moved as itself, so the last name is not followed.
            let folder = crate::os::resolve(path.parent()?, project).ok()?;
            Some(folder.real.join(path.file_name()?))
        };
        let is_old = |path: &PathBuf| {
            path.symlink_metadata().is_ok_and(|found| began.saw_born(&found).unwrap_or(began.saw_written(&found)))
        };
        for path in words.iter().filter_map(real).flat_map(candidates).filter(is_old) {
            self.0.entry(path).or_default();
        }
        for words in words.windows(3).filter(|words| words[0] == "mv") {
            let destination = crate::os::resolve(&expand_tilde(&words[2]), project).ok();
            if let Some((source, destination)) = real(&words[1]).zip(destination) {
                self.follow_move(&source, destination.real);
            }
        }
    }

    fn follow_move(&mut self, source: &Path, mut destination: PathBuf) {
        if destination.is_dir() {
            destination.extend(source.file_name());
        }
        for (path, places) in &mut self.0 {
            let moved = places.iter().chain([path]).filter_map(|place| match place.strip_prefix(source) {
                Ok(rest) => Some(destination.join(rest)),
                // A part of a watched folder moves on by itself.
                Err(_) => (place != path && source.starts_with(place)).then(|| destination.clone()),
            });
            let moved: Vec<_> = moved.collect();
            places.extend(moved);
        }
    }

    /// Marks the changes that have the name of, or were to receive, a watched file that is gone and not recorded.
    pub fn mark_arrivals(&self, project: &Path, account: &mut Account) {
        let changed: Vec<_> = account.changes.iter().map(|traced| traced.change.path.under(project)).collect();
        let is_missing =
            |path: &Path| path.symlink_metadata().is_err() && !changed.iter().any(|it| it.starts_with(path));
        for (gone, places) in self.0.iter().filter(|(path, _)| is_missing(path)) {
            for (traced, real) in account.changes.iter_mut().zip(&changed) {
                let has_its_name =
                    || traced.change.path.under(Path::new("")).iter().any(|name| Some(name) == gone.file_name());
                let is_arrival = places.iter().any(|place| real.starts_with(place)) || has_its_name();
                if traced.change.after.is_some() && traced.origin.is_none() && is_arrival {
                    traced.origin = Some(Origin::Unseen);
                }
            }
        }
    }
}

/// For a pattern, that is everything in its folder: what does not match stays where it is, and so does no harm.
fn candidates(path: PathBuf) -> Vec<PathBuf> {
    let is_pattern = path.file_name().is_some_and(|name| name.to_string_lossy().contains(['*', '?', '[', '{']));
    match path.parent().filter(|_| is_pattern).and_then(|folder| folder.read_dir().ok()) {
        Some(entries) => entries.flatten().take(MAX_FOR_A_PATTERN).map(|entry| entry.path()).collect(),
        None => vec![path],
    }
}
