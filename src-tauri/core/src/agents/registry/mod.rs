//! The ACP Registry: browsing its index, and installing, updating and removing its agents.

mod archive;
mod download;
mod index;
mod installed;
mod packages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use installed::Installed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tiller_models::Network;
use ts_rs::TS;

use self::index::{Distribution, InstallMethod, Offer};
use self::installed::Shelf;
use super::candidate::{AgentSource, Candidate};
use super::environment::UserEnvironment;
use super::form::NewSecrets;
use super::jobs::{Job, Jobs, Progress};
use super::roster::Roster;
use super::settings_file::SettingsFile;
use crate::config::{Patch, digest, load_json, save_json};
use crate::os::Environment;
use crate::{Error, Home, Result};

const PUBLIC_INDEX: &str = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json";
const MAX_INDEX_BYTES: u64 = 16 << 20;

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RegistryList {
    pub agents: Vec<RegistryAgent>,
    /// Absent if the index has never been fetched.
    pub fetched_at: Option<i64>,
    /// Why it could not be fetched just now.
    pub problem: Option<String>,
}

#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RegistryAgent {
    pub id: String,
    pub name: String,
    pub version: String,
    pub description: String,
    pub authors: Vec<String>,
    pub license: Option<String>,
    pub website: Option<String>,
    pub method: Option<InstallMethod>,
    /// The package or archive that would be fetched.
    pub source: Option<String>,
    pub has_checksum: bool,
    /// Why it cannot be installed here.
    pub obstacle: Option<String>,
    /// The title of an agent on this machine that has the same id, and whose place it would take.
    pub replaces: Option<String>,
    pub installed_version: Option<String>,
    pub has_update: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cached {
    /// The digest of the address that it came from.
    source: String,
    fetched_at: i64,
    index: Value,
}

pub struct Registry {
    home: Home,
    executable: PathBuf,
    roster: Roster,
    environment: UserEnvironment,
    file: SettingsFile,
    installs: Jobs,
}

impl Registry {
    pub(super) fn new(
        home: Home,
        executable: PathBuf,
        roster: Roster,
        environment: UserEnvironment,
        file: SettingsFile,
        installs: Jobs,
    ) -> Self {
        Self { home, executable, roster, environment, file, installs }
    }

    pub(crate) async fn registry_list(&self, refresh: bool) -> Result<RegistryList> {
        let problem = if refresh { self.fetch_index().await.err().map(|error| error.to_string()) } else { None };
        let cached = self.cached_index();
        let environment = self.environment.get().await;
        let offers = cached.as_ref().map(|cached| index::offers(&cached.index)).unwrap_or_default();
        let home = self.home.clone();
        tokio::task::spawn_blocking(move || Shelf::clear_abandoned(&home)).await??;
        let mut installed = Installed::all(&self.home);
        let others = self.roster.candidates(&self.roster.settings());
        let mut listed = Vec::new();
        for offer in offers {
            let own = installed.iter().position(|own| own.id == offer.id).map(|at| installed.remove(at).version);
            let namesake = others.iter().find(|other| own.is_none() && other.has_id(&offer.id));
            listed.push(RegistryAgent::of(offer, own, namesake, environment));
        }
        // One that has left the index can still be removed.
        listed.extend(installed.into_iter().map(|Installed { id, name, version, .. }| RegistryAgent {
            installed_version: Some(version.clone()),
            id,
            name,
            version,
            ..RegistryAgent::default()
        }));
        Ok(RegistryList { agents: listed, fetched_at: cached.map(|cached| cached.fetched_at), problem })
    }

    pub(crate) async fn registry_set_url(&self, url: String) -> Result<()> {
        let url = Some(url.trim()).filter(|url| !url.is_empty());
        url.map(download::safe_address).transpose()?;
        self.file.patch(NewSecrets::default(), Patch::from_iter([("registryUrl".into(), json!(url))])).await
    }

    pub(crate) async fn registry_install(&self, id: String) -> Result<()> {
        let job = self.installs.start(&id).ok_or_else(|| installed::busy(&id))?;
        let offers = self.cached_index().map(|cached| index::offers(&cached.index)).unwrap_or_default();
        let missing = || Error::Usage(format!("The registry lists no agent \"{id}\". Refresh it, and pick one."));
        let offer = offers.into_iter().find(|offer| offer.id == id).ok_or_else(missing)?;
        let is_update = Installed::all(&self.home).iter().any(|installed| installed.id == id);
        if let Some(why) = self.roster.find(&id).ok().filter(|_| !is_update).as_ref().and_then(id_clash) {
            return Err(Error::Usage(why));
        }
        let shelf = Shelf::take(&self.home, &id)?;
        // The release that an update replaces stays until the next one, since a thread may still be running it.
        let shelf = tokio::task::spawn_blocking(move || shelf.sweep().map(|()| shelf)).await??;
        let Err(error) = self.install(&offer, &shelf, &job).await else { return Ok(()) };
        tokio::task::spawn_blocking(move || shelf.sweep()).await??;
        if job.cancel.is_cancelled() {
            return Err(error);
        }
        Err(Error::Failed(format!("{} {} was not installed. {error}", offer.name, offer.version)))
    }

