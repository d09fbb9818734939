//! Confines a program and all that it starts to some folders, with bubblewrap and seccomp. Everything here blocks.
//!
//! A [`Layout`] says what the sandbox is for. Its [`Plan`] is the mounts that make it so, and also answers for what
//! Tiller reads and writes on the program's behalf.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod filter;
mod guarded;
mod layout;
mod places;
mod plan;
#[cfg(target_os = "linux")]
mod tripwire;
mod variables;

#[cfg(target_os = "linux")]
pub use bubblewrap::{Confined, try_out};
pub use guarded::{Guarded, Guards, aside_of, identity};
pub use layout::{Layout, StateFolder};
pub use plan::{Access, Plan};

pub type Environment = std::collections::BTreeMap<std::ffi::OsString, std::ffi::OsString>;
