//! Git and the forge: worktrees, commits, branches and pull requests. What is not `async` here blocks.

mod branch_name;
mod brought;
mod checkout;
mod commit;
mod compare_page;
mod copying;
mod exchange;
mod git;
mod github;
mod included;
mod incoming;
mod layout;
mod operation;
mod picked;
mod plan;
mod position;
mod removal;
mod sides;
mod snapshot;
mod submodules;
mod tool;

pub(crate) use brought::arrival_times;
pub use checkout::Start;
pub(crate) use checkout::{Branches, check_out};
pub(crate) use commit::{MadeCommit, PreparedCommit, check_may_commit};
pub(crate) use compare_page::compare_page;
pub(crate) use exchange::Exchange;
pub(crate) use git::{check_is_repository, git_in, is_in_repository, top_of};
pub(crate) use github::{GitHub, PullRequest};
pub(crate) use incoming::Incoming;
pub(crate) use layout::Layout;
pub(crate) use plan::{Plan, Preview};
pub(crate) use position::Position;
pub(crate) use removal::{KEPT_DAYS, clear_expired, remove};
pub(crate) use snapshot::Snapshot;
pub(crate) use tool::{Ran, Tool};
