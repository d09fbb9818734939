//! Agents on disk. Each release is unpacked into a folder of its own, and counts only once the manifest names it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agents::candidate::{AgentSource, Candidate};
use crate::agents::catalogue::Profile;
use crate::config::{AgentSettings, Reference, load_json, save_json};
use crate::os::FileLock;
use crate::{Error, Home, Result};

const MANIFEST: &str = "installed.json";

#[derive(Serialize, Deserialize)]
pub(in crate::agents) struct Installed {
    pub id: String,
    pub name: String,
    pub version: String,
    /// From the agent's folder. Its first part is the release's folder.
    pub command: PathBuf,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

/// The right to change one agent's folder.
pub(super) struct Shelf {
    pub folder: PathBuf,
    _lock: FileLock,
}

impl Installed {
    pub fn all(home: &Home) -> Vec<Self> {
        let folders = fs::read_dir(home.installed_agents()).into_iter().flatten().flatten();
        let mut all: Vec<Self> = folders.filter_map(|folder| load_json(&folder.path().join(MANIFEST))).collect();
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all
    }

    pub fn into_candidate(self, home: &Home) -> Candidate {
        let command = home.installed_agents().join(&self.id).join(self.command).to_string_lossy().into_owned();
        let profile = Profile::by_settings(&self.id, &command);
        let settings = AgentSettings {
            title: Some(self.name),
            command: Some(command),
            args: self.args,
            env: self.env.into_iter().map(|(name, value)| (name, Reference::Text(value))).collect(),
            ..AgentSettings::new(&self.id)
        };
        Candidate { settings, source: AgentSource::Registry, profile }
    }
}

impl Shelf {
    pub fn take(home: &Home, id: &str) -> Result<Self> {
        if !super::index::is_id(id) {
            return Err(Error::Usage(format!("\"{id}\" is not the id of an agent in the registry.")));
        }
        let lock = FileLock::try_take(&home.locks().join(format!("install-{id}")))?.ok_or_else(|| busy(id))?;
        Ok(Self { folder: home.installed_agents().join(id), _lock: lock })
    }

    /// Deletes what is left of first installs that Tiller did not live to finish.
    pub fn clear_abandoned(home: &Home) -> Result<()> {
        let folders = fs::read_dir(home.installed_agents()).into_iter().flatten().flatten();
        let unfinished = folders.filter(|folder| !folder.path().join(MANIFEST).exists());
        let mut idle = unfinished.filter_map(|folder| Self::take(home, folder.file_name().to_str()?).ok());
        idle.try_for_each(|shelf| shelf.sweep())
    }

    pub fn new_release(&self) -> Result<PathBuf> {
        let folder = self.folder.join(crate::new_id());
        fs::create_dir_all(&folder).map_err(|error| Error::io("create", &folder, error))?;
        Ok(folder)
    }

    pub fn commit(&self, installed: &Installed) -> Result<()> {
        save_json(&self.folder.join(MANIFEST), installed)
    }

    /// Deletes all that the manifest does not name: a failed try, or the release before this one.
    pub fn sweep(&self) -> Result<()> {
        let Some(current) = load_json::<Installed>(&self.folder.join(MANIFEST)) else { return delete(&self.folder) };
        let entries = fs::read_dir(&self.folder).map_err(|error| Error::io("read", &self.folder, error))?.flatten();
        let mut stale =
            entries.filter(|entry| entry.path().is_dir() && !current.command.starts_with(entry.file_name()));
        stale.try_for_each(|entry| delete(&entry.path()))
    }

    pub fn empty(&self) -> Result<()> {
        let manifest = self.folder.join(MANIFEST);
        gone(fs::remove_file(&manifest), &manifest)?;
        delete(&self.folder)
    }
}

pub(super) fn busy(id: &str) -> Error {
    Error::Usage(format!("{id} is being installed. Wait for that, or cancel it."))
}

fn delete(folder: &Path) -> Result<()> {
    gone(tiller_checkpoints::remove_folder(folder), folder)
}

fn gone(removal: std::io::Result<()>, path: &Path) -> Result<()> {
    match removal {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::io("delete", path, error)),
        _ => Ok(()),
    }
}
