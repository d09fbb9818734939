//! Tool calls. Any mention of one creates or updates it, since agents announce them late or never.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::label::label;
use super::terminal::STORED_BYTES;
use crate::changes::Edit;
use crate::model::{
    Batch, Block, Body, Entry, EntryId, Field, Lenient, Location, Part, Tail, Tool, ToolKind, ToolStatus, readable,
    shown_path,
};

/// Finished calls are remembered this far back, for updates that come late.
const REMEMBERED: usize = 1000;
/// A call may be at work a moment before we hear of it.
const ANNOUNCED_LATE_MS: i64 = 2000;

/// Which diffs a call's card shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Diffs {
    /// None, or ones that the agent has since replaced.
    #[default]
    Stale,
    /// The agent's fragments as they came.
    Claimed,
    /// Found in the file after the call completed.
    Applied,
    /// Worked out before the write, which is the truth: later fragments do not replace it.
    Proposed,
}

#[derive(Debug, Default)]
pub(crate) struct Call {
    pub id: EntryId,
    at: i64,
    /// From when to when it may have been at work.
    pub span: (i64, i64),
    pub tool: Tool,
    pub edits: Vec<Edit>,
    pub diffs: Diffs,
    pub title: String,
    pub(super) name: String,
    /// What a search or fetch is after.
    pub(super) query: Option<String>,
    pub(super) screen: Tail<STORED_BYTES>,
    /// The id of the terminal that Tiller runs for it.
    pub terminal_id: Option<String>,
    replaces_all: bool,
    has_input: bool,
    has_content: bool,
}

#[derive(Debug)]
pub(crate) struct ToolCalls {
    project: PathBuf,
    calls: BTreeMap<EntryId, Call>,
    by_call_id: HashMap<String, EntryId>,
    /// So that finding the oldest takes no walk past those that an agent leaves open.
    finished: BTreeSet<EntryId>,
}

impl ToolCalls {
    pub(super) fn new(project: PathBuf) -> Self {
        Self { project, calls: BTreeMap::new(), by_call_id: HashMap::new(), finished: BTreeSet::new() }
    }

    pub fn get(&self, id: EntryId) -> Option<&Call> {
        self.calls.get(&id)
    }

    pub fn since(&self, entry: EntryId) -> impl Iterator<Item = &Call> {
        self.calls.range(entry..).map(|(_, call)| call)
    }

    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.calls.values().filter(|call| call.tool.status.is_open())
    }

    /// Folds a `tool_call`, a `tool_call_update` or a permission's `toolCall`. With `begins`, an id that belongs to a
    /// finished call names a new one: some agents count from 0 in every turn.
    pub fn mention(&mut self, wire: &Value, begins: bool, batch: &mut Batch) -> EntryId {
        let call_id = wire.string_at("toolCallId").unwrap_or_else(crate::new_id);
        let known = self.by_call_id.get(&call_id).and_then(|id| self.calls.get(id));
        let next_id = batch.total;
        let id = match known.filter(|call| !begins || call.tool.status.is_open()) {
            Some(call) => call.id,
            None => match self.card_of_terminal(wire) {
                Some(id) => {
                    self.by_call_id.insert(call_id, id);
                    id
                }
                None => self.add(Tool { call_id, ..Tool::default() }, batch),
            },
        };
        let project = self.project.clone();
        self.change(id, batch, |call, batch| {
            call.absorb(wire, &project, batch);
            // Told of only when it is over, it may have begun at any time.
            if id == next_id && !call.tool.status.is_open() {
                call.span.0 = 0;
            }
        });
        id
    }

    /// An agent may start a command first, and only then announce the call that shows it.
    fn card_of_terminal(&self, wire: &Value) -> Option<EntryId> {
        let terminal = wire.items_at("content").iter().find_map(|item| item.str_at("terminalId"))?;
        self.calls.values().rfind(|call| call.terminal_id.as_deref() == Some(terminal)).map(|call| call.id)
    }

    /// Whether the call that `wire` names was last heard of before the turn that began at `prompt`.
    pub fn is_from_before(&self, wire: &Value, prompt: Option<EntryId>) -> bool {
        let known = wire.str_at("toolCallId").and_then(|id| self.by_call_id.get(id));
        known.zip(prompt).is_some_and(|(call, prompt)| *call < prompt)
    }

    /// A card for something that Tiller does at the agent's request.
    pub fn add(&mut self, tool: Tool, batch: &mut Batch) -> EntryId {
        let at = crate::now();
        let id = batch.add_at(at, Body::Tool(tool.clone()));
        self.by_call_id.insert(tool.call_id.clone(), id);
        self.calls.insert(id, Call { id, at, span: (at - ANNOUNCED_LATE_MS, at), tool, ..Call::default() });
        if self.calls.len() > REMEMBERED {
            self.forget_oldest_finished();
        }
        self.change(id, batch, |_, _| {});
        id
    }

    fn forget_oldest_finished(&mut self) {
        if let Some(call) = self.finished.pop_first().and_then(|id| self.calls.remove(&id))
            && self.by_call_id.get(&call.tool.call_id) == Some(&call.id)
        {
            self.by_call_id.remove(&call.tool.call_id);
        }
    }

    pub fn change(&mut self, id: EntryId, batch: &mut Batch, change: impl FnOnce(&mut Call, &mut Batch)) {
        let Some(call) = self.calls.get_mut(&id) else { return };
        let before = call.tool.clone();
        change(call, batch);
        if call.tool.status.is_open() {
            self.finished.remove(&id);
        } else {
            self.finished.insert(id);
        }
        call.span.1 = crate::now();
        call.tool.label = label(call, &self.project);
        if call.tool != before {
            batch.replace(Entry { id, at: call.at, body: Body::Tool(call.tool.clone()) });
        }
    }

    /// Some agents leave rejected and cancelled calls in progress for good.
    pub fn stop_open(&mut self, batch: &mut Batch) {
        for id in self.open().map(|call| call.id).collect::<Vec<_>>() {
            self.change(id, batch, |call, _| call.tool.status = ToolStatus::Stopped);
        }
    }
}

