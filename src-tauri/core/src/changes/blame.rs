//! Finds a file's lines among those that turns wrote. In doubt, a line is nobody's.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::authorship::{fingerprint, weight};
use crate::store::LineNote;

/// A block counts as moved only with this many letters and digits, as in `git blame -M`.
const LEAST_MOVED: usize = 20;
const MOST_EDITED_IN_PLACE: usize = 3;
const MOST_PASSES: usize = 8;
const SEARCH_TIME: Duration = Duration::from_secs(1);

pub(crate) struct Attribution<Source> {
    fingerprints: Vec<u64>,
    weights: Vec<usize>,
    sources: Vec<Option<Source>>,
}

impl<Source: Copy> Attribution<Source> {
    pub fn of(text: &str) -> Self {
        let fingerprints: Vec<_> = text.lines().map(fingerprint).collect();
        Self { weights: text.lines().map(weight).collect(), sources: vec![None; fingerprints.len()], fingerprints }
    }

    /// Whether the file may be this one, renamed.
    pub fn resembles(&self, notes: &[LineNote]) -> bool {
        let own: HashSet<_> = self.telling_lines().collect();
        let theirs: HashSet<_> = notes.iter().map(|note| note.fingerprint).collect();
        let shared = own.intersection(&theirs).count();
        shared > 0 && shared * 2 >= own.len().min(theirs.len()) && shared * 4 >= own.len().max(theirs.len())
    }

    /// Takes the file as one turn left it. The first to claim a line keeps it, so later turns come first.
    pub fn claim(&mut self, notes: &[LineNote], source: Source) {
        let mut theirs: Vec<_> = notes.iter().collect();
        let mut ours: Vec<_> = (0..self.fingerprints.len()).collect();
        // What is left over on both sides after one pass may have been moved.
        for pass in 0..MOST_PASSES {
            let old: Vec<_> = theirs.iter().map(|note| note.fingerprint).collect();
            let new: Vec<_> = ours.iter().map(|line| self.fingerprints[*line]).collect();
            let ops = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + SEARCH_TIME));
            let least = if pass > 0 { LEAST_MOVED } else { usize::from(old != new) };
            let mut their_rest = Vec::new();
            let mut our_rest = Vec::new();
            let mut is_in_step = false;
            for op in ops {
                let lines = &ours[op.new_range()];
                let is_telling = lines.iter().map(|line| self.weights[*line]).sum::<usize>() >= least;
                if matches!(op, DiffOp::Equal { .. }) && (is_telling || is_in_step) {
                    is_in_step = pass == 0;
                    for (line, _) in lines.iter().zip(&theirs[op.old_range()]).filter(|(_, note)| note.is_written) {
                        self.sources[*line].get_or_insert(source);
                    }
                } else {
                    // After a line that was edited in place, even a closing brace is the one that it was.
                    is_in_step &= lines.len() == op.old_range().len() && lines.len() <= MOST_EDITED_IN_PLACE;
                    their_rest.extend(&theirs[op.old_range()]);
                    our_rest.extend(lines);
                }
            }
            if their_rest.is_empty() || (pass > 0 && their_rest.len() == theirs.len()) {
                return;
            }
            theirs = their_rest;
            ours = our_rest;
        }
    }

    /// One for each line.
    pub fn into_sources(self) -> Vec<Option<Source>> {
        self.sources
    }

    fn telling_lines(&self) -> impl Iterator<Item = u64> {
        self.fingerprints.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0).map(|(line, _)| *line)
    }
}
