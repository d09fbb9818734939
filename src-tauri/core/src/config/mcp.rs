//! `mcp.json` as Claude, Cursor and VS Code write it. A mistake in one server's entry costs only that server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jsonc_parser::ast::{ObjectProp, Value};
use serde_json::json;

use super::document::{Document, Fields, Mistake};
use super::variables::Variables;
use super::{digest, looks_secret};
use crate::os::Environment;

const TRANSPORTS: &[(&str, Transport)] = &[
    ("stdio", Transport::Stdio),
    ("http", Transport::Http),
    ("streamable-http", Transport::Http),
    ("sse", Transport::Sse),
];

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
    /// The command or the host: too little to hold a secret.
    pub outline: String,
    /// All that it would run or send, with variables left as written.
    pub spelling: String,
    /// The error is a sentence that names the file and line.
    pub server: Result<McpServer, String>,
}

/// It has no `Debug`, since its variables are filled in.
#[derive(Clone, PartialEq)]
pub(crate) enum McpServer {
    Stdio { command: PathBuf, args: Vec<String>, env: BTreeMap<String, String> },
    Http { url: String, headers: BTreeMap<String, String> },
    Sse { url: String, headers: BTreeMap<String, String> },
}

#[derive(Clone, Copy, PartialEq)]
enum Transport {
    Stdio,
    Http,
    Sse,
}

impl McpServer {
    /// An item of ACP's `mcpServers`. Strict agents want every list, even an empty one.
    pub fn to_acp(&self, name: &str) -> serde_json::Value {
        let pairs = |table: &BTreeMap<String, String>| -> Vec<_> {
            table.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
        };
        match self {
            Self::Stdio { command, args, env } => {
                json!({ "name": name, "command": command.to_string_lossy(), "args": args, "env": pairs(env) })
            }
            Self::Http { url, headers } => {
                json!({ "type": "http", "name": name, "url": url, "headers": pairs(headers) })
            }
            Self::Sse { url, headers } => json!({ "type": "sse", "name": name, "url": url, "headers": pairs(headers) }),
        }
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
        let (servers, inputs) = sections(Fields(&root)).map_err(describe)?;
        let variables = Variables { environment, project, inputs };
        let folder = path.parent().unwrap_or(path);
        for property in servers {
            let name = property.name.as_str().trim();
            let value = &property.value;
            let repeated = file.entries.iter().position(|entry| entry.name == name).map(|at| file.entries.remove(at));
            let server = match repeated {
                Some(_) => Err(Mistake::new(property, format!("two servers are called \"{name}\"; rename one"))),
                None => read_server(value, &variables, folder),
            };
            let fields = value.as_object().map(Fields);
            let says = |key, answer| fields.is_some_and(|fields| fields.switch(key).ok().flatten() == Some(answer));
            file.entries.push(McpEntry {
                name: name.into(),
                enabled: !says("disabled", true) && !says("enabled", false),
                outline: fields.and_then(|fields| outline(fields).ok()).unwrap_or_default(),
                spelling: fields.and_then(|fields| spelling(fields).ok()).unwrap_or_default(),
                server: server.map_err(describe),
            });
        }
        Ok(file)
    }
}

/// The servers, and the defaults of the inputs.
fn sections(root: Fields<'_>) -> Result<(Vec<&ObjectProp<'_>>, BTreeMap<String, String>), Mistake> {
    // VS Code's own settings file has them one level down.
    let root = root.get("mcp")?.and_then(Value::as_object).map_or(root, Fields);
    let tables = [root.get("mcpServers")?, root.get("servers")?];
    let is_server =
        |field: &&ObjectProp| field.value.as_object().is_some_and(|it| it.get("command").or(it.get("url")).is_some());
    let mut servers = Vec::new();
    for table in tables.iter().flatten() {
        servers.extend(&Fields::of(table, "the list of servers")?.0.properties);
    }
    if tables.iter().all(Option::is_none) {
        // The files of Claude's plugins hold the servers alone.
        servers.extend(root.0.properties.iter().filter(is_server));
        if let Some(other) = root.unknown(&["mcpServers", "servers", "inputs"]).pop().filter(|_| servers.is_empty()) {
            return Err(other);
        }
    }
    let inputs = root.items("inputs")?.iter().filter_map(Value::as_object).map(Fields);
    Ok((servers, inputs.filter_map(|input| Some((input.word("id").ok()??, input.text("default").ok()??))).collect()))
}

