//! The agents that the dropdown offers.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::candidate::{AgentSource, Candidate};
use crate::os::Environment;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentList {
    pub agents: Vec<AgentListing>,
    /// Mistakes in the settings file, each naming the file and line.
    pub problems: Vec<String>,
    /// What in it is ignored, or hides another agent.
    pub warnings: Vec<String>,
    pub settings_path: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentListing {
    pub id: String,
    /// The dropdown value: `acp:<id>`.
    pub model: String,
    pub title: String,
    pub source: AgentSource,
    /// False when its command was not found.
    pub available: bool,
    /// The program that would be started, or the origin of the address that would be dialled.
    pub program: Option<String>,
    /// The shell command that installs a known agent.
    pub install: Option<String>,
    /// Why it is not available, where there is more to say than that its command was not found.
    pub obstacle: Option<String>,
}

impl AgentListing {
    /// The user has installed it, or named it in the settings.
    pub(crate) fn is_the_users(&self) -> bool {
        match self.source {
            AgentSource::Demo => false,
            AgentSource::Known => self.available || self.obstacle.is_some(),
            _ => true,
        }
    }

    pub(super) fn of(candidate: &Candidate, environment: &Environment) -> Self {
        // The rest of an address may hold a secret.
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
        let program = match &candidate.settings.url {
            Some(url) => origin(url),
            None => candidate.find_program(environment).ok().map(|program| program.to_string_lossy().into()),
        };
        Self {
            id: candidate.settings.id.clone(),
            model: candidate.model(),
            title: candidate.title(),
            source: candidate.source,
            available: program.is_some(),
            obstacle: program.is_none().then(|| candidate.obstacle(environment)).flatten(),
            program: program.filter(|_| candidate.source != AgentSource::Demo),
            install: candidate.install().map(str::to_owned),
        }
    }
}
