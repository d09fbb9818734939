//! One line for a tool call. Agents' own titles range from "write" to a line of JSON.

use std::path::Path;

use crate::model::{Tool, ToolKind, first_line};

const MAX_CHARACTERS: usize = 200;

/// What a label can be made of, beside the tool itself.
pub(super) struct Naming<'a> {
    pub title: &'a str,
    pub name: &'a str,
    pub query: Option<&'a str>,
    pub files: Option<String>,
}

pub(super) fn label(tool: &Tool, Naming { title, name, query, files }: Naming, project: &Path) -> String {
    let (verb, subject, fallback) = match tool.tool_kind {
        ToolKind::Read => ("Read", files, "Read a file"),
        ToolKind::Edit if tool.creates_files() => ("Create", files, "Create a file"),
        ToolKind::Edit => ("Edit", files, "Edit a file"),
        ToolKind::Delete => ("Delete", files, "Delete a file"),
        ToolKind::Execute => ("Run", tool.command.clone(), "Run a command"),
        ToolKind::Search => ("Search for", query.map(str::to_owned), "Search"),
        ToolKind::Fetch => ("Fetch", query.map(str::to_owned), "Fetch"),
        ToolKind::Move => ("Move", None, "Move a file"),
        ToolKind::Think => ("Think", None, "Think"),
        ToolKind::SwitchMode => ("Switch to", None, "Switch mode"),
        ToolKind::Other => ("Use", None, "Use a tool"),
    };
    let label = match subject {
        Some(subject) => format!("{verb} {subject}"),
        None => {
            let title = readable_title(title, project).or_else(|| readable_title(name, project));
            title.unwrap_or_else(|| fallback.into())
        }
    };
    first_line(&label, MAX_CHARACTERS)
}

fn readable_title(title: &str, project: &Path) -> Option<String> {
    let before_json = title.find("{\"").or_else(|| title.find("{}")).map_or(title, |start| &title[..start]);
    let title = before_json.trim_end_matches([' ', ':', '(', '[']).trim();
    let title = title.replace(&format!("{}{}", project.display(), std::path::MAIN_SEPARATOR), "");
    // A bare identifier such as `list_issues` is a tool's name.
    let is_identifier = title.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
    let words: Vec<_> = title.split('_').filter(|word| !word.is_empty()).collect();
    match words.join(" ") {
        words if words.is_empty() => None,
        words if is_identifier => Some(words[..1].to_uppercase() + &words[1..]),
        _ => Some(title),
    }
}
