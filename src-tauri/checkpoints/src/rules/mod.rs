//! Matches commands and paths against the user's rules. Command lines are read as a POSIX shell reads them.

mod allow;
mod deny;
#[cfg(test)]
mod tests;

use ignore::gitignore::GitignoreBuilder;

pub use allow::{command_allowed, suggest_prefix};
pub use deny::command_denied;

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "fish"];

/// Programs whose arguments are, or hold, another command.
const RUNNERS: [&str; 32] = [
    "env",
    "sudo",
    "doas",
    "su",
    "command",
    "builtin",
    "exec",
    "eval",
    "trap",
    "nohup",
    "time",
    "timeout",
    "nice",
    "ionice",
    "setsid",
    "stdbuf",
    "flock",
    "xargs",
    "parallel",
    "find",
    "watch",
    "ssh",
    "busybox",
    "chroot",
    "strace",
    "npx",
    "bunx",
    "uvx",
    "cmd",
    "powershell",
    "pwsh",
    "wsl",
];

/// Whether a line of a `.gitignore` would match the file at `relative_path`, or a folder that it is in.
///
/// A path that leaves the project matches nothing, and neither does a pattern that is not valid.
pub fn path_matches(pattern: &str, relative_path: &str) -> bool {
    use std::path::{Component, Path, PathBuf};
    let mut path = PathBuf::new();
    for component in Path::new(relative_path).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return false,
        }
    }
    let pattern = pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"));
    let rule = GitignoreBuilder::new(".").add_line(None, &pattern).and_then(|builder| builder.build());
    path.file_name().is_some() && rule.is_ok_and(|rule| rule.matched_path_or_any_parents(&path, false).is_ignore())
}

/// As [`path_matches`], for a deny rule. On some disks another letter case is the same file.
pub fn path_denied(pattern: &str, relative_path: &str) -> bool {
    path_matches(pattern, relative_path) || path_matches(&pattern.to_lowercase(), &relative_path.to_lowercase())
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && !name.contains(['/', ' ']) && !name.starts_with('-'))
}

/// A program's name without its folder, in the one spelling that every file system agrees on.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

fn runs_others(word: &str) -> bool {
    let name = program_name(word);
    SHELLS.contains(&&*name) || RUNNERS.contains(&&*name)
}
