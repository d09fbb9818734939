//! Git worktrees: making one, working out what bringing its changes back would do, and removing it.
//! Everything here blocks, but for finding git.

mod brought;
mod checkout;
mod copying;
mod git;
mod incoming;
mod layout;
mod plan;
mod removal;
mod sides;
mod submodules;

pub(crate) use checkout::{Branches, Start, check_out};
pub(crate) use git::{git_in, top_of};
pub(crate) use incoming::Incoming;
pub(crate) use layout::Layout;
pub(crate) use plan::{Plan, Preview};
pub(crate) use removal::{clear_expired, remove};
