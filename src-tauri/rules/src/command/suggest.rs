//! Picks the words of a line to offer as a rule.

use super::allow::is_harmless;
use super::deny::Run;
use super::pattern::checked_command_pattern;
use super::programs::{has_subcommands, is_interpreter, is_runner};
use crate::shell::Command;

const MAX_RUNNERS: usize = 3;

pub(super) fn for_allowing(commands: &[Command]) -> Option<String> {
    let command = commands.iter().find(|command| !is_harmless(command))?;
    let words = command.texts();
    let start = &words[..specific_length(&words, MAX_RUNNERS)?];
    let assignments = command.assignments.iter().map(|word| word.text.as_str());
    pattern(&assignments.chain(start.iter().copied()).collect::<Vec<_>>())
}

pub(super) fn for_denying(runs: &[Run]) -> Option<String> {
    runs.iter().find_map(|run| {
        let words: Vec<_> = run.words.iter().map(String::as_str).collect();
        // The command behind `sudo` or `env A=1` says more than the wrapper. That of `sh -c '…'` is a later run.
        let is_wrapping = |word: &&str| is_runner(word) || word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        let start = words.iter().position(|word| !is_wrapping(word) && !word.contains('='))?;
        match words[start..] {
            ["cd" | "for" | "in" | "case" | "[" | "[[", ..] => None,
            [program, "-C" | "-c", _, subcommand, ..] | [program, "--no-pager", subcommand, ..]
                if has_subcommands(program) =>
            {
                pattern(&[program, subcommand]).or_else(|| pattern(&[program]))
            }
            ref words => pattern(&words[..specific_length(words, MAX_RUNNERS).unwrap_or(1)]),
        }
    })
}

/// How many words it takes to say what the command does. `None` if its first words leave that open.
fn specific_length(words: &[&str], runners: usize) -> Option<usize> {
    let behind = |skipped: usize| Some(skipped + specific_length(words.get(skipped..)?, runners.checked_sub(1)?)?);
    let length = match *words {
        ["npx" | "pnpx" | "bunx" | "uvx", ..] => behind(1)?,
        [program, ..] if is_runner(program) || program == "find" => return None,
        [program, "-m", ..] if is_interpreter(program) => 3,
        [program, ..] if is_interpreter(program) => 2,
        ["cargo" | "go", "run", ..] => 2,
        ["npm" | "pnpm" | "yarn", "run", ..] => 3,
        [program, "run" | "exec" | "dlx" | "x", ..] if has_subcommands(program) => behind(2)?,
        [program, "compose" | "--no-pager", ..] if has_subcommands(program) => 3,
        [program, _, ..] if has_subcommands(program) => 2,
        _ => 1,
    };
    (!words.get(length - 1)?.starts_with('-')).then_some(length)
}

/// `None` unless the words need no quotes.
fn pattern(words: &[&str]) -> Option<String> {
    let is_plain = |word: &&str| !word.is_empty() && !word.contains([' ', '\t', '\'', '"', '\\', '*', ';']);
    words.iter().all(is_plain).then(|| checked_command_pattern(&words.join(" ")).ok())?
}
