//! Starting another program.

use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::{Error, Result};

#[cfg(unix)]
pub(crate) const SUPERVISE: &str = "__supervise";
pub(crate) const DEMO_AGENT: &str = "__demo-agent";

/// On Windows a console program would otherwise open a window of its own.
pub(crate) fn windowless(program: &Path) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}

/// A command that runs `program` under the supervisor. Its stdin must be a pipe that only we hold.
#[cfg(unix)]
pub(crate) fn supervised(executable: &Path, program: &Path) -> Command {
    let mut command = Command::new(executable);
    command.arg0("tiller").arg(SUPERVISE).arg(program);
    command
}

#[cfg(windows)]
pub(crate) fn supervised(_executable: &Path, program: &Path) -> Command {
    windowless(program)
}

/// `tiller-helper` where it is installed beside us, since it starts quicker. Else we do its jobs ourselves.
pub(crate) fn helper_program() -> Result<PathBuf> {
    let own = std::env::current_exe()
        .map_err(|error| Error::Failed(format!("Tiller cannot find its own program: {error}.")))?;
    let helper = own.with_file_name(format!("tiller-helper{}", std::env::consts::EXE_SUFFIX));
    Ok(match helper.is_file() {
        true => helper,
        // This link still works after an upgrade has replaced the file.
        false if cfg!(target_os = "linux") => format!("/proc/{}/exe", std::process::id()).into(),
        false => own,
    })
}
