//! Starting another program.

use std::path::Path;

use tokio::process::Command;

/// On Windows a console program would otherwise open a window of its own.
pub(crate) fn windowless(program: &Path) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}