    pub(crate) async fn registry_progress(&self) -> Result<BTreeMap<String, Progress>> {
        Ok(self.installs.progress())
    }

    pub(crate) async fn registry_cancel(&self, id: String) -> Result<()> {
        self.installs.cancel(&id);
        Ok(())
    }

    pub(crate) async fn registry_remove(&self, id: String) -> Result<()> {
        let shelf = Shelf::take(&self.home, &id)?;
        let adjusted =
            self.roster.settings().agent(&id).is_some_and(|entry| entry.command.is_none() && entry.url.is_none());
        tokio::task::spawn_blocking(move || shelf.empty()).await??;
        // An entry that only adjusted it would now be a mistake.
        if adjusted && !self.roster.usual().iter().any(|candidate| candidate.has_id(&id)) {
            self.file.remove_agent(&id).await?;
        }
        self.file.announce_edit();
        Ok(())
    }

    /// With unreadable settings, the public index might not be the one that the user meant.
    fn index_address(&self) -> Result<String> {
        let settings = self.roster.settings();
        match settings.problem_with_file() {
            Some(problem) => Err(Error::Usage(problem.message.clone())),
            None => Ok(settings.registry_url.unwrap_or_else(|| PUBLIC_INDEX.into())),
        }
    }

    fn cached_index(&self) -> Option<Cached> {
        let source = digest(&self.index_address().ok()?);
        load_json::<Cached>(&self.home.caches().join("registry.json")).filter(|cached| cached.source == source)
    }

    async fn fetch_index(&self) -> Result<()> {
        let address = self.index_address()?;
        let mut bytes = Vec::new();
        let network = Network::of(self.environment.get().await);
        download::download(&network, &address, MAX_INDEX_BYTES, &mut bytes, |_, _| {}).await?;
        let index = serde_json::from_str::<Value>(&encoding_rs::UTF_8.decode(&bytes).0).ok();
        let index = index.filter(|index| index["agents"].is_array());
        let index =
            index.ok_or_else(|| Error::Failed("The registry's address gave no list of agents. Check it.".into()))?;
        let cached = Cached { source: digest(&address), fetched_at: crate::now(), index };
        save_json(&self.home.caches().join("registry.json"), &cached)
    }

    async fn install(&self, offer: &Offer, shelf: &Shelf, job: &Job) -> Result<()> {
        let environment = self.environment.get().await;
        let (method, distribution) = choose(offer, environment).map_err(|why| Error::Usage(why.into()))?;
        let folder = shelf.new_release()?;
        let program = match method {
            InstallMethod::Binary => archive::install(&Network::of(environment), &distribution, &folder, job).await?,
            _ => packages::install(&self.executable, environment, method, &distribution.source, &folder, job).await?,
        };
        shelf.commit(&Installed {
            id: offer.id.clone(),
            name: offer.name.clone(),
            version: offer.version.clone(),
            command: program
                .strip_prefix(&shelf.folder)
                .map(Path::to_owned)
                .map_err(|e| Error::io("use", &program, e))?,
            args: distribution.args,
            env: distribution.env,
        })
    }
}

/// The first way that works on this machine, or why none does.
fn choose(offer: &Offer, environment: &Environment) -> Result<(InstallMethod, Distribution), &'static str> {
    let mut obstacle = None;
    for (method, distribution) in offer.distributions() {
        match packages::installer(method, environment) {
            Err(advice) if method != InstallMethod::Binary => obstacle = obstacle.or(Some(advice)),
            _ => return Ok((method, distribution)),
        }
    }
    Err(obstacle.unwrap_or("It has no release for this system."))
}

/// Why an agent cannot be installed under the id that `namesake` has.
fn id_clash(namesake: &Candidate) -> Option<String> {
    let title = namesake.title();
    let id = &namesake.settings.id;
    match namesake.source {
        AgentSource::Settings => {
            Some(format!("Your agent {title} has its id, \"{id}\". Give that one another id first."))
        }
        AgentSource::Demo => Some(format!("Its id, \"{id}\", is that of Tiller's demo agent.")),
        AgentSource::Known | AgentSource::Registry => None,
    }
}

impl RegistryAgent {
    fn of(
        offer: Offer,
        installed_version: Option<String>,
        namesake: Option<&Candidate>,
        environment: &Environment,
    ) -> Self {
        let way = namesake.and_then(id_clash).map_or_else(|| choose(&offer, environment).map_err(String::from), Err);
        Self {
            authors: offer.authors(),
            license: offer.license(),
            website: offer.website(),
            method: way.as_ref().ok().map(|(method, _)| *method),
            has_checksum: way.as_ref().is_ok_and(|(_, distribution)| distribution.sha256.is_some()),
            obstacle: way.as_ref().err().cloned(),
            replaces: namesake.filter(|it| way.is_ok() && it.is_available(environment)).map(Candidate::title),
            source: way.ok().map(|(_, distribution)| distribution.source),
            has_update: installed_version.as_ref().is_some_and(|version| offer.is_newer_than(version)),
            installed_version,
            id: offer.id,
            name: offer.name,
            version: offer.version,
            description: offer.description,
        }
    }
}
