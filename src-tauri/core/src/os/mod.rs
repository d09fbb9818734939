//! What Tiller needs of the operating system: locks, real paths and child processes.

mod child;
mod lock;
mod paths;
mod processes;
#[cfg(unix)]
mod supervisor;

#[cfg(unix)]
pub(crate) use child::SUPERVISE;
pub(crate) use child::{DEMO_AGENT, helper_program, supervised, windowless};
pub(crate) use lock::FileLock;
pub use paths::project_path;
pub(crate) use paths::{Unfollowable, private_file, resolve};
pub(crate) use processes::{Process, ProcessId, end_processes, started_by, still_running};
#[cfg(unix)]
pub(crate) use supervisor::{LEAVE_DAEMONS, supervise};

/// A process's variables.
pub(crate) type Environment = std::collections::BTreeMap<std::ffi::OsString, std::ffi::OsString>;

impl From<tokio::task::JoinError> for crate::Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Failed(format!("Background work stopped: {error}."))
    }
}
