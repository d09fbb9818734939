//! What one message says of a tool call. Agents fill in a call over several messages, each in its own way.

use std::path::PathBuf;

use serde_json::Value;

use super::content::read_block;
use crate::model::{
    Block, Field, Lenient, Location, TerminalExit, ToolKind, ToolStatus, readable, shell_assignments, shell_words,
};

/// ACP leaves a tool's arguments to the agent. These are the names that agents use for them.
const FOLDER_KEYS: [&str; 5] = ["cwd", "workdir", "dir_path", "directory", "working_directory"];
const PATH_KEYS: [&str; 7] = ["path", "file_path", "filePath", "filepath", "absolute_path", "source", "destination"];
const QUERY_KEYS: [&str; 3] = ["pattern", "query", "url"];
/// The same goes for a command's exit status in a tool's output.
const EXIT_POINTERS: [&str; 5] = ["/exit_code", "/exitCode", "/exit", "/metadata/exit", "/contents/0/exitCode"];

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct CallReport {
    pub id: Option<String>,
    /// The session of the subagent that makes the call.
    pub subagent: Option<String>,
    pub kind: Option<ToolKind>,
    pub status: Option<ToolStatus>,
    pub title: Option<String>,
    pub name: Option<String>,
    pub locations: Vec<Location>,
    pub input: Option<Input>,
    /// Some agents give the arguments only as JSON in the text of a call that is still open.
    pub input_in_text: Option<Input>,
    pub content: Vec<Block>,
    pub raw_output: Option<String>,
    pub diffs: Vec<Diff>,
    /// The terminal that Tiller runs for it.
    pub terminal_id: Option<String>,
    /// More output of a command that the agent runs itself.
    pub printed: Option<String>,
    pub exit: Option<TerminalExit>,
    /// From an agent that reports no terminal.
    pub exit_in_output: Option<i64>,
}

/// A tool's arguments.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Input {
    pub fields: Vec<Field>,
    /// As a shell would take it, with the variables that it sets.
    pub command: Option<String>,
    pub folder: Option<PathBuf>,
    pub paths: Vec<PathBuf>,
    /// What a search or fetch is after.
    pub query: Option<String>,
    pub replaces_all: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Diff {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

impl CallReport {
    pub fn read(wire: &Value) -> Self {
        let of_type = |name| wire.items_at("content").iter().filter(move |item| item.str_at("type") == Some(name));
        let content: Vec<_> = of_type("content").filter_map(|item| item.get("content")).map(read_block).collect();
        let status: Option<ToolStatus> = wire.parse_at("status");
        let input = Input::read(&wire["rawInput"]);
        let may_hold_input = input.is_none() && status.is_none_or(ToolStatus::is_open);
        let meta = &wire["_meta"];
        Self {
            id: wire.string_at("toolCallId"),
            subagent: None,
            kind: wire.parse_at("kind"),
            title: wire.string_at("title"),
            name: wire.string_at("name"),
            locations: wire.items_at("locations").iter().filter_map(location).collect(),
            input_in_text: content.iter().filter(|_| may_hold_input).find_map(Input::in_text),
            raw_output: wire.get("rawOutput").filter(|_| content.is_empty()).and_then(raw_output),
            diffs: of_type("diff").filter_map(diff).collect(),
            terminal_id: wire.items_at("content").iter().find_map(|item| item.string_at("terminalId")),
            printed: ["terminal_output_delta", "terminal_output"].iter().find_map(|key| meta[key].string_at("data")),
            exit: meta.get("terminal_exit").filter(|exit| exit.is_object()).map(exit),
            exit_in_output: EXIT_POINTERS.iter().find_map(|pointer| wire["rawOutput"].pointer(pointer)?.as_i64()),
            status,
            input,
            content,
        }
    }

    /// A call's id need be unique only within its session.
    pub(super) fn ascribe_to(&mut self, subagent: &str) {
        self.id = self.id.take().map(|id| format!("{subagent}/{id}"));
        self.subagent = Some(subagent.into());
    }
}

impl Input {
    fn read(input: &Value) -> Option<Self> {
        let field = |(name, value): (&String, &Value)| Field { name: name.clone(), value: readable(value) };
        let fields = match input {
            Value::Null => return None,
            Value::Object(fields) => fields.iter().filter(|(_, value)| !value.is_null()).map(field).collect(),
            other => vec![Field { name: "input".into(), value: readable(other) }],
        };
        let path_at = |key: &&str| input.str_at(key).filter(|path| !path.is_empty()).map(PathBuf::from);
        Some(Self {
            command: command_line(input).map(|line| shell_assignments(&variables(&input["env"])) + &line),
            folder: FOLDER_KEYS.iter().find_map(path_at),
            paths: PATH_KEYS.iter().filter_map(path_at).collect(),
            query: QUERY_KEYS.iter().find_map(|key| input.string_at(key)),
            replaces_all: ["replace_all", "replaceAll"].iter().any(|key| input.parse_at(key) == Some(true)),
            fields,
        })
    }

    fn in_text(block: &Block) -> Option<Self> {
        let Block::Text { text } = block else { return None };
        Self::read(&Value::Object(serde_json::from_str(text).ok()?))
    }
}

/// From ACP's list of names and values, or from an object.
pub(super) fn variables(env: &Value) -> Vec<(String, String)> {
    match env {
        Value::Object(variables) => variables.iter().map(|(name, value)| (name.clone(), readable(value))).collect(),
        Value::Array(variables) => {
            variables.iter().filter_map(|each| each.string_at("name").zip(each.string_at("value"))).collect()
        }
        _ => Vec::new(),
    }
}

fn command_line(input: &Value) -> Option<String> {
    let quoted = |words: &[Value]| shell_words(words.iter().map(readable));
    let command = match input.get("command").or_else(|| input.get("cmd"))? {
        Value::Array(words) => quoted(words),
        other => other.as_str()?.to_owned(),
    };
    match input.items_at("args") {
        [] => Some(command),
        args => Some(format!("{command} {}", quoted(args))),
    }
}

fn location(place: &Value) -> Option<Location> {
    Some(Location { path: place.string_at("path")?, line: place.parse_at("line") })
}

fn raw_output(raw: &Value) -> Option<String> {
    let text = ["output", "content", "text"].iter().find_map(|key| raw.string_at(key));
    (!raw.is_null() && raw != "").then(|| text.unwrap_or_else(|| readable(raw)))
}

fn diff(diff: &Value) -> Option<Diff> {
    Some(Diff {
        path: diff.str_at("path")?.into(),
        old: diff.string_at("oldText").unwrap_or_default(),
        new: diff.string_at("newText")?,
    })
}

fn exit(exit: &Value) -> TerminalExit {
    TerminalExit { code: exit.parse_at("exit_code"), signal: exit.string_at("signal") }
}
