//! What recording needs to know from git. Nothing here writes to a repository.

mod command;
mod directory;
mod objects;
mod saved_listing;
mod tracked;

pub use command::Git;
pub use directory::GitDirectory;
pub use objects::{Blobs, TreeEntry};
pub(crate) use tracked::{Tracked, TrackedLists};
