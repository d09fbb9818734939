//! What agents ask Tiller to do to the machine. Whether to do it is decided in `thread`.

mod command;
mod form;
mod mentions;
mod pty;
mod staging;
mod target;
mod text_file;

pub(crate) use command::Command;
pub use form::Form;
pub(crate) use mentions::mentioned_files;
pub(crate) use pty::{Invocation, Printed, Pty};
pub(crate) use staging::Staging;
pub(crate) use target::Target;
pub(crate) use text_file::{FileError, TextFile, line_range, normalise};
