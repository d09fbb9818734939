//! From an agent's messages, plans and notices to changes of entries.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::acp::{Chunk, Compaction, CompactionStatus, Content, Plan, Update, Voice};
use crate::model::{Batch, Block, Body, Entry, EntryId, Notice, NoticeLevel, Part, first_line};

/// An agent that invents kinds without end gets no more notices than this.
const MAX_UNKNOWN_KINDS: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Fold {
    message: Option<Message>,
    /// The previous turn's last message, whose end may still be on its way.
    earlier_message: Option<Message>,
    /// White space that would start a message. It waits for words, so that no entry is blank.
    indent: String,
    /// This turn's plans and compactions, each with its entry's id and time.
    replaceable: HashMap<Replaceable, (EntryId, i64)>,
    /// Of the latest compaction.
    summary: String,
    unknown_kinds: HashSet<String>,
}

#[derive(Debug)]
struct Message {
    entry: EntryId,
    /// It goes on only while no entry has come from here on.
    end: EntryId,
    voice: Voice,
    id: Option<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Replaceable {
    Plan(Option<String>),
    Compaction(String),
}

impl Fold {
    pub fn begin_turn(&mut self) {
        self.earlier_message = self.message.take();
        self.indent.clear();
        self.replaceable.clear();
    }

    /// These entries are folded away within a subagent's card, so they do not break the agent's message.
    pub fn pass_over(&mut self, entries: Range<EntryId>) {
        self.message.iter_mut().filter(|message| message.end == entries.start).for_each(|it| it.end = entries.end);
    }

    /// As if this stored entry had just been made here.
    pub fn take_up(&mut self, Entry { id, at, body }: &Entry) {
        let message = |voice| Some(Message { entry: *id, end: id + 1, voice, id: None });
        match body {
            Body::Agent { .. } => self.message = message(Voice::Agent),
            Body::Thought { .. } => self.message = message(Voice::Thought),
            Body::Plan { .. } => self.replaceable.extend([(Replaceable::Plan(None), (*id, *at))]),
            _ => {}
        }
    }

    pub fn apply(&mut self, update: &Update, model: &str, batch: &mut Batch) {
        match update {
            Update::Chunk(Chunk { voice: Voice::User, .. }) => {}
            Update::Chunk(Chunk { content: Content::Media(block), .. }) => media(block, batch),
            Update::Chunk(chunk @ Chunk { content: Content::Text(text), .. }) => self.text(chunk, text, model, batch),
            Update::Plan { id, plan } => self.plan(Replaceable::Plan(id.clone()), plan, model, batch),
            Update::Compaction(compaction) => self.compaction(compaction, batch),
            Update::Notice(notice) => batch.notice(notice.clone()),
            Update::Unknown { kind, json } => self.unknown(kind, json, batch),
            Update::Call(_) | Update::CallProgress(_) | Update::Session(_) | Update::Title(_) => {}
            // A letter between the agent and a subagent shows in the subagent's own session.
            Update::Subagent(_) | Update::Letter(_) | Update::OfSubagent { .. } => {}
        }
    }

    fn text(&mut self, Chunk { voice, message_id, .. }: &Chunk, text: &str, model: &str, batch: &mut Batch) {
        if text.is_empty() {
            return;
        }
        let is_same = |message: &&Message| message.voice == *voice && message.id == *message_id;
        let open = self.message.as_ref().filter(is_same).filter(|message| message.end == batch.total);
        let earlier = self.earlier_message.as_ref().filter(is_same).filter(|_| message_id.is_some());
        if let Some(message) = open.or(earlier) {
            return batch.append(message.entry, text);
        }
        self.indent.push_str(text);
        if text.trim().is_empty() {
            return;
        }
        let text = std::mem::take(&mut self.indent);
        let body =
            if *voice == Voice::Thought { Body::Thought { text } } else { Body::Agent { text, model: model.into() } };
        self.message =
            Some(Message { entry: batch.add(body), end: batch.total, voice: *voice, id: message_id.clone() });
    }

    fn plan(&mut self, key: Replaceable, plan: &Plan, model: &str, batch: &mut Batch) {
        let body = match plan {
            Plan::Items(items) => Body::Plan { items: items.clone() },
            Plan::Text(text) => Body::Agent { text: text.clone(), model: model.into() },
            Plan::Removed if !self.replaceable.contains_key(&key) => return,
            Plan::Removed => Body::Notice(Notice::new(NoticeLevel::Info, "The agent dropped its plan.")),
        };
        self.put(key, body, batch);
    }

    fn compaction(&mut self, compaction: &Compaction, batch: &mut Batch) {
        let key = Replaceable::Compaction(compaction.id.clone());
        let is_new = !self.replaceable.contains_key(&key);
        if is_new || compaction.replaces_summary {
            self.summary.clear();
        }
        self.summary.push_str(&compaction.summary);
        let Some(status) = compaction.status.or(is_new.then_some(CompactionStatus::InProgress)) else { return };
        let text = match status {
            CompactionStatus::InProgress => "The agent is compacting its memory of this conversation.",
            CompactionStatus::Completed => {
                "The agent compacted its memory of this conversation. The transcript stays whole."
            }
            CompactionStatus::Failed => "The agent could not compact its memory of this conversation.",
            CompactionStatus::Stopped => "The agent stopped compacting its memory of this conversation.",
        };
        let level = if status == CompactionStatus::Failed { NoticeLevel::Warning } else { NoticeLevel::Info };
        let notice = Notice::new(level, text).with_detail(compaction.error.as_ref().unwrap_or(&self.summary));
        self.put(key, Body::Notice(notice), batch);
    }

    fn put(&mut self, key: Replaceable, body: Body, batch: &mut Batch) {
        if let Some(&(id, at)) = self.replaceable.get(&key) {
            return batch.replace(Entry { id, at, body });
        }
        let at = crate::now();
        self.replaceable.insert(key, (batch.add_at(at, body), at));
    }

    fn unknown(&mut self, kind: &str, json: &str, batch: &mut Batch) {
        if self.unknown_kinds.len() < MAX_UNKNOWN_KINDS && self.unknown_kinds.insert(kind.into()) {
            let text = format!("The agent sent an update that Tiller does not know: {}.", first_line(kind, 80));
            batch.notice(Notice::new(NoticeLevel::Info, text).with_detail(json));
        }
    }
}

fn media(block: &Block, batch: &mut Batch) {
    let name = match block {
        Block::Text { .. } => "Content of a kind that Tiller does not know",
        Block::Image { .. } => "Image",
        Block::Audio { .. } => "Audio",
        Block::Link { name, .. } => name,
        Block::Resource { uri, .. } => uri,
    };
    let entry = batch.add(Body::Media { name: first_line(name, 200) });
    batch.set_part(entry, Part::Output(vec![block.clone()]));
}
