//! The built-in tools as the model is told of them. Kept short, because local models have small contexts.

use agent_client_protocol::v1::schema::{ClientCapabilities, ToolKind};
use serde_json::{Value, json};

use crate::model::ToolSpec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltIn {
    ReadFile,
    WriteFile,
    EditFile,
    ListFiles,
    Search,
    Shell,
    UpdatePlan,
}

impl BuiltIn {
    pub const ALL: [Self; 7] =
        [Self::ReadFile, Self::WriteFile, Self::EditFile, Self::ListFiles, Self::Search, Self::Shell, Self::UpdatePlan];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::ReadFile => "read_file",
            Self::WriteFile => "write_file",
            Self::EditFile => "edit_file",
            Self::ListFiles => "list_files",
            Self::Search => "search",
            Self::Shell => "shell",
            Self::UpdatePlan => "update_plan",
        }
    }

    pub fn kind(self) -> ToolKind {
        match self {
            Self::ReadFile => ToolKind::Read,
            Self::WriteFile | Self::EditFile => ToolKind::Edit,
            Self::ListFiles | Self::Search => ToolKind::Search,
            Self::Shell => ToolKind::Execute,
            Self::UpdatePlan => ToolKind::Think,
        }
    }

    pub fn works_with(self, client: &ClientCapabilities) -> bool {
        match self {
            Self::ReadFile => client.fs.read_text_file,
            // The diff needs the file as it is.
            Self::WriteFile | Self::EditFile => client.fs.read_text_file && client.fs.write_text_file,
            Self::Shell => client.terminal,
            Self::ListFiles | Self::Search | Self::UpdatePlan => true,
        }
    }

    pub fn spec(self) -> ToolSpec {
        let of = |kind: &str, description: &str| json!({ "type": kind, "description": description });
        let number = |description: &str| of("integer", description);
        let text = json!({ "type": "string" });
        let glob = of("string", "Only files that match, such as *.rs");
        let within = of("string", "Where to look. Default: the whole project");
        let (description, schema) = match self {
            Self::ReadFile => (
                "Read a text file. A long one comes in parts.",
                object(
                    json!({ "path": text, "line": number("First line, from 1"), "limit": number("Most lines") }),
                    &["path"],
                ),
            ),
            Self::WriteFile => (
                "Create a file, or replace all of one.",
                object(json!({ "path": text, "content": text }), &["path", "content"]),
            ),
            Self::EditFile => (
                "Replace text in a file. old_text must match exactly, and only once unless replace_all is set.",
                object(
                    json!({ "path": text, "old_text": text, "new_text": text, "replace_all": { "type": "boolean" } }),
                    &["path", "old_text", "new_text"],
                ),
            ),
            Self::ListFiles => (
                "List the project's files, except ignored ones.",
                object(json!({ "path": within, "glob": glob, "depth": number("Most levels of folders") }), &[]),
            ),
            Self::Search => (
                "Find lines in the project's files, except ignored ones. (?i) ignores case.",
                object(
                    json!({ "pattern": of("string", "Regular expression"), "path": within, "glob": glob }),
                    &["pattern"],
                ),
            ),
            Self::Shell => (
                "Run a command line in the project folder and wait for it. It cannot be given input.",
                object(json!({ "command": text, "timeout_seconds": number("Default: 600") }), &["command"]),
            ),
            Self::UpdatePlan => {
                let status = json!({ "type": "string", "enum": ["pending", "in_progress", "completed"] });
                let step = object(json!({ "step": text, "status": status }), &["step", "status"]);
                (
                    "Show the user your plan for a task of several steps. Send the whole plan each time.",
                    object(json!({ "plan": { "type": "array", "items": step } }), &["plan"]),
                )
            }
        };
        ToolSpec { name: self.name().into(), description: description.into(), schema }
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}