fn read_server(entry: &Value, variables: &Variables, folder: &Path) -> Result<McpServer, Mistake> {
    let fields = Fields::of(entry, "each server")?;
    let mistake = |message: &str| Mistake::new(entry, message);
    let expand = |text: &str| variables.expand(text).map_err(|why| mistake(&why));
    let table = |name| -> Result<BTreeMap<_, _>, _> {
        fields.table(name)?.into_iter().map(|(name, value)| Ok((name, expand(&value)?))).collect()
    };
    // What cannot be shown for the user to judge must not run.
    spelling(fields)?;
    let named = fields.choice("type", TRANSPORTS)?.or(fields.choice("transport", TRANSPORTS)?);
    match (named, fields.word("command")?, address(fields)?) {
        (None | Some(Transport::Stdio), Some(command), _) => {
            let cwd = fields.word("cwd")?.map(|cwd| expand(&cwd)).transpose()?;
            if cwd.is_some_and(|cwd| variables.project.join(cwd) != variables.project) {
                return Err(mistake("ACP cannot pass on a \"cwd\"; remove it, or start the server from a script"));
            }
            let mut env = match fields.word("envFile")? {
                Some(file) => read_env_file(&folder.join(expand(&file)?)).map_err(|why| mistake(&why))?,
                None => BTreeMap::new(),
            };
            env.append(&mut table("env")?);
            let args = fields.texts("args")?.iter().map(|arg| expand(arg)).collect::<Result<_, _>>()?;
            Ok(McpServer::Stdio { command: expand(&command)?.into(), args, env })
        }
        (None | Some(Transport::Http | Transport::Sse), _, Some(url)) => {
            let url = expand(&url)?;
            let headers = table("headers")?;
            let parsed = url::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let parsed = parsed.ok_or_else(|| mistake("\"url\" must start with https:// or http://"))?;
            // Cursor's files name no transport; servers of the older kind listen at this path by custom.
            let is_sse = named.map_or(parsed.path().trim_end_matches('/').ends_with("/sse"), |it| it == Transport::Sse);
            Ok(if is_sse { McpServer::Sse { url, headers } } else { McpServer::Http { url, headers } })
        }
        (Some(Transport::Stdio), ..) => Err(mistake("this server needs a \"command\"")),
        (Some(_), ..) => Err(mistake("this server needs a \"url\"")),
        (None, ..) => Err(mistake("this server needs a \"command\" or a \"url\"")),
    }
}

fn address(fields: Fields) -> Result<Option<String>, Mistake> {
    Ok(fields.word("url")?.or(fields.word("serverUrl")?).or(fields.word("httpUrl")?))
}

fn read_env_file(path: &Path) -> Result<BTreeMap<String, String>, String> {
    let text = Document::read(path).map(|file| file.text).ok().filter(|_| path.is_file());
    let text = text.ok_or_else(|| format!("its envFile {} cannot be read as text", path.display()))?;
    // The parser's own error would quote the line, secret and all.
    let pairs: Result<_, _> = dotenvy::from_read_iter(text.replace("\r\n", "\n").as_bytes()).collect();
    pairs.map_err(|_| format!("its envFile {} has a line that is not NAME=value", path.display()))
}

fn outline(fields: Fields) -> Result<String, Mistake> {
    let origin = address(fields)?.and_then(|url| Some(url::Url::parse(&url).ok()?.origin().ascii_serialization()));
    let program = fields.word("command")?.and_then(|command| Some(command.split(" -").next()?.to_owned()));
    Ok(program.or(origin).unwrap_or_default())
}

fn spelling(fields: Fields) -> Result<String, Mistake> {
    let pairs = fields.table("env")?.into_iter().chain(fields.table("headers")?);
    let pairs = pairs.map(|(name, value)| {
        if looks_secret(&name) && !value.contains("${") { format!("{name}=…") } else { format!("{name}={value}") }
    });
    let env_file = fields.word("envFile")?.map(|file| format!("envFile={file}"));
    let words =
        pairs.chain(env_file).chain(fields.word("command")?).chain(fields.texts("args")?).chain(address(fields)?);
    let quoted = words.map(|word| if word.contains(char::is_whitespace) { format!("{word:?}") } else { word });
    Ok(quoted.collect::<Vec<_>>().join(" "))
}
