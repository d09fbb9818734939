//! A new thread that shares another's past.

use crate::model::{
    Activity, AgentMemory, Batch, Binding, Body, EntryId, Notice, NoticeLevel, Part, SessionInfo, ThreadSummary,
};
use crate::store::{Db, ThreadRecord, ThreadRow};
use crate::{Error, Result};

const COPIED_AT_ONCE: u32 = 500;

/// Up to one of the user's messages, which becomes its draft.
pub(super) fn branch(db: &Db, thread_id: &str, entry_id: EntryId) -> Result<ThreadSummary> {
    let original = db.threads().get(thread_id)?;
    let message = db.entries().range(original.key, entry_id..entry_id.saturating_add(1))?.pop().map(|entry| entry.body);
    let Some(Body::User { text, images, .. }) = message else {
        return Err(Error::Usage("A branch starts at one of your own messages.".into()));
    };
    let branch = db.threads().create(&original.cwd, original.record.model.as_deref())?;
    db.threads().set_draft(branch.key, &text)?;
    let memory = AgentMemory { binding: (entry_id > 0).then(handover), draft_images: images, ..AgentMemory::default() };
    Past { original: &original, end: entry_id, suffix: "edited", memory, notice: None }.give_to(db, &branch.id)
}

/// A binding to no agent, which makes the first prompt a handover.
pub(super) fn handover() -> Binding {
    Binding { unaware_from: Some(0), ..Binding::default() }
}

/// A thread's entries before `end`, and what the thread that gets them goes on with.
pub(super) struct Past<'a> {
    pub original: &'a ThreadRow,
    pub end: EntryId,
    /// For its title.
    pub suffix: &'a str,
    pub memory: AgentMemory,
    pub notice: Option<Notice>,
}

impl Past<'_> {
    /// The thread has no entries yet.
    pub fn give_to(self, db: &Db, thread_id: &str) -> Result<ThreadSummary> {
        let Self { original, end, suffix, memory, notice } = self;
        let heir = db.threads().get(thread_id)?;
        let mut batch = Batch::default();
        while batch.total < end {
            for entry in db.entries().range(original.key, batch.total..end.min(batch.total + COPIED_AT_ONCE))? {
                let parts = db.entries().parts(original.key, entry.id)?;
                let is_own_step = |part: &Part| matches!(part, Part::Step(step) if step.added_folder.is_none());
                // Those changes were made to another folder's files, which only the original may take back.
                if heir.cwd != original.cwd && parts.iter().any(is_own_step) {
                    batch.add_at(entry.at, as_notice(&entry.body));
                } else {
                    let id = batch.add_at(entry.at, entry.body);
                    parts.into_iter().for_each(|part| batch.set_part(id, part));
                }
            }
            db.entries().save_batch(heir.key, &batch.take())?;
        }
        notice.into_iter().for_each(|notice| batch.notice(notice));
        db.entries().save_batch(heir.key, &batch)?;
        db.review().copy_belongings(original.key, heir.key)?;
        let info = db.threads().session_info(original.key)?;
        db.threads().set_session_info(heir.key, &SessionInfo { usage: None, ..info })?;
        let record = ThreadRecord {
            title: format!("{} ({suffix})", original.summary(Activity::Idle).title),
            memory: AgentMemory { choices: original.record.memory.choices.clone(), ..memory },
            ..heir.record
        };
        db.threads().save(heir.key, heir.revision, batch.total, &record)?;
        db.threads().set_sandboxed(heir.key, original.sandboxed)?;
        db.threads().set_added_folders(heir.key, &original.added_folders)?;
        Ok(db.threads().get(thread_id)?.summary(Activity::Idle))
    }
}

fn as_notice(body: &Body) -> Body {
    let text = match body {
        Body::Changes(counts) => counts.to_string(),
        Body::Restore { text } => text.clone(),
        other => return other.clone(),
    };
    Body::Notice(Notice::new(NoticeLevel::Info, format!("Before the fork: {text}")))
}
