//! Servers as they are copied from a README or from another tool's file.

use std::collections::BTreeMap;

use serde_json::Value;

use super::layout::{Layout, is_server};
use super::written::{WrittenServer, same_key};
use crate::config::Patch;
use crate::config::document::{Document, FENCE, Fields, Mistake, check_size};

const EXPECTED: &str = "Paste JSON such as {\"mcpServers\": {\"name\": {\"command\": \"program\"}}}.";

pub(crate) struct PastedServer {
    pub name: String,
    /// With every key as it was written.
    pub entry: Patch,
}

impl PastedServer {
    /// The variables and headers that hold a secret, each with its name and whether it is a header.
    pub fn secrets_mut(&mut self) -> impl Iterator<Item = (&String, &mut String, bool)> {
        let tables = self.entry.iter_mut().filter(|(key, _)| same_key(key, "env") || same_key(key, "headers"));
        tables.flat_map(|(key, table)| {
            table.as_object_mut().into_iter().flatten().filter_map(|(name, value)| match value {
                Value::String(text) if WrittenServer::is_plain_secret(name, text) => {
                    Some((name, text, same_key(key, "headers")))
                }
                _ => None,
            })
        })
    }
}

/// The text may have its code fence and words around that, and may be a few lines from the middle of a file.
pub(crate) fn read_pasted(text: &str) -> Result<Vec<PastedServer>, String> {
    let name = "The pasted text";
    check_size(name, text.len())?;
    let lines = inside_fence(text.trim_start_matches('\u{feff}'));
    let first = lines.iter().map(|line| line.trim()).find(|line| !line.is_empty() && !line.starts_with("//"));
    let text = match first {
        Some(line) if line.starts_with('"') => format!("{{{}\n}}", lines.join("\n")),
        Some(line) if line.starts_with(['{', '/']) => lines.join("\n"),
        _ => return Err(format!("This is not a server's settings. {EXPECTED}")),
    };
    let document = Document { path: name.into(), text, has_bom: false };
    let none = || format!("{name} has no server in it. {EXPECTED}");
    let root = jsonc_parser::ast::Value::Object(document.root()?.ok_or_else(none)?);
    if is_server(&root) {
        return Err(format!("This server has no name. {EXPECTED}"));
    }
    let layout = Fields::of(&root, "it").and_then(Layout::of).map_err(|_| none())?;
    let mut servers = Vec::new();
    for &property in &layout.servers {
        let describe = |mistake| document.describe(&mistake);
        let written = WrittenServer::read(&property.value).map_err(describe)?;
        if written.command.is_none() && written.url.is_none() {
            return Err(describe(Mistake::new(property, "this server needs a \"command\" or a \"url\"")));
        }
        let mut entry = property.value.clone().into();
        keep_defaults(&mut entry, &layout.inputs);
        if let Value::Object(entry) = entry {
            servers.push(PastedServer { name: property.name.as_str().trim().into(), entry });
        }
    }
    if servers.is_empty() { Err(none()) } else { Ok(servers) }
}

/// Other lines are left blank, so that a mistake keeps its line number.
fn inside_fence(text: &str) -> Vec<&str> {
    let is_fence = |line: &str| line.trim_start().starts_with(FENCE);
    let mut is_inside = text.lines().filter(|line| is_fence(line)).count() < 2;
    let is_paired = !is_inside;
    let keep = |line| {
        is_inside ^= is_paired && is_fence(line);
        if is_inside && !is_fence(line) { line } else { "" }
    };
    text.lines().map(keep).collect()
}

/// The list of `inputs` is not pasted along, so each default goes where its input is used.
fn keep_defaults(value: &mut Value, inputs: &BTreeMap<String, String>) {
    match value {
        Value::String(text) => {
            for (id, default) in inputs.iter().filter(|(_, default)| !default.contains('}')) {
                *text = text.replace(&format!("${{input:{id}}}"), &format!("${{input:{id}:-{default}}}"));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| keep_defaults(item, inputs)),
        Value::Object(fields) => fields.values_mut().for_each(|field| keep_defaults(field, inputs)),
        _ => {}
    }
}
