//! OAB Studio's `remote.toml`, and the `agents.toml` that succeeded it.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::document::{Document, Mistake, same_name};

pub(crate) struct StudioAgent {
    pub name: Option<String>,
    pub url: String,
    pub token: Option<String>,
    pub cwd: Option<String>,
}

/// Where Studio keeps them. It prefers the newer file too.
pub(crate) fn studio_file() -> PathBuf {
    let folder = dirs::home_dir().unwrap_or_default().join(".config/oab-studio");
    Some(folder.join("agents.toml")).filter(|path| path.exists()).unwrap_or_else(|| folder.join("remote.toml"))
}

pub(crate) fn read_studio(path: &Path) -> Result<Vec<StudioAgent>, String> {
    if !path.is_file() {
        return Err(format!("There is no file {}. Give the path of remote.toml or agents.toml.", path.display()));
    }
    let document = Document::read(path)?;
    // The whole error would quote the line, which may hold the token.
    let root: Table = document.text.parse().map_err(|error: toml::de::Error| {
        document.describe(&Mistake::at(error.span().map_or(0, |span| span.start), error.message()))
    })?;
    let entries = match get(&root, "agent").and_then(Value::as_array) {
        Some(entries) => entries.iter().filter_map(Value::as_table).collect(),
        None => vec![&root],
    };
    let agent = |entry: &Table| {
        let word = |name| match get(entry, name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Some(_) => Err(format!("In {}, \"{name}\" takes text in quotes.", path.display())),
        };
        let url = word("url")?.ok_or_else(|| format!("An agent in {} has no \"url\". Add one.", path.display()))?;
        Ok(StudioAgent { name: word("name")?, url, token: word("token")?, cwd: word("cwd")? })
    };
    entries.into_iter().map(agent).collect()
}

fn get<'a>(table: &'a Table, name: &str) -> Option<&'a Value> {
    table.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value)
}
