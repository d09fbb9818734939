//! From `session/update` to changes of entries. No I/O happens here.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::chunk_text;
use super::tool_calls::ToolCalls;
use crate::model::{Batch, Block, Body, Entry, EntryId, Lenient, Notice, NoticeLevel, Part, PlanItem, first_line};

/// An agent that invents kinds without end gets no more notices than this.
const MAX_UNKNOWN_KINDS: usize = 20;

#[derive(Debug)]
pub(crate) struct Fold {
    pub calls: ToolCalls,
    /// Who is writing.
    pub model: String,
    message: Option<Message>,
    /// The previous turn's last message, whose end may still be on its way.
    earlier_message: Option<Message>,
    /// White space that would start a message. It waits for words, so that no entry is blank.
    indent: String,
    /// This turn's plans and compactions, which later updates replace. The value is the entry's id and time.
    replaceable: HashMap<String, (EntryId, i64)>,
    /// Of the latest compaction.
    summary: String,
    unknown_kinds: HashSet<String>,
}

#[derive(Debug)]
struct Message {
    entry: EntryId,
    is_thought: bool,
    id: Option<String>,
}

impl Fold {
    pub fn new(project: PathBuf) -> Self {
        Self {
            calls: ToolCalls::new(project),
            model: String::new(),
            message: None,
            earlier_message: None,
            indent: String::new(),
            replaceable: HashMap::new(),
            summary: String::new(),
            unknown_kinds: HashSet::new(),
        }
    }

    pub fn begin_turn(&mut self) {
        self.earlier_message = self.message.take();
        self.indent.clear();
        self.replaceable.clear();
    }

    /// Returns the entry of the tool call that the update was about, if any.
    pub fn apply(&mut self, update: &Value, batch: &mut Batch) -> Option<EntryId> {
        match update.str_at("sessionUpdate").unwrap_or("(unnamed)") {
            "agent_message_chunk" => self.chunk(update, false, batch),
            "agent_thought_chunk" => self.chunk(update, true, batch),
            // An echo: the prompt is in the transcript already, as the user typed it.
            "user_message_chunk" => {}
            "tool_call" => return Some(self.calls.mention(update, true, batch)),
            "tool_call_update" => return Some(self.calls.mention(update, false, batch)),
            "plan" => self.put("plan".into(), plan(update), batch),
            "plan_update" => self.put_plan(&update["plan"], batch),
            "plan_removed" if !self.replaceable.contains_key(&plan_key(update)) => {}
            "plan_removed" => {
                let removed = Notice::new(NoticeLevel::Info, "The agent dropped its plan.");
                self.put(plan_key(update), Body::Notice(removed), batch);
            }
            "compaction_update" | "compaction_summary_chunk" => self.compaction(update, batch),
            "notice" => batch.notice(notice(update)),
            kind => self.unknown(kind, update, batch),
        }
        None
    }

    fn chunk(&mut self, update: &Value, is_thought: bool, batch: &mut Batch) {
        let Some(text) = chunk_text(update) else {
            if let Some(content) = update.get("content").filter(|content| !content.is_null()) {
                let block = Block::from_wire(content);
                let id = batch.add(Body::Media { name: first_line(block.name(), 200) });
                batch.set_part(id, Part::Output(vec![block]));
            }
            return;
        };
        if text.is_empty() {
            return;
        }
        let id = update.str_at("messageId");
        let is_same = |message: &&Message| message.is_thought == is_thought && message.id.as_deref() == id;
        let open = self.message.as_ref().filter(is_same).filter(|message| message.entry + 1 == batch.total);
        let earlier = self.earlier_message.as_ref().filter(is_same).filter(|_| id.is_some());
        if let Some(message) = open.or(earlier) {
            return batch.append(message.entry, text);
        }
        self.indent.push_str(text);
        if text.trim().is_empty() {
            return;
        }
        let text = std::mem::take(&mut self.indent);
        let body = if is_thought { Body::Thought { text } } else { Body::Agent { text, model: self.model.clone() } };
        self.message = Some(Message { entry: batch.add(body), is_thought, id: id.map(str::to_owned) });
    }

    fn put_plan(&mut self, wire: &Value, batch: &mut Batch) {
        let body = match wire.string_at("content") {
            Some(text) => Body::Agent { text, model: self.model.clone() },
            None => plan(wire),
        };
        self.put(plan_key(wire), body, batch);
    }

    fn compaction(&mut self, update: &Value, batch: &mut Batch) {
        let key = format!("compaction {}", update.str_at("compactionId").unwrap_or_default());
        let (summary, is_new) = (&mut self.summary, !self.replaceable.contains_key(&key));
        if is_new || update.get("summary").is_some() {
            summary.clear();
        }
        summary.extend(
            update.items_at("summary").iter().filter_map(|block| block.str_at("text")).chain(chunk_text(update)),
        );
        let Some(status) = update.str_at("status").or(is_new.then_some("in_progress")) else { return };
        let (level, text) = match status {
            "in_progress" => (NoticeLevel::Info, "The agent is compacting its memory of this conversation."),
            "completed" => {
                (NoticeLevel::Info, "The agent compacted its memory of this conversation. The transcript stays whole.")
            }
            "failed" => (NoticeLevel::Warning, "The agent could not compact its memory of this conversation."),
            _ => (NoticeLevel::Info, "The agent stopped compacting its memory of this conversation."),
        };
        let notice = Notice::new(level, text).with_detail(update.str_at("error").unwrap_or(summary));
        self.put(key, Body::Notice(notice), batch);
    }

    fn put(&mut self, key: String, body: Body, batch: &mut Batch) {
        if let Some(&(id, at)) = self.replaceable.get(&key) {
            return batch.replace(Entry { id, at, body });
        }
        let at = crate::now();
        self.replaceable.insert(key, (batch.add_at(at, body), at));
    }

    fn unknown(&mut self, kind: &str, update: &Value, batch: &mut Batch) {
        if self.unknown_kinds.len() < MAX_UNKNOWN_KINDS && self.unknown_kinds.insert(kind.into()) {
            let text = format!("The agent sent an update that Tiller does not know: {}.", first_line(kind, 80));
            batch.notice(Notice::new(NoticeLevel::Info, text).with_detail(first_line(&update.to_string(), 4000)));
        }
    }
}

fn plan_key(wire: &Value) -> String {
    format!("plan {}", wire.str_at("planId").unwrap_or_default())
}

fn plan(plan: &Value) -> Body {
    let items = plan.items_at("entries").iter().filter_map(|item| {
        Some(PlanItem { text: item.string_at("content")?, status: item.parse_at("status").unwrap_or_default() })
    });
    Body::Plan { items: items.collect() }
}

fn notice(update: &Value) -> Notice {
    Notice::new(update.parse_at("severity").unwrap_or_default(), update.str_at("title").unwrap_or("Notice"))
        .with_detail(update.str_at("description").unwrap_or_default())
}
