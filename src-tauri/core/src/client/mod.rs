//! What Tiller does to the machine for an agent. Each read, write and command takes a permit.

mod command;
mod files;
mod mentions;
mod pty;
pub(crate) mod sandbox;
mod set_aside;
mod setup;
mod survey;
mod users_own;

pub(crate) use command::{Command, sign_in_terminal};
pub(crate) use files::{read_file, write_file};
pub(crate) use mentions::{mentioned_files, mentioned_paths, without_mentions};
pub use pty::TerminalOutput;
pub(crate) use pty::{Printed, Pty};
pub(crate) use sandbox::Surroundings;
pub(crate) use setup::{Setup, Setups};
pub(crate) use survey::{named_files, place_of, protected_paths, survey_command};
pub(crate) use users_own::{script_terminal, shell_terminal};

/// Only a fault in Tiller can bring this about.
const NOT_PERMITTED: &str = "Tiller did not do this, because it is not what was allowed.";
pub(crate) use set_aside::set_aside_new;
