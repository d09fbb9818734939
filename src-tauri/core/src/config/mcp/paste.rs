//! Servers as they are copied from a README or from another tool's file.

use std::collections::BTreeSet;

use serde_json::Value;

use super::inputs::Input;
use super::layout::{Layout, is_server};
use super::variables::uses_of_inputs;
use super::written::{WrittenServer, same_key};
use crate::config::Patch;
use crate::config::document::{Document, FENCE, Fields, Mistake, check_size};

const EXPECTED: &str = "Paste JSON such as {\"mcpServers\": {\"name\": {\"command\": \"program\"}}}.";

pub(crate) struct Pasted {
    pub servers: Vec<PastedServer>,
    /// Those that the servers use: the id of each, and its declaration if it has one.
    pub inputs: Vec<(String, Option<Patch>)>,
}

impl Pasted {
    /// The servers of one file share an input's answer, so an id that means something else there must give way.
    /// Returns each old id with its new one.
    pub fn avoid_ids(&mut self, is_taken: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        let own: BTreeSet<_> = self.inputs.iter().map(|(id, _)| id.clone()).collect();
        let mut renamed = Vec::new();
        for (id, declaration) in self.inputs.iter_mut().filter(|(id, _)| is_taken(id)) {
            let mut numbered = (2..).map(|number| format!("{id}-{number}"));
            let new = numbered.find(|new| !is_taken(new) && !own.contains(new)).unwrap_or_default();
            for value in self.servers.iter_mut().flat_map(|server| server.entry.values_mut()) {
                rename_input(value, id, &new);
            }
            for (_, value) in declaration.iter_mut().flatten().filter(|(key, _)| same_key(key, "id")) {
                *value = new.as_str().into();
            }
            renamed.push((std::mem::replace(id, new.clone()), new));
        }
        renamed
    }
}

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
pub(crate) fn read_pasted(text: &str) -> Result<Pasted, String> {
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
    let mut used = BTreeSet::new();
    for &property in &layout.servers {
        let describe = |mistake| document.describe(&mistake);
        let written = WrittenServer::read(&property.value).map_err(describe)?;
        if written.command.is_none() && written.url.is_none() {
            return Err(describe(Mistake::new(property, "this server needs a \"command\" or a \"url\"")));
        }
        used.extend(written.texts().into_iter().flat_map(|text| uses_of_inputs(text)).map(|(id, _)| id.to_owned()));
        if let Value::Object(entry) = property.value.clone().into() {
            servers.push(PastedServer { name: property.name.as_str().trim().into(), entry });
        }
    }
    let with_declaration = |id: String| {
        let declaration = layout.inputs.iter().rfind(|it| Input::read(it).is_some_and(|input| input.id == id));
        (id, declaration.and_then(|&it| Value::from(it.clone()).as_object().cloned()))
    };
    let inputs = used.into_iter().map(with_declaration).collect();
    if servers.is_empty() { Err(none()) } else { Ok(Pasted { servers, inputs }) }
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

fn rename_input(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::String(text) => {
            for end in ["}", ":-"] {
                *text = text.replace(&format!("${{input:{old}{end}"), &format!("${{input:{new}{end}"));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rename_input(item, old, new)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename_input(field, old, new)),
        _ => {}
    }
}
