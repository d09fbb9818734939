//! One task for several agents, each in a thread and a worktree of its own.

mod lineup;
mod standings;
mod verdict;

pub(crate) use lineup::Lineup;
pub(crate) use standings::Standings;
pub use standings::{Contender, Race};
pub(crate) use verdict::Verdict;
