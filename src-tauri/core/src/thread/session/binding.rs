//! What a thread stores of its session, and what the user is told when the session does not know the thread.

use crate::model::{Binding, EntryId, Notice, NoticeLevel};
use crate::thread::opening::Origin;
use crate::thread::task::Task;

impl Task {
    /// Makes the open session the thread's own, just before its first prompt, and says what it does not remember.
    pub fn bind_session(&mut self, prompt: EntryId) {
        let Some(session) = self.link.session() else { return };
        let Some(origin) = session.origin.take() else { return };
        let (agent, memory) = (&session.connection.launch.title, &mut self.journal.record.memory);
        let earlier = memory.binding.take();
        if let Some(left) = earlier.as_ref().filter(|binding| binding.model != session.connection.launch.model) {
            self.services.agents.forget_session(&left.model, &left.session_id);
        }
        // A session in which nothing was ever answered is no loss.
        let has_history = earlier.as_ref().is_some_and(|binding| binding.answered || binding.unaware_from.is_some());
        let fresh = Binding {
            model: session.connection.launch.model.clone(),
            session_id: session.id.clone(),
            cwd: session.connection.launch.remote_cwd().unwrap_or(&self.journal.stored.cwd).into(),
            unaware_from: has_history.then_some(0),
            answered: false,
        };
        let warning =
            |what: &str| Notice::new(NoticeLevel::Warning, format!("{what} It was given a digest of this thread."));
        let (binding, notice) = match (origin, earlier) {
            (Origin::Resumed | Origin::Loaded, Some(earlier)) => (earlier, None),
            (Origin::LoadedEmpty, Some(earlier)) => {
                let what =
                    format!("{agent} showed none of this conversation when it loaded it, and may not remember it.");
                (Binding { unaware_from: Some(0), ..earlier }, Some(warning(&what)))
            }
            (Origin::MayHaveExpired, Some(earlier)) => {
                let what = format!("{agent} may have forgotten this conversation during the pause.");
                (Binding { unaware_from: Some(0), ..earlier }, Some(warning(&what)))
            }
            (Origin::Replacement(why), Some(earlier)) => {
                if earlier.answered && session.connection.can_restore() {
                    let unaware_from = earlier.unaware_from.or(Some(prompt));
                    memory.lost_binding = Some(Binding { unaware_from, ..earlier });
                }
                (
                    fresh,
                    Some(
                        warning(&format!("{agent}'s own memory of this conversation was not restored."))
                            .with_detail(why),
                    ),
                )
            }
            _ => {
                let notice = warning(&format!("{agent} takes over, without the earlier agent's memory."));
                (fresh, Some(Notice { level: NoticeLevel::Info, ..notice }))
            }
        };
        memory.binding = Some(binding);
        for notice in notice.filter(|_| has_history).into_iter().chain(session.warnings.drain(..)) {
            self.journal.batch.notice(notice);
        }
    }
}
