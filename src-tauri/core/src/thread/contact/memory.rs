//! Which of the agent's sessions holds the thread, and what the user is told when a session does not know it.

use crate::acp::Origin;
use crate::model::{AgentMemory, Binding, EntryId, Notice, NoticeLevel};

#[derive(Default)]
pub(super) struct Memory {
    bound: Option<Binding>,
    lost: Option<Binding>,
    prompts: u32,
}

/// A session that is about to get its first prompt.
pub(super) struct Newcomer<'a> {
    pub binding: Binding,
    pub origin: Origin,
    pub agent: &'a str,
    pub can_restore: bool,
}

impl Memory {
    pub fn restore(&mut self, memory: &AgentMemory) {
        *self = Self { bound: memory.binding.clone(), lost: memory.lost_binding.clone(), prompts: memory.turns };
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        memory.binding.clone_from(&self.bound);
        memory.lost_binding.clone_from(&self.lost);
        memory.turns = self.prompts;
    }

    pub fn bound(&self) -> Option<&Binding> {
        self.bound.as_ref()
    }

    pub fn lost(&self) -> Option<&Binding> {
        self.lost.as_ref()
    }

    pub fn adopt(&mut self, binding: Binding) {
        self.bound = Some(binding);
    }

    pub fn regain_lost(&mut self) {
        self.bound = self.lost.take();
    }

    pub fn give_up_lost(&mut self) -> Option<Binding> {
        self.lost.take()
    }

    pub fn count_prompt(&mut self) {
        self.prompts += 1;
    }

    pub fn note_reply(&mut self) {
        self.bound.iter_mut().for_each(|binding| binding.answered = true);
    }

    pub fn note_digest_read(&mut self) {
        self.bound.iter_mut().for_each(|binding| binding.unaware_from = None);
    }

    /// Makes the session the thread's own, and says what it does not remember.
    pub fn bind(&mut self, newcomer: Newcomer, prompt: EntryId) -> Option<Notice> {
        let Newcomer { binding, origin, agent, can_restore } = newcomer;
        let earlier = self.bound.take();
        // A session in which nothing was ever answered is no loss.
        let has_history = earlier.as_ref().is_some_and(|binding| binding.answered || binding.unaware_from.is_some());
        let fresh = Binding { unaware_from: has_history.then_some(0), ..binding };
        let warning =
            |what: String| Notice::new(NoticeLevel::Warning, format!("{what} It was given a digest of this thread."));
        let (binding, notice) = match (origin, earlier) {
            (Origin::Resumed | Origin::Loaded, Some(earlier)) => (earlier, None),
            (Origin::LoadedEmpty, Some(earlier)) => {
                let what =
                    format!("{agent} showed none of this conversation when it loaded it, and may not remember it.");
                (Binding { unaware_from: Some(0), ..earlier }, Some(warning(what)))
            }
            (Origin::MayHaveExpired, Some(earlier)) => {
                let what = format!("{agent} may have forgotten this conversation during the pause.");
                (Binding { unaware_from: Some(0), ..earlier }, Some(warning(what)))
            }
            (Origin::Replacement(why), Some(earlier)) => {
                if earlier.answered && can_restore {
                    self.lost = Some(Binding { unaware_from: earlier.unaware_from.or(Some(prompt)), ..earlier });
                }
                let what = format!("{agent}'s own memory of this conversation was not restored.");
                (fresh, Some(warning(what).with_detail(why)))
            }
            _ => {
                let notice = warning(format!("{agent} takes over, without the earlier agent's memory."));
                (fresh, Some(Notice { level: NoticeLevel::Info, ..notice }))
            }
        };
        self.bound = Some(binding);
        notice.filter(|_| has_history)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bind(memory: &mut Memory, session: &str, origin: Origin) -> Option<Notice> {
        let binding = Binding { model: "m".into(), session_id: session.into(), cwd: "/p".into(), ..Binding::default() };
        memory.bind(Newcomer { binding, origin, agent: "Agent", can_restore: true }, 7)
    }

    fn answered_in_first_session() -> Memory {
        let mut memory = Memory::default();
        assert_eq!(bind(&mut memory, "first", Origin::New), None);
        memory.note_reply();
        memory
    }

    #[test]
    fn a_restored_session_goes_on_in_silence() {
        let mut memory = answered_in_first_session();
        assert_eq!(bind(&mut memory, "first", Origin::Resumed), None);
        assert_eq!(memory.bound().unwrap().unaware_from, None);
    }

    #[test]
    fn a_replacement_is_owed_a_digest_and_the_lost_session_can_come_back() {
        let mut memory = answered_in_first_session();
        let notice = bind(&mut memory, "second", Origin::Replacement("gone".into())).unwrap();
        assert_eq!(notice.detail.as_deref(), Some("gone"));
        assert_eq!(memory.bound().unwrap().unaware_from, Some(0));
        memory.regain_lost();
        let Binding { session_id, unaware_from, .. } = memory.bound().unwrap();
        assert_eq!((session_id.as_str(), *unaware_from), ("first", Some(7)));
    }

    #[test]
    fn a_session_that_never_answered_is_no_loss() {
        let mut memory = Memory::default();
        bind(&mut memory, "first", Origin::New);
        assert_eq!(bind(&mut memory, "second", Origin::Replacement("gone".into())), None);
        assert!(memory.lost().is_none());
    }
}
