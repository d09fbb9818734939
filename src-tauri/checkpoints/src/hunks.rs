//! Line diffs that come out the same every time, so that a hunk's index means one thing.

use std::time::{Duration, Instant};

use similar::{DiffTag, TextDiff, TextDiffConfig};

use crate::{Error, Result};

/// The search is bounded by work rather than by the clock, and this bounds the work: past this many lines from the
/// first difference to the last, both sides together, there is no search.
const MAX_SEARCHED_LINES: usize = 200_000;

/// The hunks are the ops that are not `Equal`, in order.
pub fn line_diff<'a>(before: &'a str, after: &'a str) -> TextDiff<'a, 'a, str> {
    configure(before, after).diff_lines(before, after)
}

/// `before` with the `chosen` hunks of [`line_diff`] applied.
pub fn apply_hunks(before: &str, after: &str, chosen: &[usize]) -> Result<String> {
    let diff = line_diff(before, after);
    let mut taken = vec![false; diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).count()];
    for index in chosen {
        let gone = || Error::Failed("That part of the change no longer exists. Look at the change again.".into());
        *taken.get_mut(*index).ok_or_else(gone)? = true;
    }
    let mut taken = taken.into_iter();
    let mut text = String::with_capacity(after.len());
    for op in diff.ops() {
        if op.tag() != DiffTag::Equal && taken.next() == Some(true) {
            text.extend(op.new_range().filter_map(|line| diff.new_slice(line)));
        } else {
            text.extend(op.old_range().filter_map(|line| diff.old_slice(line)));
        }
    }
    Ok(text)
}

pub(crate) fn configure(before: &str, after: &str) -> TextDiffConfig {
    let mut config = TextDiff::configure();
    if !is_searchable(before, after) {
        // A deadline that has passed before the diff starts cuts it off at the same point on every call.
        let now = Instant::now();
        config.deadline(now.checked_sub(Duration::from_secs(1)).unwrap_or(now));
    }
    config
}

pub(crate) fn is_searchable(before: &str, after: &str) -> bool {
    let same = |(a, b): &(&u8, &u8)| a == b;
    let start = before.as_bytes().iter().zip(after.as_bytes()).take_while(same).count();
    let before = &before.as_bytes()[start..];
    let after = &after.as_bytes()[start..];
    let end = before.iter().rev().zip(after.iter().rev()).take_while(same).count();
    let lines = |text: &[u8]| {
        let ends_line = |pair: &&[u8]| pair[0] == b'\n' || (pair[0] == b'\r' && pair[1] != b'\n');
        text[..text.len() - end].windows(2).filter(ends_line).count()
    };
    lines(before) + lines(after) <= MAX_SEARCHED_LINES
}

pub fn as_text(content: &[u8]) -> Option<&str> {
    str::from_utf8(content).ok().filter(|text| !text.contains('\0'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hunk_count(before: &str, after: &str) -> usize {
        line_diff(before, after).ops().iter().filter(|op| op.tag() != DiffTag::Equal).count()
    }

    #[test]
    fn a_hunk_that_does_not_exist_is_refused() {
        assert!(apply_hunks("a\n", "b\n", &[1]).is_err());
    }

    #[test]
    fn a_huge_rewrite_is_not_searched_and_still_applies() {
        let text = |step: usize| (0..110_000).map(|line| format!("{}\n", line * step % 1009)).collect::<String>();
        let before = text(7);
        let after = text(11);
        let all: Vec<_> = (0..hunk_count(&before, &after)).collect();
        assert!(all.len() < 10);
        assert!(apply_hunks(&before, &after, &all).unwrap() == after);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        /// Unique lines keep the edits apart, so the expected text is known without any diff.
        #[test]
        fn any_subset_of_hunks_applies(
            edits in prop::collection::vec(("(old\r?\n){0,2}", "(new\r?\n){0,2}", any::<bool>()), 0..8),
            start in "\u{feff}?",
            end in "(end)?",
        ) {
            let mut before = format!("{start}top\n");
            let mut after = before.clone();
            let mut expected = before.clone();
            let mut chosen = Vec::new();
            for (index, (old, new, take)) in edits.iter().filter(|(old, new, _)| old != new).enumerate() {
                before += &format!("{old}kept {index}\r\n").replace("old", &format!("old {index}"));
                after += &format!("{new}kept {index}\r\n").replace("new", &format!("new {index}"));
                let lines = if *take { new } else { old };
                expected += &format!("{}kept {index}\r\n", lines.replace("old", &format!("old {index}")).replace("new", &format!("new {index}")));
                chosen.extend(take.then_some(index));
            }
            prop_assert_eq!(apply_hunks(&(before + &end), &(after + &end), &chosen).unwrap(), expected + &end);
        }

        #[test]
        fn hunks_of_any_texts_add_up(before in "\u{feff}?[ab\r\n]{0,24}", after in "\u{feff}?[ab\r\n]{0,24}", mask: u32) {
            let all: Vec<_> = (0..hunk_count(&before, &after)).collect();
            prop_assert_eq!(&apply_hunks(&before, &after, &[]).unwrap(), &before);
            prop_assert_eq!(&apply_hunks(&before, &after, &all).unwrap(), &after);
            let (some, others): (Vec<usize>, Vec<usize>) = all.iter().partition(|index| mask >> **index & 1 == 1);
            let length = |chosen| apply_hunks(&before, &after, chosen).unwrap().len();
            prop_assert_eq!(length(&some) + length(&others), before.len() + after.len());
        }
    }
}
