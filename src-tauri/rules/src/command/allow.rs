//! Covers each command of a plain line with a pattern, unless it is harmless by itself.

use super::filters::is_filter;
use super::pattern::Pattern;
use super::plain::Obstacle;
use super::programs::sets_variables;
use crate::shell::{Command, Joint, Word};

/// The patterns that were needed, each once.
pub(super) fn cover<'a>(commands: &[Command], patterns: &[Pattern<'a>]) -> Result<Vec<&'a str>, Obstacle> {
    let mut used = Vec::new();
    for command in commands {
        match patterns.iter().find(|pattern| covers(pattern, command)) {
            Some(pattern) if used.contains(&pattern.written) => {}
            Some(pattern) => used.push(pattern.written),
            None if is_harmless(command) => {}
            None => return Err(obstacle(command, patterns)),
        }
    }
    Ok(used)
}

/// Whether the command needs no rule. The caller checks where `cd` leads.
pub(super) fn is_harmless(command: &Command) -> bool {
    let is_literal = command.assignments.is_empty() && !command.words.iter().any(|word| word.is_glob);
    is_literal
        && match command.texts()[..] {
            ["cd", folder] => !folder.starts_with('~'),
            ["true"] => true,
            ref words => command.joint == Joint::Pipe && is_filter(words),
        }
}

fn covers(pattern: &Pattern, command: &Command) -> bool {
    pattern.assignments.iter().eq(command.assignments.iter().map(|word| &word.text))
        && starts_with(&command.words, pattern)
}

fn starts_with(words: &[Word], pattern: &Pattern) -> bool {
    let Some((start, rest)) = words.split_at_checked(pattern.words.len()) else { return false };
    // `export CI=1` must not cover `export CI=1 PATH=.`.
    if matches!(&pattern.words[..], [program, _, ..] if sets_variables(program)) && !rest.is_empty() {
        return false;
    }
    start.iter().enumerate().all(|(index, word)| pattern.has_word_at(index, &word.text))
}

fn obstacle(command: &Command, patterns: &[Pattern]) -> Obstacle {
    let joined = |words: &[Word]| words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let has_covered_words = command.words.is_empty() || patterns.iter().any(|each| starts_with(&command.words, each));
    if has_covered_words && !command.assignments.is_empty() {
        Obstacle::Sets(joined(&command.assignments))
    } else {
        Obstacle::Runs(joined(&command.words))
    }
}
