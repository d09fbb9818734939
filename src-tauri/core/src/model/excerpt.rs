//! The start and the end of a huge text, which is all that a reader sees of it at first.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Body, EntryId};

/// A shorter text is read whole.
const LONGEST_WHOLE: usize = 128 << 10;
/// Each end has about this many bytes, and up to twice as many so as to be cut between two blocks.
const END: usize = 8000;
const LONGEST_FENCE_LINE: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Whole,
    Excerpts,
}

/// What comes before the text of an entry that holds only its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Cut {
    pub entry_id: EntryId,
    pub head: String,
    /// How many characters lie between the head and the end.
    pub folded: usize,
    /// The head ends, or the end begins, within a block of code.
    pub splits_code: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub body: Body,
    pub cut: Cut,
}

impl Excerpt {
    /// `None` unless it is a huge text of an agent's.
    pub fn of(entry_id: EntryId, whole: &Body) -> Option<Self> {
        let (text, mut body) = match whole {
            Body::Agent { text, model } => (text, Body::Agent { text: String::new(), model: model.clone() }),
            Body::Thought { text } => (text, Body::Thought { text: String::new() }),
            Body::Aside { within, voice, text } => {
                (text, Body::Aside { within: *within, voice: *voice, text: String::new() })
            }
            _ => return None,
        };
        if text.len() <= LONGEST_WHOLE {
            return None;
        }
        let (head, tail) = (Edge::before(text, 2 * END), Edge::before(text, text.len() - END));
        *body.text_mut()? = [tail.fence.unwrap_or_default(), &text[tail.at..]].concat();
        let cut = Cut {
            entry_id,
            head: text[..head.at].into(),
            folded: text[head.at..tail.at].chars().count(),
            splits_code: head.fence.or(tail.fence).is_some(),
        };
        Some(Self { body, cut })
    }
}

/// A place to cut Markdown.
struct Edge<'a> {
    at: usize,
    /// The line that opened the code which it lies in.
    fence: Option<&'a str>,
}

impl<'a> Edge<'a> {
    /// The last one between blocks within [`END`] of `latest`, or else between lines, or else `latest` itself.
    fn before(text: &'a str, latest: usize) -> Self {
        let latest = text.floor_char_boundary(latest);
        let (mut line_start, mut block_start, mut fence) = (0, 0, None);
        for line in text[..latest].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            line_start += line.len();
            match (fence.and_then(marker_of), marker_of(line)) {
                (None, Some(_)) => fence = Some(line),
                (Some(open), Some(marker)) if marker.starts_with(open) && line.trim() == marker => fence = None,
                (None, None) if line.trim().is_empty() => block_start = line_start,
                _ => {}
            }
        }
        if latest - block_start <= END {
            return Self { at: block_start, fence: None };
        }
        Self { at: if latest - line_start <= END { line_start } else { latest }, fence }
    }
}

/// The run of backticks or tildes that makes a line a fence.
fn marker_of(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(' ');
    let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marker, info) = rest.split_at(rest.len() - rest.trim_start_matches(mark).len());
    let is_fence = marker.len() >= 3 && line.len() - rest.len() <= 3 && !(mark == '`' && info.contains('`'));
    (is_fence && line.len() <= LONGEST_FENCE_LINE).then_some(marker)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(text: &str) -> (Cut, String) {
        let Excerpt { mut body, cut } = Excerpt::of(0, &Body::Thought { text: text.into() }).unwrap();
        (cut, body.text_mut().unwrap().clone())
    }

    #[test]
    fn prose_is_cut_between_blocks_and_nothing_goes_uncounted() {
        let text = "Één alinea\nvan twee regels.\n\n```\ncode\n\nmore\n```\n\n".repeat(5000);
        let (cut, tail) = ends(&text);
        assert!(text.starts_with(&cut.head) && text.ends_with(&tail) && !cut.splits_code);
        assert_eq!((cut.head.matches("```").count() % 2, tail.matches("```").count() % 2), (0, 0));
        assert_eq!(cut.head.chars().count() + cut.folded + tail.chars().count(), text.chars().count());
    }

    #[test]
    fn an_end_that_begins_within_code_is_still_code() {
        let (cut, tail) = ends(&format!("````rust\n{}````\nDone.", "```\n\n# not a heading\n".repeat(20_000)));
        assert!(cut.splits_code && tail.starts_with("````rust\n") && tail.ends_with("````\nDone."));
    }

    #[test]
    fn one_endless_line_is_cut_between_characters() {
        let (cut, tail) = ends(&"語".repeat(100_000));
        assert!(cut.head.len() <= 2 * END && (END..2 * END).contains(&tail.len()));
    }
}
