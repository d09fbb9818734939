//! What the sandbox makes of an action.

use tiller_sandbox::{Access, Plan};

use super::action::{Action, Doer, Place};

#[derive(Clone, Copy, Default)]
pub(crate) enum Confinement<'a> {
    #[default]
    None,
    /// The thread is to be in the sandbox, and whoever asks is not known to be in it.
    Pending,
    Within(&'a Plan),
}

impl Confinement<'_> {
    /// A sentence, if the action would lead out.
    pub(super) fn refusal(self, action: &Action, doer: Doer) -> Option<String> {
        let plan = match (self, action) {
            (Self::None, _) | (_, Action::Inform) => return None,
            (Self::Pending, _) => return Some("The agent's session has not begun in the sandbox yet.".into()),
            (Self::Within(plan), _) => plan,
        };
        let (place, writes) = match action {
            Action::Read(place) => (place, false),
            Action::Write { place, .. } => (place, true),
            Action::Run(_) | Action::UseTool(_) | Action::Inform => return None,
        };
        let target = match place {
            Place::Here(target) => target,
            // What the agent does itself, the sandbox decides.
            _ if doer == Doer::Agent => return None,
            Place::Unfollowable | Place::Unnamed => return Some("The path cannot be followed.".into()),
        };
        let path = &target.shown;
        match plan.access(&target.real) {
            Access::None if doer != Doer::Agent => Some(format!("{path} is hidden in the sandbox.")),
            Access::Guarded if writes => Some(format!("{path} is protected, and read-only in the sandbox.")),
            Access::Read if writes => {
                Some(format!("{path} is read-only in the sandbox, unless its folder is added to the thread."))
            }
            _ => None,
        }
    }

    /// A tool may be a server's elsewhere, which no sandbox here confines.
    pub(super) fn covers(self, action: &Action) -> bool {
        matches!(self, Self::Within(_)) && matches!(action, Action::Read(_) | Action::Write { .. } | Action::Run(_))
    }
}
