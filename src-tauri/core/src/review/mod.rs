//! What an edit would really do to a file, whether the user is asked first, and what a turn did in the end.

mod attribution;
mod base;
mod baseline;
mod diff;
mod net;
mod placement;
mod policy;
mod rules;
mod step;
mod write;

pub(crate) use attribution::{Activity, Evidence};
pub(crate) use base::Base;
pub(crate) use baseline::Baseline;
pub(crate) use diff::FileChange;
pub use diff::{FileDiff, Section};
pub use net::{ChangedFile, Comparison, Mark, Scope};
pub(crate) use net::{NetFile, Review};
pub(crate) use placement::{Edit, Proposal, applied, claimed, propose};
pub(crate) use policy::EditPolicy;
pub(crate) use rules::{Asked, judge};
pub use rules::{Effect, Rule, RuleKind};
pub(crate) use step::Step;
pub(crate) use write::Write;

/// Both sides' changes to `base`, or `None` if they clash.
fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let merged = similar::TextMerge::from_lines(base, ours, theirs);
    (!merged.is_conflicted()).then(|| merged.to_string())
}

impl From<tiller_checkpoints::Error> for crate::Error {
    fn from(error: tiller_checkpoints::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
