//! What an edit would really do to a file, and whether the user is asked first.

mod diff;
mod placement;
mod policy;
mod write;

pub(crate) use diff::FileChange;
pub use diff::{FileDiff, Section};
pub(crate) use placement::{Edit, Proposal, applied, claimed, propose};
pub(crate) use policy::EditPolicy;
pub(crate) use write::Write;

/// Both sides' changes to `base`, or `None` if they clash.
fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let merged = similar::TextMerge::from_lines(base, ours, theirs);
    (!merged.is_conflicted()).then(|| merged.to_string())
}
