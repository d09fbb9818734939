//! Records a project's files as checkpoints, compares them, and restores files from them.
//!
//! A checkpoint is the hash of a tree of folders whose leaves are [`Version`]s. A tree also notes what it did not
//! look into, so that "ignored" is never taken for "absent".

mod adopt;
mod bounds;
mod busy;
mod checkpoints;
mod compare;
mod compose;
mod disk;
mod error;
mod git;
mod hunks;
mod ignores;
mod lease;
mod ledger;
mod likeness;
mod mend;
mod merge;
mod new_folders;
mod patch;
mod path;
mod progress;
mod prune;
mod record;
mod restore;
mod spelling;
mod standing;
mod stat_cache;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod turn;
mod version;
mod writer;

pub use bounds::Bounds;
pub use busy::{remove_folder, rename};
pub use checkpoints::Checkpoints;
pub use compare::Change;
pub use compose::Composed;
pub use disk::read_content;
pub use error::{Error, Result};
pub use git::{Blobs, Git, GitDirectory, TreeEntry};
pub use hunks::{apply_hunks, as_text, line_diff};
pub use lease::Lease;
pub use likeness::Likeness;
pub use mend::mend;
pub use merge::{Conflict, merge_files, merge_text, merge_with_markers};
pub use new_folders::NewFolders;
pub use patch::Patch;
pub use path::ProjectPath;
pub use progress::Progress;
pub use record::{RecordOptions, Recorded};
pub use restore::{Item, Outcome, Restored, Status};
pub use spelling::as_listed;
pub use survey::{Moment, Survey};
pub use turn::{Account, AgentWork, Opening, Origin, Other, Pick, Remark, Traced, some_of};
pub use version::{CheckpointId, Content, Kind, MAX_FILE_BYTES, Version};
pub use writer::{Expected, WriteError, Writer};

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
