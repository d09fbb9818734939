//! The external agents that there are now: those in the settings, those from the registry, and the known ones.

use std::path::PathBuf;

use super::candidate::{AgentSource, Candidate};
use super::catalogue;
use super::registry::Installed;
use crate::config::Settings;
use crate::{Error, Home, Result, os};

/// It reads the settings at every call, so an edit of the file counts at once.
#[derive(Clone)]
pub(super) struct Roster {
    home: Home,
    /// The program that is the demo agent.
    executable: PathBuf,
}

impl Roster {
    pub fn new(home: Home, executable: PathBuf) -> Self {
        Self { home, executable }
    }

    pub fn settings(&self) -> Settings {
        let usual = self.usual();
        Settings::load(&self.home.settings(), &|id| usual.iter().any(|candidate| candidate.has_id(id)))
    }

    pub fn candidate(&self, model: &str) -> Result<Candidate> {
        let id = match model.split_once(':') {
            Some((prefix, id)) if prefix.eq_ignore_ascii_case("acp") => id,
            None if self.find(model).is_ok() => model,
            _ => {
                return Err(Error::Usage(format!(
                    "\"{model}\" is not a model. Write it as acp:<agent id>, or as anthropic:, openai:, lmstudio: \
                     or ollama: and the model's name."
                )));
            }
        };
        let candidate = self.find(id)?;
        if !candidate.settings.enabled {
            let path = self.home.settings();
            let path = path.display();
            return Err(Error::Usage(format!("The agent \"{id}\" is disabled. Enable it in Settings or in {path}.")));
        }
        Ok(candidate)
    }

    pub fn find(&self, id: &str) -> Result<Candidate> {
        let settings = self.settings();
        if let Some(problem) = settings.problem_with(id).filter(|_| id != catalogue::DEMO.id) {
            return Err(Error::Usage(problem.message.clone()));
        }
        self.candidates(&settings).into_iter().find(|each| each.has_id(id)).ok_or_else(|| {
            Error::Usage(format!(
                "There is no agent \"{id}\". Pick one that `tiller agents` lists, or add it in Settings or to {}.",
                self.home.settings().display()
            ))
        })
    }

    /// The settings' own, and one for each entry that hides an installed agent or the demo by taking its id.
    pub fn warnings(&self, settings: &Settings) -> Vec<String> {
        // A known agent's entry is how the user says where its program is.
        let hidden = self.usual().into_iter().filter(|usual| usual.source != AgentSource::Known).filter_map(|usual| {
            let entry = settings.agent(&usual.settings.id).filter(|it| it.command.is_some() || it.url.is_some())?;
            Some(format!(
                "In {}, the agent \"{}\" hides {}, which has the same id. Give it another id to have both.",
                self.home.settings().display(),
                entry.id,
                usual.title()
            ))
        });
        settings.warnings.iter().cloned().chain(hidden).collect()
    }

    /// The settings' agents, then the usual ones that the settings do not mention.
    pub fn candidates(&self, settings: &Settings) -> Vec<Candidate> {
        let usual = self.usual();
        let configured = settings.agents.iter().map(|agent| Candidate::configured(agent.clone(), &usual));
        configured.chain(usual.iter().filter(|each| settings.agent(&each.settings.id).is_none()).cloned()).collect()
    }

    /// The agents that need no entry in the settings. One from the registry replaces a known one of the same id.
    pub fn usual(&self) -> Vec<Candidate> {
        let known = catalogue::KNOWN.iter().map(|profile| {
            let args = profile.args.iter().map(|arg| arg.to_string()).collect();
            Candidate::usual(profile, AgentSource::Known, profile.command.into(), args)
        });
        let demo = Candidate::usual(
            &catalogue::DEMO,
            AgentSource::Demo,
            self.executable.to_string_lossy().into(),
            vec![os::DEMO_AGENT.into(), self.home.demo_sessions().to_string_lossy().into()],
        );
        let mut usual: Vec<_> =
            Installed::all(&self.home).into_iter().map(|it| it.into_candidate(&self.home)).collect();
        for candidate in known.chain([demo]) {
            if !usual.iter().any(|installed| installed.has_id(&candidate.settings.id)) {
                usual.push(candidate);
            }
        }
        usual
    }
}