impl Call {
    pub fn set_part(&mut self, part: Part, batch: &mut Batch) {
        self.tool.revision += 1;
        batch.set_part(self.id, part);
    }

    /// Every path that the call names, as the card shows it.
    pub fn paths(&self, project: &Path) -> Vec<String> {
        let edited = self.edits.iter().map(|edit| shown_path(&edit.path, project));
        let mut paths: Vec<_> = edited.chain(self.tool.locations.iter().map(|place| place.path.clone())).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// "src/main.rs" or "3 files".
    pub fn named_files(&self, project: &Path) -> Option<String> {
        let placed: Vec<_> = self.tool.files.iter().map(|file| file.path.clone()).collect();
        let mut paths = if placed.is_empty() { self.paths(project) } else { placed };
        paths.dedup();
        if paths.len() > 1 { Some(format!("{} files", paths.len())) } else { paths.pop() }
    }

    fn absorb(&mut self, wire: &Value, project: &Path, batch: &mut Batch) {
        let running = self.terminal_id.as_ref().and(self.tool.command.clone());
        self.tool.tool_kind = wire.parse_at("kind").unwrap_or(self.tool.tool_kind);
        self.tool.status = wire.parse_at("status").unwrap_or(self.tool.status);
        for (field, key) in [(&mut self.title, "title"), (&mut self.name, "name")] {
            if let Some(text) = wire.str_at(key) {
                text.clone_into(field);
            }
        }
        let locations = wire.items_at("locations").iter().filter_map(|place| {
            Some(Location { path: shown_path(place.str_at("path")?.as_ref(), project), line: place.parse_at("line") })
        });
        let locations: Vec<_> = locations.collect();
        if !locations.is_empty() {
            self.tool.locations = locations;
        }
        if let Some(input) = wire.get("rawInput") {
            self.absorb_input(input, batch);
        }
        // An agent that sends no input at all gives the command as the title.
        if self.tool.tool_kind == ToolKind::Execute && !self.has_input && !self.title.is_empty() {
            self.tool.command = Some(self.title.clone());
        }
        self.absorb_output(wire, batch);
        match self.terminal_id {
            // What really ran counts for more than what the agent says ran.
            Some(_) => self.tool.command = running,
            None => self.absorb_terminal(&wire["_meta"], batch),
        }
    }

    fn absorb_input(&mut self, input: &Value, batch: &mut Batch) {
        let fields: Vec<_> = match input {
            Value::Null => return,
            Value::Object(fields) => fields.iter().filter(|(_, value)| !value.is_null()).map(field).collect(),
            other => vec![Field { name: "input".into(), value: readable(other) }],
        };
        self.has_input = true;
        if !fields.is_empty() {
            self.set_part(Part::Input(fields), batch);
        }
        if let Some(command) =
            command_line(input).filter(|_| matches!(self.tool.tool_kind, ToolKind::Execute | ToolKind::Other))
        {
            self.tool.command = Some(command);
        }
        self.query = ["pattern", "query", "url"].iter().find_map(|key| input.string_at(key)).or(self.query.take());
        self.replaces_all |= ["replace_all", "replaceAll"].iter().any(|key| input.parse_at(key) == Some(true));
    }

    fn absorb_output(&mut self, wire: &Value, batch: &mut Batch) {
        let of_type = |name| wire.items_at("content").iter().filter(move |item| item.str_at("type") == Some(name));
        let blocks: Vec<_> = of_type("content").filter_map(|item| item.get("content")).map(Block::from_wire).collect();
        if !blocks.is_empty() {
            self.has_content = true;
            self.set_part(Part::Output(blocks), batch);
        } else if let Some(raw) = wire.get("rawOutput").filter(|raw| !self.has_content && !raw.is_null() && *raw != "")
        {
            let text = ["output", "content", "text"].iter().find_map(|key| raw.string_at(key));
            self.set_part(Part::Output(vec![Block::Text { text: text.unwrap_or_else(|| readable(raw)) }]), batch);
        }
        let edits = of_type("diff").filter_map(|diff| {
            Some(Edit {
                path: diff.str_at("path")?.into(),
                old: diff.string_at("oldText").unwrap_or_default(),
                new: diff.string_at("newText")?,
                everywhere: self.replaces_all,
            })
        });
        let edits: Vec<_> = edits.collect();
        if !edits.is_empty() && edits != self.edits {
            self.edits = edits;
            if self.diffs != Diffs::Proposed {
                self.diffs = Diffs::Stale;
            }
        }
    }
}

fn field((name, value): (&String, &Value)) -> Field {
    Field { name: name.clone(), value: readable(value) }
}

fn command_line(input: &Value) -> Option<String> {
    let quoted = |words: &[Value]| {
        let words: Vec<_> = words.iter().map(readable).collect();
        shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).ok()
    };
    let command = match input.get("command").or_else(|| input.get("cmd"))? {
        Value::Array(words) => quoted(words)?,
        other => other.as_str()?.to_owned(),
    };
    match input.items_at("args") {
        [] => Some(command),
        args => Some(format!("{command} {}", quoted(args)?)),
    }
}
