//! Whether edits wait for the user.

use crate::agents::Profile;
use crate::config::WritePolicy;
use crate::model::{AgentMemory, EditApproval, OptionValue, SessionOption};

pub(crate) struct EditPolicy<'a> {
    pub write_policy: WritePolicy,
    pub profile: Option<&'static Profile>,
    pub options: &'a [SessionOption],
    pub memory: &'a AgentMemory,
}

impl EditPolicy<'_> {
    /// Our own writes go through unasked. Only the user can bring that about: an agent that changes its mode cannot.
    pub fn lifts_intercept(&self) -> bool {
        let chosen = |option: &&SessionOption| self.memory.choices.get(&option.id) == Some(&option.value);
        self.is_lifted_outright() || self.options.iter().filter(chosen).any(|option| self.is_direct(option))
    }

    /// Whatever the agent's mode.
    pub fn is_lifted_outright(&self) -> bool {
        self.write_policy == WritePolicy::Direct || self.memory.always_allow_edits
    }

    /// The agent's request to edit is granted unasked. After a restore that sets "always allow" again, where the
    /// catalogue says what the agent meant by it.
    pub fn grants_permission(&self) -> bool {
        self.write_policy == WritePolicy::Direct || (self.memory.always_allow_edits && self.profile.is_some())
    }

    /// What the composer says.
    pub fn approval(&self) -> EditApproval {
        if self.lifts_intercept() {
            return EditApproval::Direct;
        }
        let Some(profile) = self.profile else { return EditApproval::Unknown };
        if self.options.iter().any(|option| self.is_direct(option)) {
            return EditApproval::Direct;
        }
        match self.options.iter().find_map(SessionOption::mode) {
            Some(mode) if !profile.asking_modes.contains(&mode) => EditApproval::Unknown,
            _ => EditApproval::Asks,
        }
    }

    fn is_direct(&self, option: &SessionOption) -> bool {
        let (Some(profile), OptionValue::Choice(value)) = (self.profile, &option.value) else { return false };
        option.mode().is_some_and(|mode| profile.direct_modes.contains(&mode))
            || profile.direct_options.iter().any(|(id, direct)| *id == option.id && direct == value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(agent: &str, mode: &str, memory: AgentMemory) -> (EditApproval, bool, bool) {
        let options = [SessionOption {
            id: "mode".into(),
            name: "Mode".into(),
            description: None,
            category: Some("mode".into()),
            value: OptionValue::Choice(mode.into()),
            choices: Vec::new(),
        }];
        let profile = Profile::by_settings(agent, "");
        let policy = EditPolicy { write_policy: WritePolicy::Approve, profile, options: &options, memory: &memory };
        (policy.approval(), policy.lifts_intercept(), policy.grants_permission())
    }

    #[test]
    fn the_composer_promises_only_what_the_catalogue_knows() {
        assert_eq!(judge("qwen", "default", AgentMemory::default()), (EditApproval::Asks, false, false));
        assert_eq!(judge("qwen", "brand-new", AgentMemory::default()), (EditApproval::Unknown, false, false));
        assert_eq!(judge("other", "default", AgentMemory::default()), (EditApproval::Unknown, false, false));
    }

    #[test]
    fn only_a_mode_that_the_user_chose_lifts_the_intercept() {
        assert_eq!(judge("qwen", "yolo", AgentMemory::default()), (EditApproval::Direct, false, false));
        let choices = [("mode".into(), OptionValue::Choice("yolo".into()))].into();
        assert_eq!(
            judge("qwen", "yolo", AgentMemory { choices, ..Default::default() }),
            (EditApproval::Direct, true, false)
        );
    }

    #[test]
    fn always_allow_answers_for_the_user_only_with_a_known_agent() {
        let always = || AgentMemory { always_allow_edits: true, ..Default::default() };
        assert_eq!(judge("gemini", "default", always()), (EditApproval::Direct, true, true));
        assert_eq!(judge("other", "default", always()), (EditApproval::Direct, true, false));
    }
}
