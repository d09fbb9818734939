//! An external agent that the user could pick: its entry in the settings, laid over what Tiller finds by itself.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::catalogue::Profile;
use super::launch::{Launch, Program, Reach, Remote};
use super::program::{Absence, locate_from_home};
use crate::config::{AgentSettings, Reference, expand_arguments};
use crate::os::Environment;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AgentSource {
    Settings,
    /// A known agent, looked for on the login shell's PATH.
    Known,
    /// Installed from the ACP Registry.
    Registry,
    /// The scripted agent that ships with Tiller.
    Demo,
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub settings: AgentSettings,
    pub source: AgentSource,
    pub profile: Option<&'static Profile>,
}

impl Candidate {
    pub fn usual(profile: &'static Profile, source: AgentSource, command: String, args: Vec<String>) -> Self {
        let settings = AgentSettings { command: Some(command), args, ..AgentSettings::new(profile.id) };
        Self { settings, source, profile: Some(profile) }
    }

    /// An entry with neither a command nor a URL adjusts the usual agent of that id.
    pub fn configured(mut settings: AgentSettings, usual: &[Self]) -> Self {
        let adjusts = settings.command.is_none() && settings.url.is_none();
        let Some(base) = usual.iter().find(|base| adjusts && base.has_id(&settings.id)) else {
            let profile = Profile::by_settings(&settings.id, settings.command.as_deref().unwrap_or_default());
            let profile = profile.filter(|profile| profile.holds(settings.has_local_access()));
            return Self { settings, source: AgentSource::Settings, profile };
        };
        let AgentSettings { title, command, args, mut env, .. } = base.settings.clone();
        env.append(&mut settings.env);
        let args = if settings.args.is_empty() { args } else { settings.args };
        let settings = AgentSettings { title: settings.title.or(title), command, args, env, ..settings };
        Self { settings, ..base.clone() }
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.settings.id.eq_ignore_ascii_case(id)
    }

    pub fn model(&self) -> String {
        format!("acp:{}", self.settings.id)
    }

    pub fn title(&self) -> String {
        let known = self.profile.filter(|profile| self.has_id(profile.id)).map(|profile| profile.title);
        self.settings.title.as_deref().or(known).unwrap_or(&self.settings.id).to_owned()
    }

    pub fn install(&self) -> Option<&'static str> {
        self.profile.filter(|profile| Some(profile.command) == self.settings.command.as_deref()).map(|it| it.install)
    }

    pub fn find_program(&self, environment: &Environment) -> Result<PathBuf, Absence> {
        locate_from_home(self.settings.command.as_deref().ok_or(Absence::NotFound)?, &self.search_path(environment))
    }

    pub fn is_available(&self, environment: &Environment) -> bool {
        self.settings.url.is_some() || self.find_program(environment).is_ok()
    }

    /// Why it cannot start, where there is more to say than that its command was not found.
    pub fn obstacle(&self, environment: &Environment) -> Option<String> {
        self.find_program(environment).err()?.explanation().or_else(|| {
            let (command, product) = self.install().and(self.profile?.adapts)?;
            locate_from_home(command, &self.search_path(environment)).ok()?;
            Some(format!("{product} is installed, but not its ACP adapter."))
        })
    }

    pub async fn launch(self, inherited: &Environment, settings_path: &Path) -> Result<Launch> {
        let model = self.model();
        let title = self.title();
        let reach = match &self.settings.url {
            Some(url) => Reach::Remote(self.remote(url, inherited).await?),
            None => Reach::Process(self.program(inherited, settings_path).await?),
        };
        let AgentSettings { write_policy, auth_method_id, .. } = self.settings;
        Ok(Launch { model, title, write_policy, auth_method_id, profile: self.profile, reach })
    }

    async fn remote(&self, url: &str, inherited: &Environment) -> Result<Remote> {
        let token = match &self.settings.token {
            Some(token) => Some(token.resolve(inherited, &format!("The token of {}", self.title())).await?),
            None => None,
        };
        Ok(Remote {
            url: url.into(),
            network: tiller_models::Network::of(inherited),
            token: token.map(|token| token.trim().into()),
            cwd: self.settings.cwd.clone().unwrap_or_else(|| "/".into()),
            local_access: self.settings.local_access,
            publish_servers: self.settings.publish_servers.clone(),
            publish_project: self.settings.publish_project,
            publish_asks: self.settings.publish_asks,
        })
    }

    async fn program(&self, inherited: &Environment, settings_path: &Path) -> Result<Program> {
        let path =
            self.find_program(inherited).map_err(|absence| self.cannot_start(&absence, inherited, settings_path))?;
        let is_relay = self.settings.cwd.is_some();
        let args = if is_relay { self.settings.args.clone() } else { expand_arguments(&path, &self.settings.args) };
        let mut env = BTreeMap::new();
        for (name, value) in &self.settings.env {
            env.insert(name.clone(), value.resolve(inherited, &format!("{name} for {}", self.title())).await?);
        }
        let from_keychain = self.settings.env.iter().filter(|(_, value)| matches!(value, Reference::Keychain(_)));
        Ok(Program {
            path,
            args,
            inherited: inherited.clone(),
            env,
            from_keychain: from_keychain.map(|(name, _)| name.clone()).collect(),
            remote_cwd: self.settings.cwd.clone(),
            local_access: self.settings.has_local_access(),
            sandbox: None,
        })
    }

    fn search_path(&self, environment: &Environment) -> OsString {
        match self.settings.env.get("PATH") {
            Some(Reference::Text(path)) => path.into(),
            _ => environment.get(OsStr::new("PATH")).cloned().unwrap_or_default(),
        }
    }

    fn cannot_start(&self, absence: &Absence, environment: &Environment, settings: &Path) -> Error {
        if let Some(why) = absence.explanation() {
            return Error::Usage(format!("{} cannot start: {why}", self.title()));
        }
        let command = self.settings.command.as_deref().unwrap_or_default();
        let settings = settings.display();
        // A shell's line may hold a secret in a variable or after a flag.
        let program = command.split(' ').next().unwrap_or_default();
        if let Some((name, _)) = program.split_once('=') {
            let advice = format!("In {settings}, move it to \"env\", and arguments to \"args\".");
            return Error::Usage(format!(
                "{} cannot start: its command begins by setting {name}. {advice}",
                self.title()
            ));
        }
        let shown = command.find(" -").map_or_else(|| command.into(), |at| format!("{} …", &command[..at]));
        let advice = match self.install() {
            Some(install) => format!("Install it with `{install}`, or give its full path in {settings}."),
            None if command.contains(' ') => {
                format!("In {settings}, \"command\" is the program alone; its arguments go in \"args\".")
            }
            None => format!("Install it, or give its full path in {settings}."),
        };
        let why = self.obstacle(environment).unwrap_or_else(|| format!("the command \"{shown}\" was not found."));
        let mut message = format!("{} cannot start: {why} {advice}", self.title());
        if !command.contains(std::path::is_separator) {
            message += &format!(" Looked in: {}", self.search_path(environment).to_string_lossy());
        }
        Error::Usage(message)
    }
}
