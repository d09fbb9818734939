//! Matches command lines and paths against the user's rules. Nothing here reads a file or runs a program.
//!
//! The two kinds of rule err in opposite directions. A line is allowed only if there is no doubt what it runs, and
//! denied if any reading of it runs the command.

mod command;
mod path;
mod shell;

pub use command::{CommandLine, Mention, Usage, checked_command_pattern, command_pattern_widened};
pub use path::{
    DeniedPaths, checked_path_pattern, literal_path_pattern, path_allowed, path_denied, path_pattern_widened,
};
