//! What agents ask Tiller to do to the machine. Whether to do it is decided in `thread`.

mod command;
mod mentions;
mod pty;

pub(crate) use command::Command;
pub(crate) use mentions::mentioned_files;
pub(crate) use pty::{Invocation, Printed, Pty};
