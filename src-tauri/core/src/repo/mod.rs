//! Git worktrees: making one, working out what bringing its changes back would do, and removing it.
//! Everything here blocks, but for finding git.

mod branch_name;
mod brought;
mod checkout;
mod copying;
mod git;
mod included;
mod incoming;
mod layout;
mod picked;
mod plan;
mod removal;
mod sides;
mod submodules;

pub(crate) use brought::arrival_times;
pub use checkout::Start;
pub(crate) use checkout::{Branches, check_out};
pub(crate) use git::{git_in, top_of};
pub(crate) use incoming::Incoming;
pub(crate) use layout::Layout;
pub(crate) use plan::{Plan, Preview};
pub(crate) use removal::{KEPT_DAYS, clear_expired, remove};
