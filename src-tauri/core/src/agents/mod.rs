//! Which agents exist, and how to reach each.

mod candidate;
mod catalogue;
mod environment;
mod launch;
mod listing;
#[cfg(unix)]
mod login_shell;
mod native;

use std::path::PathBuf;

use candidate::Candidate;
pub(crate) use catalogue::{Profile, Writer};
pub(crate) use environment::Environment;
pub use environment::{inherited_environment, set_for_webview};
pub(crate) use launch::{BuiltIn, Launch, Program, Reach, Remote};
pub use listing::{AgentList, AgentListing, AgentSource};
use native::NativeModel;
use tokio::sync::OnceCell;

use crate::config::{Settings, WritePolicy};
use crate::{Error, Home, Result, helper};

pub(crate) struct Agents {
    home: Home,
    executable: PathBuf,
    environment: OnceCell<Environment>,
}

impl Agents {
    pub fn new(home: Home, executable: PathBuf) -> Self {
        Self { home, executable, environment: OnceCell::new() }
    }

    pub async fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| environment::load(&self.executable)).await
    }

    pub async fn list(&self) -> AgentList {
        let environment = self.environment().await;
        let settings = self.settings();
        let enabled = self.candidates(&settings).into_iter().filter(|candidate| candidate.settings.enabled);
        AgentList {
            agents: enabled.map(|candidate| AgentListing::of(&candidate, environment)).collect(),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            settings_path: self.home.settings().to_string_lossy().into(),
        }
    }

    /// The agent's entry in the settings and the catalogue, without looking for its program.
    pub fn recognise(&self, model: &str) -> Option<(WritePolicy, Option<&'static Profile>)> {
        if NativeModel::parse(model).ok()?.is_some() {
            return Some((WritePolicy::Approve, Some(&catalogue::BUILT_IN)));
        }
        self.candidate(model).ok().map(|candidate| (candidate.settings.write_policy, candidate.profile))
    }

    /// `model` as the dropdown spells it. Its program need not be installed.
    pub fn canonical(&self, model: &str) -> Result<String> {
        match NativeModel::parse(model)? {
            Some(native) => Ok(native.model()),
            None => self.candidate(model).map(|candidate| candidate.model()),
        }
    }

    pub async fn launch(&self, model: &str) -> Result<Launch> {
        match NativeModel::parse(model)? {
            Some(native) => self.launch_native(native).await,
            None => self.candidate(model)?.launch(self.environment().await, &self.home.settings()).await,
        }
    }

    fn settings(&self) -> Settings {
        let usual = self.usual();
        Settings::load(&self.home.settings(), &|id| usual.iter().any(|candidate| candidate.has_id(id)))
    }

    fn candidate(&self, model: &str) -> Result<Candidate> {
        let id = match model.split_once(':') {
            Some((prefix, id)) if prefix.eq_ignore_ascii_case("acp") => id,
            _ => {
                return Err(Error::Usage(format!(
                    "\"{model}\" is not a model. Write it as acp:<agent id>, or as anthropic:, openai: or lmstudio: \
                     and the model's name."
                )));
            }
        };
        let settings = self.settings();
        if let Some(problem) = settings.problem_with(id).filter(|_| id != catalogue::DEMO.id) {
            return Err(Error::Usage(problem.message.clone()));
        }
        let path = self.home.settings();
        let path = path.display();
        match self.candidates(&settings).into_iter().find(|each| each.has_id(id)) {
            Some(candidate) if candidate.settings.enabled => Ok(candidate),
            Some(_) => {
                Err(Error::Usage(format!("The agent \"{id}\" is disabled. Enable it in Settings or in {path}.")))
            }
            None => Err(Error::Usage(format!(
                "There is no agent \"{id}\". Pick one that `tiller agents` lists, or add it in Settings or to {path}."
            ))),
        }
    }

    /// The settings' agents, then the usual ones that the settings do not mention.
    fn candidates(&self, settings: &Settings) -> Vec<Candidate> {
        let usual = self.usual();
        let configured = settings.agents.iter().map(|agent| Candidate::configured(agent.clone(), &usual));
        configured.chain(usual.iter().filter(|each| settings.agent(&each.settings.id).is_none()).cloned()).collect()
    }

    /// The agents that need no entry in the settings.
    fn usual(&self) -> Vec<Candidate> {
        let known = catalogue::KNOWN.iter().map(|profile| {
            let args = profile.args.iter().map(|arg| arg.to_string()).collect();
            Candidate::usual(profile, AgentSource::Known, profile.command.into(), args)
        });
        let demo = Candidate::usual(
            &catalogue::DEMO,
            AgentSource::Demo,
            self.executable.to_string_lossy().into(),
            vec![helper::DEMO_AGENT.into(), self.home.demo_sessions().to_string_lossy().into()],
        );
        known.chain([demo]).collect()
    }
}
