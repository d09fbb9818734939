//! Compares a pattern with one command that a line may run, erring towards a match.

use super::pattern::Pattern;
use super::programs::{is_inert, program_name};

/// A longer word such as `-delete` is one option and not several.
const MAX_JOINED_OPTIONS: usize = 3;
/// The destructive options that most programs spell in these ways.
const SPELLINGS: [(&str, &str); 2] = [("--force", "f"), ("--recursive", "rR")];

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Run {
    pub assignments: Vec<String>,
    pub words: Vec<String>,
    /// The index from which any word may start a command, as after `sudo`.
    pub inner_start: Option<usize>,
}

impl Run {
    pub fn matches(&self, pattern: &Pattern) -> bool {
        let [program, needed @ ..] = &pattern.words[..] else { return false };
        let Some(first) = self.words.first() else { return false };
        // No list of runners is complete. One word may be mere data, but `git push` among the arguments is a command.
        let inner_start = if needed.is_empty() || is_inert(first) { self.inner_start } else { Some(0) };
        let mut starts = std::iter::once(0).chain(inner_start.unwrap_or(self.words.len())..self.words.len());
        let program = program_name(program);
        let Some(start) = starts.find(|start| fits(&program, &program_name(&self.words[*start]))) else { return false };
        let is_set = |assignment| self.assignments.contains(assignment) || self.words[..start].contains(assignment);
        pattern.assignments.iter().all(is_set) && has_arguments(&self.words[start + 1..], pattern)
    }
}

/// Options may stand anywhere. The other words must come in order.
fn has_arguments(arguments: &[String], pattern: &Pattern) -> bool {
    let mut rest = arguments.iter();
    pattern.words.iter().enumerate().skip(1).all(|(index, needed)| {
        if needed.starts_with('-') {
            has_option(arguments, needed)
        } else {
            rest.any(|argument| pattern.has_word_at(index, argument) || fits(needed, argument))
        }
    })
}

/// `--force` is also in `--force=yes`, and `-rf` in `-fr` and in `-r -f`.
fn has_option(arguments: &[String], option: &str) -> bool {
    let is_given = |argument: &String| fits(option, argument) || argument.split('=').next() == Some(option);
    let has_exactly = |letter| arguments.iter().filter_map(|each| short_options(each)).any(|all| all.contains(letter));
    let is_spelt =
        |(long, letters): &(&str, &str)| arguments.iter().any(|it| it == long) || letters.chars().any(has_exactly);
    let has_letter =
        |letter| has_exactly(letter) || SPELLINGS.iter().filter(|(_, it)| it.contains(letter)).any(is_spelt);
    let letters = short_options(option).filter(|letters| letters.len() <= MAX_JOINED_OPTIONS);
    arguments.iter().any(is_given)
        || letters.is_some_and(|letters| letters.chars().all(has_letter))
        || SPELLINGS.iter().filter(|(long, _)| *long == option).any(is_spelt)
}

fn short_options(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| !letters.is_empty() && letters.chars().all(|c| c.is_ascii_alphabetic()))
}

/// New patterns cannot end a word with `*`, but stored ones may, and they mean any ending.
fn fits(needed: &str, word: &str) -> bool {
    needed == word || needed.strip_suffix('*').is_some_and(|start| !start.is_empty() && word.starts_with(start))
}
