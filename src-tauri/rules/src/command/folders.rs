//! Follows `cd` through a line. A `cd` may fail or be skipped, so a command may run in one of several folders.

use crate::shell::{Command, Joint};

const MAX_FOLDERS: usize = 32;

/// The folder that the line starts in is the empty string.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Folders {
    entered: Vec<String>,
    is_lost: bool,
}

impl Folders {
    pub fn entered(&self) -> &[String] {
        &self.entered
    }

    /// Whether the line may be in a folder that is not among those entered.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub fn give_up(&mut self) {
        self.is_lost = true;
    }

    /// Where `command` may run, if the one before it left the shell in one of `current`.
    pub fn before(&self, command: &Command, current: Vec<String>, start: &[String]) -> Vec<String> {
        match command.joint {
            Joint::And | Joint::Pipe => current,
            Joint::Sequence | Joint::Other => union(start, &self.entered),
        }
    }

    /// Where the shell may be when `command` has run in one of `current`.
    pub fn after(&mut self, command: &Command, next: Option<&Command>, current: Vec<String>) -> Vec<String> {
        let texts = command.texts();
        let words = texts.strip_prefix(&["builtin"]).or(texts.strip_prefix(&["command"])).unwrap_or(&texts);
        let target = match words {
            ["cd"] => "~",
            ["cd" | "pushd", .., target] => target,
            ["pushd"] | ["popd", ..] => "-",
            _ => return current,
        };
        // Whether `link/..` is the folder that holds the link depends on the shell and on what exists.
        let goes_back = target.split('/').skip_while(|name| matches!(*name, "." | "..")).any(|name| name == "..");
        let is_literal = command.words.iter().all(|word| !word.is_glob && !word.is_computed);
        self.is_lost |= words.len() > 2 || target.starts_with(['-', '+']) || goes_back || !is_literal;

        let reached: Vec<_> = current.iter().map(|folder| normalized(&joined(folder, target))).collect();
        let entered = union(&self.entered, reached.iter().filter(|folder| !folder.is_empty()));
        if entered.len() > MAX_FOLDERS {
            self.is_lost = true;
            return current;
        }
        self.entered = entered;
        let always_runs = matches!(command.joint, Joint::Sequence | Joint::And);
        let is_certain = always_runs && next.is_some_and(|next| next.joint == Joint::And);
        if is_certain { reached } else { union(&current, &reached) }
    }
}

fn union<'a>(first: &[String], second: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut all = first.to_vec();
    for folder in second {
        if !all.contains(folder) {
            all.push(folder.clone());
        }
    }
    all
}

pub(super) fn joined(folder: &str, path: &str) -> String {
    let has_drive = cfg!(windows) && (path.starts_with('\\') || path.get(1..2) == Some(":"));
    if folder.is_empty() || path.starts_with(['/', '~']) || has_drive {
        path.to_owned()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// A shell's `cd ..` drops the last name, even that of a link.
fn normalized(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != ".." && !last.starts_with('~')).is_none() {
            names.push(name);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, names.join("/"))
}
