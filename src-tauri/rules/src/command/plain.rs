//! The strict reading of a line, for allow rules: it counts only if there is no doubt what it runs.

use std::fmt;

use super::programs::is_system_shell;
use crate::shell::{Command, Doubt, Flow, Script};

const MAX_WRAPPERS: usize = 3;
const MAX_QUOTED_CHARS: usize = 60;

/// What keeps a rule from covering a line. It is shown after "does not cover".
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Obstacle {
    Doubt(Doubt),
    Reads(String),
    Writes(String),
    Sets(String),
    Runs(String),
    UnknownFolder,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Doubt(Doubt::Unreadable) => write!(f, "a line that Tiller cannot read for certain"),
            Self::Doubt(Doubt::Computed(text)) => write!(f, "{}, whose value is not known yet", quoted(text)),
            Self::Doubt(Doubt::Syntax(text)) => write!(f, "a line with {}", quoted(text)),
            Self::Reads(path) => write!(f, "input from {}", quoted(path)),
            Self::Writes(path) => write!(f, "writing to {}", quoted(path)),
            Self::Sets(assignment) => write!(f, "setting {}", quoted(assignment)),
            Self::Runs(command) => write!(f, "{}", quoted(command)),
            Self::UnknownFolder => write!(f, "a change to a folder that Tiller cannot follow"),
        }
    }
}

fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let ellipsis = if text.chars().nth(MAX_QUOTED_CHARS).is_some() { "…" } else { "" };
    format!("“{start}{ellipsis}”")
}

/// The line's commands, with plain shell wrappers replaced by what they run. None redirects to or from a file.
pub(super) fn commands(line: &str) -> Result<Vec<Command>, Obstacle> {
    unwrapped(line, MAX_WRAPPERS)
}

fn unwrapped(line: &str, wrappers: usize) -> Result<Vec<Command>, Obstacle> {
    let script = Script::parse(line);
    if let Some(doubt) = script.doubt {
        return Err(Obstacle::Doubt(doubt));
    }
    let mut all = Vec::new();
    for command in script.commands {
        if let Some(redirection) = command.redirections.iter().find(|each| each.target.text != "/dev/null") {
            let path = redirection.target.text.clone();
            return Err(if redirection.flow == Flow::ToFile { Obstacle::Writes(path) } else { Obstacle::Reads(path) });
        }
        match wrapped_line(&command) {
            Some(_) if wrappers == 0 => return Err(Obstacle::Doubt(Doubt::Unreadable)),
            Some(inner) => all.extend(unwrapped(inner, wrappers - 1)?),
            None => all.push(command),
        }
    }
    Ok(all)
}

/// The script of a command such as `bash -lc '…'`.
pub(super) fn wrapped_line(command: &Command) -> Option<&str> {
    let [program, flags @ .., line] = &command.texts()[..] else { return None };
    let has_plain_flags = matches!(flags, ["-c" | "-lc" | "-cl"] | ["-l", "-c"]);
    let is_plain = command.assignments.is_empty() && !command.words.iter().any(|word| word.is_glob);
    (is_system_shell(program) && has_plain_flags && is_plain).then_some(*line)
}
