//! Recognises a file that was renamed and edited, by the lines that it still has.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use crate::path::ProjectPath;

/// A line that is in more files, such as a closing brace, says nothing and would make the search slow.
const MAX_FILES_FOR_A_LINE: usize = 20;

/// The files that others may have been made from.
#[derive(Default)]
pub struct Likeness {
    sources: Vec<Source>,
    by_line: HashMap<u64, Vec<usize>>,
}

struct Source {
    path: ProjectPath,
    lines: usize,
}

impl Likeness {
    pub fn add(&mut self, path: ProjectPath, content: &[u8]) {
        let lines = lines(content);
        lines.iter().for_each(|line| self.by_line.entry(*line).or_default().push(self.sources.len()));
        self.sources.push(Source { path, lines: lines.len() });
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// The file that shares most lines with `content`, if that is at least half of its own.
    pub fn source_of(&self, content: &[u8]) -> Option<&ProjectPath> {
        let mut shared = HashMap::<usize, usize>::new();
        for sources in lines(content).iter().filter_map(|line| self.by_line.get(line)) {
            if sources.len() <= MAX_FILES_FOR_A_LINE {
                sources.iter().for_each(|source| *shared.entry(*source).or_default() += 1);
            }
        }
        let alike = shared.into_iter().filter(|(source, count)| count * 2 >= self.sources[*source].lines);
        alike.max_by_key(|(source, count)| (*count, *source)).map(|(source, _)| &self.sources[source].path)
    }
}

fn lines(content: &[u8]) -> HashSet<u64> {
    let hash = |line: &[u8]| {
        let mut hasher = DefaultHasher::new();
        hasher.write(line);
        hasher.finish()
    };
    content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).map(hash).collect()
}
