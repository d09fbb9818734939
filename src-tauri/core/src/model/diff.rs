//! Diffs as a person reads them: sections of context and change, with changed words marked.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};
use tiller_checkpoints::line_diff;
use ts_rs::TS;

/// Past this, whole lines are marked instead of words.
const SEARCH_TIME: Duration = Duration::from_millis(500);
const EXCERPT_BYTES: usize = 2000;

/// A file's text before and after a change. This is what is stored; diffs are made from it on demand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileChange {
    pub path: String,
    /// None for a file that the change creates.
    pub before: Option<String>,
    pub after: String,
    /// False when the texts are fragments that could not be found in the file.
    pub placed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FileStat {
    pub path: String,
    pub added: u32,
    pub removed: u32,
    pub created: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FileDiff {
    #[serde(flatten)]
    pub stat: FileStat,
    /// False when the agent sent a fragment that could not be found in the file: line numbers mean nothing then.
    pub placed: bool,
    /// The whole file, in order.
    pub sections: Vec<Section>,
}

/// Line numbers count from 1. Lines carry no line end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Section {
    Context { old_start: usize, new_start: usize, lines: Vec<String> },
    Hunk { old_start: usize, new_start: usize, removed: Vec<Line>, added: Vec<Line> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Unchanged and changed text in turn, so the first may be empty.
    pub spans: Vec<String>,
    /// The file ends here without a line end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub unterminated: bool,
}

impl FileChange {
    fn line_diff(&self) -> TextDiff<'_, '_, str> {
        line_diff(self.before.as_deref().unwrap_or_default(), &self.after)
    }

    pub fn stat(&self) -> FileStat {
        self.stat_of(self.line_diff().ops())
    }

    fn stat_of(&self, ops: &[DiffOp]) -> FileStat {
        let changed = || ops.iter().filter(|op| op.tag() != DiffTag::Equal);
        FileStat {
            path: self.path.clone(),
            added: changed().map(|op| op.new_range().len() as u32).sum(),
            removed: changed().map(|op| op.old_range().len() as u32).sum(),
            created: self.before.is_none(),
        }
    }

    /// The lines that it removes and adds, in the diff's order.
    pub fn changed_lines(&self) -> String {
        let diff = self.line_diff();
        let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
        changed.flat_map(|change| [without_line_end(change.value()), "\n"]).collect()
    }

    /// As a short patch, for an agent to read.
    pub fn excerpt(&self) -> String {
        let patch = self.line_diff().unified_diff().context_radius(1).to_string();
        let cut = patch.floor_char_boundary(EXCERPT_BYTES);
        format!("{}{}", &patch[..cut], if cut < patch.len() { "\n[…]" } else { "" })
    }

    pub fn diff(&self) -> FileDiff {
        let diff = self.line_diff();
        let deadline = Instant::now() + SEARCH_TIME;
        let sections = diff.ops().iter().map(|op| section(&diff, op, deadline)).collect();
        FileDiff { stat: self.stat_of(diff.ops()), placed: self.placed, sections }
    }
}

fn section(diff: &TextDiff<'_, '_, str>, op: &DiffOp, deadline: Instant) -> Section {
    let old_start = op.old_range().start + 1;
    let new_start = op.new_range().start + 1;
    if op.tag() == DiffTag::Equal {
        let lines = diff.iter_changes(op).map(|change| without_line_end(change.value()).to_owned()).collect();
        return Section::Context { old_start, new_start, lines };
    }
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for change in diff.iter_inline_changes_deadline(op, Some(deadline)) {
        let mut spans = vec![String::new()];
        for (changed, text) in change.values() {
            let text = without_line_end(text);
            let is_in_change = spans.len() % 2 == 0;
            match spans.last_mut() {
                Some(last) if *changed == is_in_change || text.is_empty() => last.push_str(text),
                _ => spans.push(text.to_owned()),
            }
        }
        let side = if change.tag() == ChangeTag::Delete { &mut removed } else { &mut added };
        side.push(Line { spans, unterminated: change.missing_newline() });
    }
    Section::Hunk { old_start, new_start, removed, added }
}

fn without_line_end(line: &str) -> &str {
    line.trim_end_matches(['\n', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(before: &str, after: &str) -> FileDiff {
        FileChange { path: "a".into(), before: Some(before.into()), after: after.into(), placed: true }.diff()
    }

    #[test]
    fn marks_the_changed_word_and_numbers_its_line() {
        let diff = diff("a\nlet speed = 1;\nb\n", "a\nlet pace = 1;\nb\n");
        let Section::Hunk { old_start: 2, new_start: 2, added, .. } = &diff.sections[1] else {
            panic!("{:?}", diff.sections)
        };
        assert_eq!(added[0].spans, ["let ", "pace", " = 1;"]);
        assert_eq!((diff.stat.added, diff.stat.removed), (1, 1));
    }

    #[test]
    fn a_change_at_the_start_of_a_line_follows_an_empty_span() {
        let Section::Hunk { added, .. } = &diff("let speed = 1;\n", "var speed = 1;\n").sections[0] else { panic!() };
        assert_eq!(added[0].spans, ["", "var", " speed = 1;"]);
    }

    #[test]
    fn a_dropped_final_line_end_is_a_visible_change() {
        let Section::Hunk { removed, added, .. } = &diff("a\n", "a").sections[0] else { panic!() };
        assert_eq!((removed[0].unterminated, added[0].unterminated), (false, true));
    }
}
