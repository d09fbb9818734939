//! Where in a file each tool keeps its servers.

use jsonc_parser::ast::{ObjectProp, Value};

use super::written::is_server_key;
use crate::config::document::{Fields, Mistake};

/// The settings of VS Code and OpenCode have the servers one level down, under this.
pub(super) const SECTION: &str = "mcp";
pub(super) const INPUTS: &str = "inputs";
/// Those of Claude, Cursor and Copilot; VS Code; Zed.
pub(super) const TABLES: [&str; 3] = ["mcpServers", "servers", "context_servers"];

pub(super) struct Layout<'a> {
    pub servers: Vec<&'a ObjectProp<'a>>,
    /// The items of VS Code's `inputs`.
    pub inputs: Vec<&'a Value<'a>>,
}

impl<'a> Layout<'a> {
    pub fn of(root: Fields<'a>) -> Result<Self, Mistake> {
        let section = root.get(SECTION)?.and_then(Value::as_object).map(Fields);
        let mut layout = Self { servers: Vec::new(), inputs: Vec::new() };
        let mut has_table = false;
        for place in [root].into_iter().chain(section) {
            has_table |= layout.read(place)?;
        }
        let known = [&TABLES[..], &[SECTION, INPUTS]].concat();
        match section.unwrap_or(root).unknown(&known).pop() {
            Some(other) if layout.servers.is_empty() && !has_table => Err(other),
            _ => Ok(layout),
        }
    }

    /// Tells whether `place` has a table of servers.
    fn read(&mut self, place: Fields<'a>) -> Result<bool, Mistake> {
        let mut has_table = false;
        for name in TABLES {
            if let Some(table) = place.get(name)? {
                self.servers.extend(&Fields::of(table, "the list of servers")?.0.properties);
                has_table = true;
            }
        }
        if !has_table {
            // OpenCode's section, and the files of Claude's plugins, hold the servers alone.
            self.servers.extend(place.0.properties.iter().filter(|field| is_server(&field.value)));
        }
        self.inputs.extend(place.items(INPUTS)?);
        Ok(has_table)
    }
}

pub(super) fn is_server(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.properties.iter().any(|field| is_server_key(field.name.as_str())))
}
