//! Rules for commands. Lines are read as bash reads them.

mod allow;
mod deny;
mod filters;
mod folders;
mod inner;
mod mentions;
mod pattern;
mod plain;
mod programs;
mod suggest;
mod survey;

pub use mentions::{Mention, Usage};
pub use pattern::{checked_command_pattern, command_pattern_widened};

use pattern::Pattern;
use plain::Obstacle;
use survey::Survey;

use crate::shell::Command;

/// A command line, read once to be judged by any number of rules.
#[derive(Debug, Clone, PartialEq)]
pub struct CommandLine {
    /// Exactly what the line runs, for allow rules.
    plain: Result<Vec<Command>, Obstacle>,
    /// All that the line may run, for deny rules.
    survey: Survey,
}

impl CommandLine {
    /// No rule allows a line that is broken or too long. Every deny rule denies one that is nested too deeply.
    pub fn parse(line: &str) -> Self {
        let survey = Survey::of(line);
        let plain = match plain::commands(line) {
            Ok(_) if survey.has_lost_folder() => Err(Obstacle::UnknownFolder),
            plain => plain,
        };
        Self { plain, survey }
    }

    /// Whether the line may run the pattern's program with the pattern's other words among its arguments. So
    /// `git push` also denies `uv run git -C app push`. Names that the line computes as it runs cannot be seen.
    pub fn is_denied_by(&self, pattern: &str) -> bool {
        Pattern::for_denying(pattern).is_some_and(|pattern| self.survey.is_too_deep() || self.may_run(&pattern))
    }

    /// The patterns that together cover every command in the line. Otherwise a sentence that says why the nearest
    /// one falls short, if any is near.
    pub fn allowed_by<'a>(&self, patterns: &[&'a str]) -> Result<Vec<&'a str>, Option<String>> {
        let patterns: Vec<_> = patterns.iter().filter_map(|written| Pattern::for_allowing(written)).collect();
        let covered = self.plain.as_deref().map_err(Obstacle::clone).and_then(|plain| allow::cover(plain, &patterns));
        match covered {
            Ok(used) if used.is_empty() => Err(None),
            Ok(used) => Ok(used),
            Err(obstacle) => {
                let near =
                    patterns.iter().rev().filter(|pattern| self.may_run(pattern)).max_by_key(|it| it.words.len());
                Err(near.map(|pattern| format!("Your rule “{}” does not cover {obstacle}.", pattern.written)))
            }
        }
    }

    /// Every word that may name a file, relative to the folder that the line starts in.
    pub fn mentions(&self) -> &[Mention] {
        self.survey.mentions()
    }

    /// The folders that the line may change into, relative to the one that it starts in. Like a mention, one may be
    /// absolute or start with `~`.
    pub fn folders(&self) -> &[String] {
        self.survey.folders()
    }

    /// In each command that `pattern` would deny, the words after the pattern's last that are no options.
    pub fn operands_of(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let pattern = Pattern::for_denying(pattern);
        let mut operands = Vec::new();
        for pattern in pattern.iter() {
            let last = pattern.words.iter().rfind(|word| !word.starts_with('-'));
            for run in self.survey.runs().iter().filter(|run| run.matches(pattern)) {
                let rest = run.words.iter().skip_while(|word| Some(*word) != last).skip(1);
                operands.extend(rest.filter(|word| !word.starts_with('-')).map(String::as_str));
            }
        }
        operands.into_iter()
    }

    /// A pattern to offer for "always allow". `None` unless one would allow the line, and not any program at all.
    pub fn suggest_allow(&self) -> Option<String> {
        suggest::for_allowing(self.plain.as_ref().ok()?).filter(|pattern| self.allowed_by(&[pattern]).is_ok())
    }

    /// A pattern to offer for "never allow". It denies this line.
    pub fn suggest_deny(&self) -> Option<String> {
        suggest::for_denying(self.survey.runs()).filter(|pattern| self.is_denied_by(pattern))
    }

    fn may_run(&self, pattern: &Pattern) -> bool {
        self.survey.runs().iter().any(|run| run.matches(pattern))
    }
}
