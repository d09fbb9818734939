//! What Tiller needs of the operating system: locks, real paths, sockets and child processes.

#[cfg(unix)]
pub(crate) mod adoption;
mod child;
pub(crate) mod door;
mod lock;
mod paths;
mod processes;
#[cfg(unix)]
pub(crate) mod socket;
#[cfg(unix)]
mod supervisor;
#[cfg(windows)]
mod windows;

pub use child::installed_program;
pub(crate) use child::{
    ADOPT, ADOPTER, BUILT_IN_AGENT, DEMO_AGENT, LEAVE_DAEMONS, SUPERVISE, SUPERVISE_SHELL, TIME_TO_EXIT,
    for_supervisor, own_program, supervised, windowless,
};
pub(crate) use lock::FileLock;
pub use paths::project_path;
pub(crate) use paths::{Pinned, Unfollowable, private_file, resolve};
pub(crate) use processes::{
    Process, ProcessId, confinement, end_processes, is_running, lineage, started_by, still_running,
};
#[cfg(unix)]
pub(crate) use supervisor::supervise;
#[cfg(windows)]
pub(crate) use windows::{socket, supervisor::NO_INPUT, supervisor::supervise};

/// A process's variables.
pub type Environment = std::collections::BTreeMap<std::ffi::OsString, std::ffi::OsString>;

impl From<tokio::task::JoinError> for crate::Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Failed(format!("Background work stopped: {error}."))
    }
}

/// Throws away what has been typed in the terminal and not yet read.
pub fn discard_typed_ahead() {
    // It fails only where stdin is no terminal.
    #[cfg(unix)]
    rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush).ok();
}

/// With this a supervisor begins its last line on stderr, if it has had to end a sandbox.
pub(crate) const SANDBOX_ENDED: &str = "The sandbox was ended, because ";
