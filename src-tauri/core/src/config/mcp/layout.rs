//! Where in a file each tool keeps its servers.

use std::collections::BTreeMap;

use jsonc_parser::ast::{ObjectProp, Value};

use super::written::is_server_key;
use crate::config::document::{Fields, Mistake};

/// The settings of VS Code and OpenCode have the servers one level down, under this.
pub(super) const SECTION: &str = "mcp";
/// Those of Claude, Cursor and Copilot; VS Code; Zed.
pub(super) const TABLES: [&str; 3] = ["mcpServers", "servers", "context_servers"];

pub(super) struct Layout<'a> {
    pub servers: Vec<&'a ObjectProp<'a>>,
    /// The defaults of VS Code's `inputs`, by id.
    pub inputs: BTreeMap<String, String>,
}

impl<'a> Layout<'a> {
    pub fn of(root: Fields<'a>) -> Result<Self, Mistake> {
        let root = root.get(SECTION)?.and_then(Value::as_object).map_or(root, Fields);
        let mut servers = Vec::new();
        let mut has_table = false;
        for name in TABLES {
            if let Some(table) = root.get(name)? {
                servers.extend(&Fields::of(table, "the list of servers")?.0.properties);
                has_table = true;
            }
        }
        if !has_table {
            // OpenCode's section, and the files of Claude's plugins, hold the servers alone.
            servers.extend(root.0.properties.iter().filter(|field| is_server(&field.value)));
            if let Some(other) = root.unknown(&["mcpServers", "servers", "inputs"]).pop().filter(|_| servers.is_empty())
            {
                return Err(other);
            }
        }
        let inputs = root.items("inputs")?.iter().filter_map(Value::as_object).map(Fields);
        let inputs = inputs.filter_map(|input| Some((input.word("id").ok()??, input.text("default").ok()??)));
        Ok(Self { servers, inputs: inputs.collect() })
    }
}

pub(super) fn is_server(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.properties.iter().any(|field| is_server_key(field.name.as_str())))
}
