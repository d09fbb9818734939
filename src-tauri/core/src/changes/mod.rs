//! What an edit would really do to a file, whether the user is asked first, and what a turn did in the end.

mod anchors;
mod attribution;
mod base;
mod baseline;
mod folder;
mod gap;
mod listing;
mod losses;
mod named;
mod parts;
mod placement;
mod revert;
mod review;
mod staging;
mod step;
mod text_file;
mod write;

pub(crate) use anchors::{anchored, follow_lines};
pub(crate) use attribution::{Evidence, Opportunity};
pub(crate) use base::Base;
pub(crate) use baseline::{Baseline, Closed, NOT_RECORDED};
pub(crate) use folder::checkpoints_of;
pub(crate) use gap::Gap;
pub use listing::ChangedFile;
pub(crate) use listing::{Basis, NetFile};
pub(crate) use named::Named;
pub(crate) use placement::{Edit, Proposal, applied, claimed, propose};
pub(crate) use revert::{FileRevert, carry_out_revert, preview_revert};
pub use review::{Comparison, Scope};
pub(crate) use review::{Review, Span, size_of_files, size_of_steps};
pub(crate) use staging::Staging;
pub(crate) use step::{first_versions, restore_step};
pub(crate) use text_file::{FileError, TextFile, line_range, normalise};
pub(crate) use write::Write;

impl From<tiller_checkpoints::Error> for crate::Error {
    fn from(error: tiller_checkpoints::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
