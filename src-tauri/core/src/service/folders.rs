//! Choosing a folder with no native dialog, as in a browser or from another machine.

use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::expand_tilde;
use crate::{Error, Result, project_path};

const MAX_LISTED: usize = 1000;

#[derive(Serialize, Deserialize, TS)]
pub struct Folder {
    /// Its real path.
    pub path: String,
    pub parent: Option<String>,
    /// The paths of the first 1,000 folders in it, by name. Hidden ones are left out.
    pub folders: Vec<String>,
}

pub(crate) struct Folders;

impl Folders {
    pub async fn folder_list(&self, path: Option<String>) -> Result<Folder> {
        tokio::task::spawn_blocking(move || list(path.as_deref().map_or("", str::trim))).await?
    }
}

fn list(path: &str) -> Result<Folder> {
    let whole = dirs::home_dir().unwrap_or_default().join(expand_tilde(if path == "~" { "" } else { path }));
    let path = project_path(&whole.to_string_lossy())?;
    let entries = std::fs::read_dir(&path).map_err(|error| Error::io("read", path.as_ref(), error))?;
    let shown = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let folders = shown.map(|entry| entry.path()).filter(|path| path.is_dir());
    let mut folders: Vec<_> = folders.filter_map(|path| path.into_os_string().into_string().ok()).collect();
    folders.sort_by_cached_key(|path| path.to_lowercase());
    folders.truncate(MAX_LISTED);
    Ok(Folder { parent: Path::new(&path).parent().map(|parent| parent.to_string_lossy().into()), path, folders })
}
