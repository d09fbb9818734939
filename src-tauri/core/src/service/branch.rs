//! A new thread that shares another's past up to one of the user's messages.

use crate::model::{Activity, AgentMemory, Batch, Binding, Body, EntryId, ThreadSummary};
use crate::store::{Db, ThreadRecord};
use crate::{Error, Result};

const COPIED_AT_ONCE: u32 = 500;

pub(super) fn branch(db: &Db, thread_id: &str, entry_id: EntryId) -> Result<ThreadSummary> {
    let original = db.threads().get(thread_id)?;
    let message = db.entries().range(original.key, entry_id..entry_id.saturating_add(1))?.pop().map(|entry| entry.body);
    let Some(Body::User { text, images }) = message else {
        return Err(Error::Usage("A branch starts at one of your own messages.".into()));
    };
    let branch = db.threads().create(&original.cwd, original.record.model.as_deref())?;
    let mut batch = Batch::default();
    while batch.total < entry_id {
        for entry in db.entries().range(original.key, batch.total..entry_id.min(batch.total + COPIED_AT_ONCE))? {
            let id = batch.add_at(entry.at, entry.body);
            db.entries().parts(original.key, id)?.into_iter().for_each(|part| batch.set_part(id, part));
        }
        db.entries().save_batch(branch.key, &batch.take())?;
    }
    db.review().copy_belongings(original.key, branch.key)?;
    db.threads().set_draft(branch.key, &text)?;
    db.threads().set_session_info(
        branch.key,
        &crate::model::SessionInfo { usage: None, ..db.threads().session_info(original.key)? },
    )?;
    // A binding to no agent, which makes the first prompt a handover.
    let binding = Binding {
        model: String::new(),
        session_id: String::new(),
        cwd: String::new(),
        unaware_from: Some(0),
        answered: false,
    };
    let memory = AgentMemory {
        binding: (entry_id > 0).then_some(binding),
        choices: original.record.memory.choices.clone(),
        draft_images: images,
        ..AgentMemory::default()
    };
    let title = format!("{} (edited)", original.summary(Activity::Idle).title);
    db.threads().save(branch.key, branch.revision, entry_id, &ThreadRecord { title, memory, ..branch.record })?;
    Ok(db.threads().get(&branch.id)?.summary(Activity::Idle))
}
