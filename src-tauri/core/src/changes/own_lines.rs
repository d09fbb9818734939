//! Which of a file's uncommitted lines are a thread's.
//!
//! A three-way merge cannot say: it fails on edits that merely touch, and on lines that were committed and changed
//! again. So the file is followed through its versions, and each line that differs from the commit is put down to the
//! edit in which it came to differ.

use std::ops::Range;

use similar::{DiffOp, DiffTag, DiffableStr};
use tiller_checkpoints::{apply_hunks, line_diff};

use crate::Result;
use crate::model::Doubt;

/// Why a change is committed only if the user asks for it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Caution {
    Mixed,
    /// The file no longer has these lines as the thread left them.
    Superseded,
    Doubt(Doubt),
}

impl Caution {
    pub fn of(doubt: Doubt) -> Self {
        if doubt == Doubt::AlsoEdited { Self::Mixed } else { Self::Doubt(doubt) }
    }

    pub fn sentence(self) -> String {
        match self {
            Self::Mixed => "Edits of your own, or another thread's, are mixed into this change.".into(),
            Self::Superseded => "These lines have been edited since. This is the agent's version of them.".into(),
            Self::Doubt(doubt) => format!("This may not be the agent's work. {}", doubt.sentence()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Hand {
    Other,
    Thread,
    /// A revert puts back lines that may have been anyone's.
    Restore,
    Unsure(Caution),
}

/// One of the thread's edits. What lies between two of them is another's.
pub(super) struct Revision<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub hand: Hand,
}

#[derive(Debug)]
pub(super) struct OwnLines {
    /// The committed text with the thread's changes.
    pub text: String,
    /// One for each hunk from the committed text to this.
    pub cautions: Vec<Option<Caution>>,
}

impl OwnLines {
    /// `committed` is `None` for a file that git lacks. A change that `disk` has lost is left out.
    pub fn of(committed: Option<&str>, revisions: &[Revision], disk: &str) -> Self {
        let head = committed.unwrap_or_default();
        let mut trail = Trail::at(head);
        for Revision { before, after, hand } in revisions {
            trail = trail.on_to(before, Hand::Other).on_to(after, *hand);
        }
        let lost = Lost::new(head, trail.text, disk);
        let mut draft = Draft::new(head, &trail);
        for op in line_diff(head, trail.text).ops() {
            if op.tag() == DiffTag::Equal || lost.covers(op) {
                draft.keep(op.old_range());
            } else {
                draft.take(op, committed.is_none(), &lost);
            }
        }
        draft.finish()
    }
}

/// `text` with the change from `before` to `after`, but for where it has that already or has changed the same lines.
pub(crate) fn with_change(text: &str, before: &str, after: &str) -> Result<String> {
    let own = OwnLines::of(Some(text), &[Revision { before, after, hand: Hand::Thread }], after);
    Ok(apply_hunks(text, &own.text, &sure_hunks(&own.cautions))?)
}

/// The hunks that need no second thought.
fn sure_hunks(cautions: &[Option<Caution>]) -> Vec<usize> {
    (0..cautions.len()).filter(|hunk| cautions[*hunk].is_none()).collect()
}

/// One version of the file, against the commit.
struct Trail<'a> {
    head: &'a str,
    text: &'a str,
    /// For each line of `text` that the commit lacks, who added it.
    added: Vec<Option<Hand>>,
    /// For each line of `head` that `text` lacks, who removed it.
    removed: Vec<Option<Hand>>,
}

impl<'a> Trail<'a> {
    fn at(head: &'a str) -> Self {
        let unchanged = vec![None; head.tokenize_lines().len()];
        Self { head, text: head, added: unchanged.clone(), removed: unchanged }
    }

    fn on_to(self, text: &'a str, hand: Hand) -> Self {
        if text == self.text {
            return self;
        }
        let mut carried = Vec::new();
        let mut cuts = Vec::new();
        for op in line_diff(self.text, text).ops() {
            let earlier = &self.added[op.old_range()];
            match op.tag() {
                DiffTag::Equal => carried.extend(earlier.iter().map(|earlier| earlier.unwrap_or(hand))),
                DiffTag::Delete if hand == Hand::Other && earlier.contains(&Some(Hand::Thread)) => {
                    cuts.extend(carried.len().checked_sub(1).into_iter().chain([carried.len()]));
                }
                _ => carried.resize(carried.len() + op.new_range().len(), replacing(earlier, hand)),
            }
        }
        // What another has cut out of the thread's lines shows only in those that are left.
        for line in cuts {
            if let Some(beside @ Hand::Thread) = carried.get_mut(line) {
                *beside = Hand::Unsure(Caution::Mixed);
            }
        }
        let mut added = vec![None; carried.len()];
        let mut removed = vec![None; self.removed.len()];
        for op in hunks(self.head, text) {
            op.new_range().for_each(|line| added[line] = Some(carried[line]));
            op.old_range().for_each(|line| removed[line] = self.removed[line].or(Some(hand)));
        }
        Self { head: self.head, text, added, removed }
    }
}

/// Whose the lines are that `hand` writes in place of these.
fn replacing(earlier: &[Option<Hand>], hand: Hand) -> Hand {
    let mixing = |earlier: &Hand| match (*earlier, hand) {
        (Hand::Thread | Hand::Unsure(Caution::Mixed), Hand::Other) | (Hand::Other | Hand::Restore, Hand::Thread) => {
            Some(Hand::Unsure(Caution::Mixed))
        }
        (Hand::Unsure(caution), Hand::Thread) => Some(Hand::Unsure(caution)),
        _ => None,
    };
    earlier.iter().flatten().find_map(mixing).unwrap_or(hand)
}

fn hunks(before: &str, after: &str) -> Vec<DiffOp> {
    line_diff(before, after).ops().iter().filter(|op| op.tag() != DiffTag::Equal).copied().collect()
}

/// What the disk has lost since the thread's last edit.
struct Lost {
    edited_since: Vec<DiffOp>,
    uncommitted: Vec<DiffOp>,
}

impl Lost {
    fn new(head: &str, last: &str, disk: &str) -> Self {
        Self { edited_since: hunks(last, disk), uncommitted: hunks(head, disk) }
    }

    /// `lines` are those of the thread's last version.
    fn lacks_some_of(&self, lines: &Range<usize>) -> bool {
        let next = self.edited_since.partition_point(|op| op.old_range().end <= lines.start);
        let mut within = self.edited_since[next..].iter().take_while(|op| op.old_range().start < lines.end);
        within.any(|op| op.tag() != DiffTag::Insert)
    }

    /// Whether the disk has gone back to the commit there.
    fn covers(&self, op: &DiffOp) -> bool {
        let touches = |ops: &[DiffOp], lines: Range<usize>| {
            let next = ops.get(ops.partition_point(|op| op.old_range().end < lines.start));
            next.is_some_and(|op| op.old_range().start <= lines.end)
        };
        touches(&self.edited_since, op.new_range()) && !touches(&self.uncommitted, op.old_range())
    }
}

/// The text to commit, as it is put together.
struct Draft<'a> {
    trail: &'a Trail<'a>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    lines: Vec<(&'a str, Option<Caution>)>,
    removals: Vec<Option<Caution>>,
}

impl<'a> Draft<'a> {
    fn new(head: &'a str, trail: &'a Trail<'a>) -> Self {
        let old = head.tokenize_lines();
        Self { removals: vec![None; old.len()], new: trail.text.tokenize_lines(), lines: Vec::new(), old, trail }
    }

    fn keep(&mut self, lines: Range<usize>) {
        self.lines.extend(self.old[lines].iter().map(|line| (*line, None)));
    }

    fn add(&mut self, lines: Range<usize>, caution: Option<Caution>) {
        self.lines.extend(self.new[lines].iter().map(|line| (*line, caution)));
    }

    /// Takes the thread's part of a hunk, or all of it where the parts cannot be told apart.
    fn take(&mut self, op: &DiffOp, is_new_file: bool, lost: &Lost) {
        let Trail { added, removed, .. } = self.trail;
        let removals = runs(op.old_range(), |line| removed[line] != Some(Hand::Other));
        let removes = removals.iter().any(|run| run.is_own);
        let is_own = |line| added[line] != Some(Hand::Other) && (removes || added[line] != Some(Hand::Restore));
        let additions = runs(op.new_range(), is_own);
        if !removes && !additions.iter().any(|run| run.is_own) {
            return self.keep(op.old_range());
        }
        let unsure = |hand: &Hand| if let Hand::Unsure(caution) = hand { Some(*caution) } else { None };
        let caution = added[op.new_range()].iter().chain(&removed[op.old_range()]).flatten().find_map(unsure);
        let others_add = additions.iter().any(|run| !run.is_own);
        let is_enclosed = !removes && additions.windows(3).any(|three| three[1].is_own);
        let replaces_unknown = !removals.is_empty() && !removes && !others_add;
        let builds_on_untracked = is_new_file && additions.first().is_some_and(|run| !run.is_own);
        if is_enclosed || replaces_unknown || builds_on_untracked || caution == Some(Caution::Mixed) {
            self.removals[op.old_range()].fill(Some(Caution::Mixed));
            return self.add(op.new_range(), Some(Caution::Mixed));
        }
        let is_superseded = additions.iter().any(|run| run.is_own && lost.lacks_some_of(&run.lines));
        let caution = caution.or(is_superseded.then_some(Caution::Superseded));
        self.removals[op.old_range()].fill(caution);
        let comes_first = !removes && additions.first().is_some_and(|run| run.is_own);
        let mut own = additions.into_iter().filter(|run| run.is_own).map(|run| run.lines);
        if comes_first {
            self.add(own.next().unwrap_or_default(), caution);
        }
        for Run { lines, is_own } in removals {
            if is_own { self.add(own.next().unwrap_or_default(), caution) } else { self.keep(lines) }
        }
        own.for_each(|lines| self.add(lines, caution));
    }

    fn finish(self) -> OwnLines {
        let mut text = String::new();
        for (line, _) in &self.lines {
            // What was the last line may have had no line end.
            if !text.is_empty() && !text.ends_with(['\n', '\r']) {
                text += if line.ends_with("\r\n") { "\r\n" } else { "\n" };
            }
            text += line;
        }
        let caution_of = |op: &DiffOp| {
            let mut added = self.lines.iter().skip(op.new_range().start).take(op.new_range().len());
            added.find_map(|line| line.1).or_else(|| self.removals[op.old_range()].iter().find_map(|caution| *caution))
        };
        OwnLines { cautions: hunks(self.trail.head, &text).iter().map(caution_of).collect(), text }
    }
}

struct Run {
    lines: Range<usize>,
    is_own: bool,
}

fn runs(lines: Range<usize>, is_own: impl Fn(usize) -> bool) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for line in lines {
        match runs.last_mut().filter(|run| run.is_own == is_own(line)) {
            Some(run) => run.lines.end += 1,
            None => runs.push(Run { lines: line..line + 1, is_own: is_own(line) }),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each letter is a line. A hunk that needs a second thought is a `?` after the text.
    fn own(committed: &str, edits: &[(&str, &str)], disk: &str) -> String {
        let text = |letters: &str| letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>();
        let texts: Vec<_> = edits.iter().map(|(before, after)| (text(before), text(after))).collect();
        let revisions: Vec<_> =
            texts.iter().map(|(before, after)| Revision { before, after, hand: Hand::Thread }).collect();
        let own = OwnLines::of(Some(&text(committed)), &revisions, &text(disk));
        own.text.replace('\n', "") + &"?".repeat(own.cautions.iter().flatten().count())
    }

    #[test]
    fn edits_of_the_users_stay_out_even_where_they_touch_the_threads() {
        assert_eq!(own("abcd", &[("Abcd", "ABcd")], "ABcd"), "aBcd");
        assert_eq!(own("abcd", &[("abCd", "aBCd")], "aBCd"), "aBcd");
        assert_eq!(own("abcd", &[("abcd", "aBcd"), ("aBCd", "aBCD")], "aBCD"), "aBcD");
        assert_eq!(own("ab", &[("abu", "abut")], "abut"), "abt");
        assert_eq!(own("ab", &[("ab", "astb")], "asutub"), "astb");
    }

    #[test]
    fn what_is_committed_already_is_built_on() {
        assert_eq!(own("aBcd", &[("abcd", "aBcD")], "aBcD"), "aBcD");
        assert_eq!(own("aBc", &[("abc", "aBc"), ("aBc", "aXc")], "aXc"), "aXc");
        assert_eq!(own("paBc", &[("abc", "aBc")], "paBc"), "paBc");
    }

    #[test]
    fn a_change_that_the_disk_has_lost_is_left_out() {
        assert_eq!(own("abcde", &[("abcde", "AbcdE")], "abcdE"), "abcdE");
        assert_eq!(own("aXc", &[("abc", "aBc")], "aXc"), "aXc");
    }

    #[test]
    fn work_on_top_of_the_users_needs_a_second_thought() {
        assert_eq!(own("abcde", &[("aUcde", "aTcdE")], "aTcdE"), "aTcdE?");
        assert_eq!(own("abc", &[("abc", "aBc")], "aXc"), "aBc?");
        assert_eq!(own("a", &[("a", "arst"), ("art", "artv")], "artv"), "artv?");
        assert_eq!(own("ab", &[("auvb", "autvb")], "autvb"), "autvb?");
        assert_eq!(own("abcde", &[("abcde", "aBcde"), ("aUcde", "aUcdE")], "aUcdE"), "aUcdE?");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn with_no_other_hand_the_last_version_is_committed(versions in prop::collection::vec("[abc}]{0,10}", 2..6), start: usize) {
            let edits: Vec<_> = versions.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str())).collect();
            let last = versions.last().unwrap();
            prop_assert_eq!(&own(&versions[start % versions.len()], &edits, last), last);
        }

        /// In each round, each line is changed by the user (1), the thread (2), or neither, and never twice.
        #[test]
        fn only_the_threads_lines_are_committed(fates in prop::collection::vec((0..3u8, 0..3u8), 1..20)) {
            let version = |is_changed: &dyn Fn(u8, u8) -> bool| -> String {
                let line = |(at, (who, round)): (usize, &(u8, u8))| (at as u8 + if *who > 0 && is_changed(*who, *round) { b'A' } else { b'a' }) as char;
                fates.iter().enumerate().map(line).collect()
            };
            let texts: Vec<_> = (0..3).map(|now| (version(&|who, round| round < now || (round == now && who == 1)), version(&|_, round| round <= now))).collect();
            let edits: Vec<_> = texts.iter().map(|(before, after)| (before.as_str(), after.as_str())).collect();
            let own = own(&version(&|_, _| false), &edits, edits[2].1);
            prop_assert_eq!(own, version(&|who, _| who == 2));
        }
    }
}
