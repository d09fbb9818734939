//! One task for several agents, each in a thread and a worktree of its own.

mod kept;
mod lineup;
mod standings;
mod verdict;

pub(super) use kept::Kept;
pub(crate) use lineup::Lineup;
pub(crate) use standings::Standings;
pub use standings::{Contender, Race};
pub(crate) use verdict::Verdict;
