//! Whether edits wait for the user, by the agent's settings, its mode, and what the user chose in the thread.

use std::collections::BTreeMap;

use super::action::Doer;
use crate::agents::Profile;
use crate::config::WritePolicy;
use crate::model::{EditApproval, OptionValue, SessionOption};

#[derive(Clone, Copy)]
pub(crate) struct Stance<'a> {
    pub write_policy: WritePolicy,
    pub profile: Option<&'static Profile>,
    pub options: &'a [SessionOption],
    /// The options that the user set.
    pub choices: &'a BTreeMap<String, OptionValue>,
    pub allows_all_edits: bool,
}

impl Stance<'_> {
    pub(super) fn lets_edits_through(&self, doer: Doer) -> bool {
        self.write_policy == WritePolicy::Direct
            || match doer {
                // After a restore the agent asks again. Only the catalogue can say what it meant by "always".
                Doer::Agent => self.allows_all_edits && self.profile.is_some(),
                Doer::Tiller => self.allows_all_edits || self.is_direct_by_choice(),
                // An agent on another machine says itself which mode it is in, so its mode counts for nothing.
                Doer::TillerForRemote => self.allows_all_edits,
            }
    }

    /// What can be said of the agent's edits, by what the catalogue knows.
    pub fn edit_approval(&self) -> EditApproval {
        if self.lets_edits_through(Doer::Tiller) || self.options.iter().any(|option| self.is_direct(option)) {
            return EditApproval::Direct;
        }
        let Some(profile) = self.profile else { return EditApproval::Unknown };
        match self.options.iter().find_map(SessionOption::mode) {
            Some(mode) if !profile.asking_modes.contains(&mode) => EditApproval::Unknown,
            _ => EditApproval::Asks,
        }
    }

    /// An agent that changes its own mode cannot make Tiller's writes go through.
    fn is_direct_by_choice(&self) -> bool {
        let is_chosen = |option: &&SessionOption| self.choices.get(&option.id) == Some(&option.value);
        self.options.iter().filter(is_chosen).any(|option| self.is_direct(option))
    }

    fn is_direct(&self, option: &SessionOption) -> bool {
        let (Some(profile), OptionValue::Choice(value)) = (self.profile, &option.value) else { return false };
        option.mode().is_some_and(|mode| profile.direct_modes.contains(&mode))
            || profile.direct_options.iter().any(|(id, direct)| *id == option.id && direct == value)
    }
}
