//! `mcp.json` as other tools write it. A mistake in one server's entry costs only that server.

mod edit;
mod entry;
mod inputs;
mod layout;
mod paste;
mod server;
mod variables;
mod written;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub(crate) use self::edit::ServerList;
pub(crate) use self::entry::{InputSource, McpEntry};
pub(crate) use self::inputs::Input;
use self::layout::Layout;
pub(crate) use self::paste::{Pasted, PastedServer, read_pasted};
pub(crate) use self::server::{McpServer, UnlockedServer};
use self::variables::Variables;
pub(crate) use self::written::{Transport, WrittenServer};
use super::digest;
use super::document::{Document, Fields, Mistake};
use crate::os::Environment;

#[derive(Default)]
pub(crate) struct McpFile {
    pub entries: Vec<McpEntry>,
    /// Why none of the file could be read.
    pub problem: Option<String>,
    /// Of its text.
    pub digest: String,
}

impl McpFile {
    pub fn load(path: &Path, environment: &Environment, project: &Path) -> Self {
        Self::read(path, environment, project)
            .unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() })
    }

    /// As `load` would give it.
    pub fn digest_of(path: &Path) -> String {
        Document::read(path).map(|document| digest(&document.text)).unwrap_or_default()
    }

    /// The keychain has an answer for each of these inputs, under this account.
    pub fn set_accounts(&mut self, accounts: &BTreeMap<String, String>) {
        self.entries.iter_mut().for_each(|entry| entry.set_accounts(accounts));
    }

    pub fn users_of(&self, input: &str) -> impl Iterator<Item = &McpEntry> {
        self.entries.iter().filter(move |entry| entry.inputs().any(|(each, _)| each.id == input))
    }

    fn read(path: &Path, environment: &Environment, project: &Path) -> Result<Self, String> {
        let document = Document::read(path)?;
        let mut file = Self { digest: digest(&document.text), ..Self::default() };
        let Some(root) = document.root()? else { return Ok(file) };
        let describe = |mistake| document.describe(&mistake);
        let Layout { servers, inputs } = Layout::of(Fields(&root)).map_err(describe)?;
        let variables = Arc::new(Variables {
            environment: environment.clone(),
            project: project.into(),
            folder: path.parent().unwrap_or(path).into(),
            inputs: inputs.into_iter().filter_map(Input::read).map(|input| (input.id.clone(), input)).collect(),
        });
        for property in servers {
            let name = property.name.as_str().trim();
            let value = &property.value;
            let repeated = file.entries.iter().position(|entry| entry.name == name).map(|at| file.entries.remove(at));
            let written = match repeated {
                Some(_) => Err(Mistake::new(property, format!("two servers are called \"{name}\"; rename one"))),
                None => WrittenServer::read(value),
            };
            file.entries.push(McpEntry::new(name, value, written.map_err(describe), &document, variables.clone()));
        }
        Ok(file)
    }
}
