//! The broad reading of a line, for deny rules: all that it may run or name, at any depth.

use std::collections::HashSet;

use super::deny::Run;
use super::folders::Folders;
use super::inner::{feeds_a_shell, inner_scripts};
use super::mentions::{self, Mention};
use super::programs::inner_command_start;
use crate::shell::{Command, Script, Word, nesting, rough_commands, with_braces_expanded};

const MAX_NESTING: usize = 12;
/// Further scripts in a line are only read roughly.
const MAX_PARSED_SCRIPTS: usize = 200;
const MAX_PARSED_BYTES: usize = 512 << 10;
/// Further words are joined to one of the possible folders, and not to each.
const MAX_JOINED_MENTIONS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Survey {
    runs: Vec<Run>,
    mentions: Vec<Mention>,
    folders: Folders,
    is_too_deep: bool,
    parsed_scripts: usize,
    parsed_bytes: usize,
}

impl Survey {
    pub fn of(line: &str) -> Self {
        let mut survey = Self::default();
        survey.read(line, &[String::new()], 0);
        let mut seen = HashSet::new();
        survey.mentions.retain(|mention| seen.insert(mention.clone()));
        survey
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    pub fn folders(&self) -> &[String] {
        self.folders.entered()
    }

    pub fn has_lost_folder(&self) -> bool {
        self.folders.is_lost() || self.is_too_deep || self.has_parsed_enough()
    }

    /// Whether a part of the line went unread.
    pub fn is_too_deep(&self) -> bool {
        self.is_too_deep
    }

    fn has_parsed_enough(&self) -> bool {
        self.parsed_scripts > MAX_PARSED_SCRIPTS || self.parsed_bytes > MAX_PARSED_BYTES
    }

    fn read(&mut self, source: &str, start: &[String], depth: usize) {
        if depth > MAX_NESTING {
            self.is_too_deep = true;
            return;
        }
        self.parsed_scripts += 1;
        self.parsed_bytes += source.len();
        if self.has_parsed_enough() {
            return self.read_roughly(source, start);
        }
        let script = Script::parse(source);
        let feeds_a_shell = feeds_a_shell(&script.commands);
        let mut current = start.to_vec();
        for (index, command) in script.commands.iter().enumerate() {
            if index > 0 {
                current = self.folders.before(command, current, start);
            }
            let command = with_braces_expanded(command);
            self.note(&command, inner_command_start(&command.texts()), &current);
            for inner in inner_scripts(&command, feeds_a_shell) {
                self.read(&inner, &current, depth + 1);
            }
            current = self.folders.after(&command, script.commands.get(index + 1), current);
        }
        if !script.is_readable() {
            self.read_roughly(source, start);
        }
    }

    fn read_roughly(&mut self, source: &str, start: &[String]) {
        self.is_too_deep |= nesting(source) > MAX_NESTING;
        let mut current = start.to_vec();
        for command in rough_commands(source) {
            self.note(&command, Some(0), &current);
            current = self.folders.after(&command, None, current);
        }
    }

    fn note(&mut self, command: &Command, inner_start: Option<usize>, folders: &[String]) {
        let texts = |words: &[Word]| -> Vec<_> {
            // A word that is all substitution may expand to nothing.
            words.iter().filter(|word| !word.text.is_empty()).map(|word| word.text.clone()).collect()
        };
        // A computed program may be a runner.
        let is_computed = command.words.first().is_some_and(|word| word.is_computed);
        let has_empty_word = command.words.iter().any(|word| word.text.is_empty());
        let inner_start = if is_computed || (has_empty_word && inner_start.is_some()) { Some(0) } else { inner_start };
        self.runs.push(Run { assignments: texts(&command.assignments), words: texts(&command.words), inner_start });
        let folders = match folders {
            [first, _, ..] if self.mentions.len() > MAX_JOINED_MENTIONS => {
                self.folders.give_up();
                std::slice::from_ref(first)
            }
            _ => folders,
        };
        self.mentions.extend(mentions::of(command, folders));
    }
}
