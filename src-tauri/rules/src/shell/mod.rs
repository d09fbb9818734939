//! Reads shell text into a flat list of commands. It knows the shell's syntax, and nothing about programs.

mod braces;
mod rough;
mod script;
mod tree;
mod word;

pub(crate) use braces::with_braces_expanded;
pub(crate) use rough::{nesting, rough_commands};
pub(crate) use script::Script;
pub(crate) use word::Word;

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Command {
    pub joint: Joint,
    /// The `NAME=value` words before the program.
    pub assignments: Vec<Word>,
    /// The program and its arguments.
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
}

impl Command {
    pub fn texts(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.text.as_str()).collect()
    }

    pub fn all_words(&self) -> impl Iterator<Item = &Word> {
        let targets = self.redirections.iter().map(|redirection| &redirection.target);
        self.assignments.iter().chain(&self.words).chain(targets)
    }
}

/// What stands between a command and the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Joint {
    /// `;`, a line break, or the start of the script.
    #[default]
    Sequence,
    And,
    Pipe,
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Redirection {
    pub flow: Flow,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    FromFile,
    ToFile,
    /// The target is the text of a here-document or here-string.
    FromText,
}

/// Why a script cannot be judged by its commands' words.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Doubt {
    Unreadable,
    /// A variable or a substitution, as written.
    Computed(String),
    /// A keyword, an operator or a character that shells read in different ways.
    Syntax(String),
}
