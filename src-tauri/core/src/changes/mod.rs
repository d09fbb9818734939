//! What an edit would really do to a file, whether the user is asked first, and what a turn did in the end.

mod anchors;
mod attribution;
mod authorship;
mod base;
mod baseline;
mod baselines;
mod blame;
mod folder;
mod gap;
mod listing;
mod losses;
mod named;
mod naming;
mod own_lines;
mod parts;
mod placement;
mod revert;
mod review;
mod staging;
mod step;
mod text_file;
mod uncommitted;
mod write;

pub(crate) use anchors::{anchored, follow_lines};
pub(crate) use attribution::{Evidence, Opportunity};
pub(crate) use authorship::note_authorship;
pub(crate) use base::Base;
pub(crate) use baseline::NOT_RECORDED;
pub(crate) use baselines::{Baselines, Checkpoint, Closed};
pub(crate) use blame::Attribution;
pub(crate) use folder::checkpoints_of;
pub(crate) use gap::Gap;
pub use listing::ChangedFile;
pub(crate) use listing::{Basis, FileStatus, NetFile};
pub(crate) use named::Named;
pub(crate) use own_lines::{Caution, with_change};
pub(crate) use placement::{Edit, Proposal, applied, claimed, propose};
pub(crate) use revert::{FileRevert, carry_out_revert, preview_revert};
pub use review::{Comparison, Scope};
pub(crate) use review::{Review, Span, listed, size_of_files, size_of_steps};
pub(crate) use staging::Staging;
pub(crate) use step::{first_versions, plain_step, restore_step};
pub(crate) use text_file::{FileError, TextFile, line_range, normalise};
pub(crate) use uncommitted::{Offer, Sight};
pub(crate) use write::Write;

impl From<tiller_checkpoints::Error> for crate::Error {
    fn from(error: tiller_checkpoints::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
