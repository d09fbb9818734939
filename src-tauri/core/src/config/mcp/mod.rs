//! `mcp.json` as other tools write it. A mistake in one server's entry costs only that server.

mod edit;
mod layout;
mod paste;
mod server;
mod variables;
mod written;

use std::path::Path;

use jsonc_parser::common::Ranged;

pub(crate) use self::edit::ServerList;
use self::layout::Layout;
pub(crate) use self::paste::{PastedServer, read_pasted};
pub(crate) use self::server::McpServer;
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

pub(crate) struct McpEntry {
    pub name: String,
    pub enabled: bool,
    /// Of its text.
    pub digest: String,
    /// The keys that Tiller does nothing with.
    pub ignored: Vec<String>,
    /// Here and below, the error is a sentence that names the file and line.
    pub written: Result<WrittenServer, String>,
    pub server: Result<McpServer, String>,
}

impl McpEntry {
    /// The command or the host: too little to hold a secret.
    pub fn outline(&self) -> String {
        self.written.as_ref().map(WrittenServer::outline).unwrap_or_default()
    }

    /// All that it would run or send, with variables left as written.
    pub fn spelling(&self) -> String {
        self.written.as_ref().map(WrittenServer::spelling).unwrap_or_default()
    }

    /// Its server, with the secrets that are in the keychain filled in.
    pub async fn unlock(&self) -> Result<McpServer, String> {
        let mut server = self.server.clone()?;
        let accounts = self.written.as_ref().map(WrittenServer::keychain_accounts).unwrap_or_default();
        for (name, account) in accounts {
            let what = format!("{name} for {}", self.name);
            let secret = super::Reference::Keychain(account).resolve(&Environment::new(), &what).await;
            server.values_mut().insert(name, secret.map_err(|error| error.to_string())?);
        }
        Ok(server)
    }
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

    fn read(path: &Path, environment: &Environment, project: &Path) -> Result<Self, String> {
        let document = Document::read(path)?;
        let mut file = Self { digest: digest(&document.text), ..Self::default() };
        let Some(root) = document.root()? else { return Ok(file) };
        let describe = |mistake| document.describe(&mistake);
        let Layout { servers, inputs } = Layout::of(Fields(&root)).map_err(describe)?;
        let variables = Variables { environment, project, inputs };
        let folder = path.parent().unwrap_or(path);
        for property in servers {
            let name = property.name.as_str().trim();
            let value = &property.value;
            let repeated = file.entries.iter().position(|entry| entry.name == name).map(|at| file.entries.remove(at));
            let written = match repeated {
                Some(_) => Err(Mistake::new(property, format!("two servers are called \"{name}\"; rename one"))),
                None => WrittenServer::read(value),
            };
            let written = written.map_err(describe);
            // What cannot be shown for the user to judge must not run.
            let server = written.as_ref().map_err(String::clone).and_then(|written| {
                McpServer::of(written, &variables, folder).map_err(|why| describe(Mistake::new(value, why)))
            });
            let fields = value.as_object().map(Fields);
            file.entries.push(McpEntry {
                name: name.into(),
                enabled: fields.is_none_or(written::is_enabled),
                digest: digest(value.text(&document.text)),
                ignored: fields.map(written::ignored_keys).unwrap_or_default(),
                written,
                server,
            });
        }
        Ok(file)
    }
}
