//! Starting another program.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tiller_sandbox::{Environment, Plan};
use tokio::process::Command;

use crate::{Error, Result};

pub(crate) const SUPERVISE: &str = "__supervise";
/// The same for a shell of the user's, whose commands count as theirs.
pub(crate) const SUPERVISE_SHELL: &str = "__shell";
/// With this variable set, what the program started is left running if it exits by itself: a shell's ssh-agent, say.
pub(crate) const LEAVE_DAEMONS: &str = "TILLER_LEAVE_DAEMONS";
pub(crate) const ADOPT: &str = "__adopt";
/// In a child's environment: the socket of the client that is to start it. See `adoption`.
pub(crate) const ADOPTER: &str = "TILLER_ADOPTER";
pub(crate) const BUILT_IN_AGENT: &str = "__built-in-agent";
pub(crate) const DEMO_AGENT: &str = "__demo-agent";
/// Agents save their session when stdin closes, and the slowest needs two seconds.
pub(crate) const TIME_TO_EXIT: Duration = Duration::from_millis(2500);

/// On Windows a console program would otherwise open a window of its own.
pub(crate) fn windowless(program: &Path) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
    command
}

/// A command that runs `program` under the supervisor. Its stdin must be a pipe that only we hold.
pub(crate) fn supervised(executable: &Path, program: &Path) -> Command {
    let mut command = windowless(executable);
    #[cfg(unix)]
    command.arg0("tiller");
    command.arg(SUPERVISE).arg(program);
    command
}

/// The environment for a supervisor whose program is to have `environment`, in the sandbox if there is one.
pub(crate) fn for_supervisor(mut environment: Environment, sandbox: Option<&Plan>) -> std::io::Result<Environment> {
    let Some(plan) = sandbox else { return Ok(environment) };
    let adopter = environment.remove_entry(std::ffi::OsStr::new(ADOPTER));
    Ok(plan.wrap(environment)?.into_iter().chain(adopter).collect())
}

/// The running program, which does Tiller's helper jobs too.
pub(crate) fn own_program() -> Result<PathBuf> {
    // This link still works after an upgrade has replaced the file.
    if cfg!(target_os = "linux") {
        return Ok("/proc/self/exe".into());
    }
    std::env::current_exe().map_err(|error| Error::Failed(format!("Tiller cannot find its own program: {error}.")))
}

/// One of Tiller's programs as it is installed now, beside the running one.
pub fn installed_program(name: &str) -> Result<PathBuf> {
    let own = std::env::current_exe()
        .map_err(|error| Error::Failed(format!("Tiller cannot find its own program: {error}.")))?;
    Ok(own.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
}
