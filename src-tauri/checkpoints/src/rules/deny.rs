//! Denying: any reading of a line under which it runs the command is enough.

use std::iter::Peekable;
use std::str::Chars;

use super::{SHELLS, is_assignment, program_name, runs_others};

/// A line nested deeper than this is denied unread.
const MAX_NESTING: usize = 12;
const KEYWORDS: [&str; 11] = ["!", "{", "}", "if", "then", "elif", "else", "while", "until", "do", "coproc"];

/// Whether the line may run a prefix's program with the prefix's other words among its arguments, in order. So
/// `git push` also denies `git -C app push`. Names that the line computes as it runs cannot be seen.
pub fn command_denied(prefixes: &[impl AsRef<str>], command_line: &str) -> bool {
    let prefixes: Vec<_> = prefixes.iter().filter_map(|prefix| Reading::of(prefix.as_ref()).commands.pop()).collect();
    // A stray quote in a comment or a here-document must not hide the lines after it.
    let mut readings = std::iter::once(command_line).chain(command_line.lines());
    !prefixes.is_empty() && readings.any(|line| denied(&prefixes, line, MAX_NESTING))
}

fn denied(prefixes: &[Vec<String>], line: &str, nesting: usize) -> bool {
    let Some(nesting) = nesting.checked_sub(1) else { return true };
    let Reading { commands, substitutions, .. } = Reading::of(line);
    // A shell may be fed its commands by any other part of the line, as in `echo 'rm x' | sh`.
    let has_shell = commands.iter().flatten().any(|word| SHELLS.contains(&&*program_name(word)));
    substitutions.iter().any(|inner| denied(prefixes, inner, nesting))
        || commands.iter().any(|command| {
            let start = command.iter().take_while(|word| is_assignment(word) || KEYWORDS.contains(&&***word)).count();
            let words = &command[start..];
            let is_runner = words.first().is_some_and(|word| runs_others(word) || word == "function");
            let starts = if is_runner { words.len() } else { 1 };
            (0..starts).any(|start| prefixes.iter().any(|prefix| starts_like(&words[start..], prefix)))
                || ((is_runner || has_shell)
                    && words.iter().any(|word| word != line && denied(prefixes, word, nesting)))
        })
}

fn starts_like(words: &[String], prefix: &[String]) -> bool {
    let ([program, arguments @ ..], [denied, needed @ ..]) = (words, prefix) else { return false };
    let mut arguments = arguments.iter();
    program_name(program) == program_name(denied)
        && needed.iter().all(|word| arguments.any(|argument| argument == word))
}

/// A line taken apart as far as it goes, however broken it is.
#[derive(Default)]
struct Reading {
    /// Without quotes and redirections. None is empty.
    commands: Vec<Vec<String>>,
    substitutions: Vec<String>,
    words: Vec<String>,
    word: String,
    redirected: bool,
}

impl Reading {
    fn of(line: &str) -> Self {
        let mut reading = Self::default();
        let mut chars = line.chars().peekable();
        let mut in_quotes = false;
        while let Some(c) = chars.next() {
            match c {
                // On Windows it may as well be part of a program's path.
                '\\' if cfg!(windows) && chars.peek().is_some_and(|next| next.is_alphanumeric()) => {
                    reading.word.push('/')
                }
                '\\' => reading.word.extend(chars.next().filter(|next| *next != '\n')),
                '"' => in_quotes = !in_quotes,
                '`' => reading.substitutions.push(chars.by_ref().take_while(|next| *next != '`').collect()),
                '$' | '<' | '>' if chars.next_if_eq(&'(').is_some() => {
                    reading.substitutions.push(bracketed(&mut chars))
                }
                _ if in_quotes => reading.word.push(c),
                '$' if matches!(chars.peek(), Some('\'' | '"')) => {}
                '\'' => reading.word.extend(chars.by_ref().take_while(|next| *next != '\'')),
                '<' | '>' => {
                    if reading.word.bytes().all(|byte| byte.is_ascii_digit()) {
                        reading.word.clear();
                    }
                    reading.end_word();
                    while chars.next_if(|next| "<>&|".contains(*next)).is_some() {}
                    reading.redirected = true;
                }
                '&' if chars.peek() == Some(&'>') => reading.end_word(),
                ';' | '&' | '|' | '(' | ')' | '\n' => reading.end_command(),
                _ if c.is_whitespace() => reading.end_word(),
                _ => reading.word.push(c),
            }
        }
        reading.end_command();
        reading
    }

    fn end_word(&mut self) {
        let word = std::mem::take(&mut self.word);
        if word.is_empty() {
            return;
        }
        if !std::mem::take(&mut self.redirected) {
            self.words.push(word);
        } else if word.contains(' ') {
            // A here-string may be a shell's script.
            self.substitutions.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.redirected = false;
        self.commands.extend(Some(std::mem::take(&mut self.words)).filter(|words| !words.is_empty()));
    }
}

/// What follows an opening bracket, up to its match.
fn bracketed(chars: &mut Peekable<Chars>) -> String {
    let (mut depth, mut quote) = (1, None);
    let is_inside = |c: &char| {
        match (*c, quote) {
            ('\'' | '"', None) => quote = Some(*c),
            (c, Some(open)) if c == open => quote = None,
            ('(', None) => depth += 1,
            (')', None) => depth -= 1,
            _ => {}
        }
        depth > 0
    };
    chars.take_while(is_inside).collect()
}
