//! Which agents exist, and how to start each.

mod catalogue;
mod environment;
mod listing;
#[cfg(unix)]
mod login_shell;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use catalogue::{Profile, Writer};
pub(crate) use environment::Environment;
pub use environment::{inherited_environment, set_for_webview};
pub use listing::{AgentList, AgentListing, AgentSource};
use tokio::sync::OnceCell;

use crate::config::{AgentSettings, Settings, WritePolicy};
use crate::{Error, Home, Result, helper};

pub(crate) struct Agents {
    home: Home,
    executable: PathBuf,
    environment: OnceCell<Environment>,
}

/// Everything that decides which process serves a thread. Equal launches in one folder share a process.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Launch {
    pub model: String,
    pub title: String,
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The user's environment.
    pub inherited: Environment,
    /// From the agent's settings. These win.
    pub env: BTreeMap<String, String>,
    pub write_policy: WritePolicy,
    pub auth_method_id: Option<String>,
    pub profile: Option<&'static Profile>,
}

/// An agent that the user could pick.
struct Candidate {
    settings: AgentSettings,
    source: AgentSource,
    profile: Option<&'static Profile>,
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
        let settings = Settings::load(&self.home.settings());
        let enabled = self.candidates(&settings).into_iter().filter(|candidate| candidate.settings.enabled);
        let agents = enabled.map(|candidate| {
            let program = candidate.find_program(environment);
            AgentListing {
                model: candidate.model(),
                title: candidate.title(),
                source: candidate.source,
                available: program.is_some(),
                program: program
                    .filter(|_| candidate.source != AgentSource::Demo)
                    .map(|program| program.to_string_lossy().into()),
                install: candidate.install().map(str::to_owned),
                id: candidate.settings.id,
            }
        });
        AgentList {
            agents: agents.collect(),
            problems: settings.problems.into_iter().map(|problem| problem.message).collect(),
            settings_path: self.home.settings().to_string_lossy().into(),
        }
    }

    /// The agent's entry in the settings and the catalogue, without looking for its program.
    pub fn recognise(&self, model: &str) -> Option<(WritePolicy, Option<&'static Profile>)> {
        self.candidate(model).ok().map(|candidate| (candidate.settings.write_policy, candidate.profile))
    }

    /// `model` as the dropdown spells it. Its program need not be installed.
    pub fn canonical(&self, model: &str) -> Result<String> {
        self.candidate(model).map(|candidate| candidate.model())
    }

    pub async fn launch(&self, model: &str) -> Result<Launch> {
        let candidate = self.candidate(model)?;
        let inherited = self.environment().await.clone();
        let program = candidate.find_program(&inherited).ok_or_else(|| self.not_found(&candidate, &inherited))?;
        let (model, title) = (candidate.model(), candidate.title());
        let AgentSettings { args, env, write_policy, auth_method_id, .. } = candidate.settings;
        Ok(Launch {
            model,
            title,
            program,
            args,
            inherited,
            env,
            write_policy,
            auth_method_id,
            profile: candidate.profile,
        })
    }

    fn candidate(&self, model: &str) -> Result<Candidate> {
        let id = match model.split_once(':') {
            Some((prefix, id)) if prefix.eq_ignore_ascii_case("acp") => id,
            _ => return Err(Error::Usage(format!("\"{model}\" is not a model. Write it as acp:<agent id>."))),
        };
        let path = self.home.settings();
        let settings = Settings::load(&path);
        if let Some(problem) = settings.problem_with(id).filter(|_| id != catalogue::DEMO.id) {
            return Err(Error::Usage(problem.message.clone()));
        }
        let path = path.display();
        match self.candidates(&settings).into_iter().find(|each| each.settings.id.eq_ignore_ascii_case(id)) {
            Some(candidate) if candidate.settings.enabled => Ok(candidate),
            Some(_) => Err(Error::Usage(format!("The agent \"{id}\" is disabled. Enable it in {path}."))),
            None => Err(Error::Usage(format!(
                "There is no agent \"{id}\". Pick one that `tiller agents` lists, or add it to {path}."
            ))),
        }
    }

    /// The settings' agents, then the known ones and the demo, unless the settings replace them.
    fn candidates(&self, settings: &Settings) -> Vec<Candidate> {
        let configured = settings.agents.iter().map(|agent| Candidate {
            settings: agent.clone(),
            source: AgentSource::Settings,
            profile: Profile::by_settings(&agent.id, &agent.command),
        });
        let known = catalogue::KNOWN.iter().map(|profile| {
            let args = profile.args.iter().map(|arg| arg.to_string()).collect();
            Candidate::built_in(profile, AgentSource::Known, profile.command.into(), args)
        });
        let demo = Candidate::built_in(
            &catalogue::DEMO,
            AgentSource::Demo,
            self.executable.to_string_lossy().into(),
            vec![helper::DEMO_AGENT.into(), self.home.demo_sessions().to_string_lossy().into()],
        );
        configured.chain(known.chain([demo]).filter(|each| settings.agent(&each.settings.id).is_none())).collect()
    }

    fn not_found(&self, candidate: &Candidate, environment: &Environment) -> Error {
        let (command, settings) = (&candidate.settings.command, self.home.settings());
        let advice = match candidate.install() {
            Some(install) => format!("Install it with `{install}`, or give its full path in {}.", settings.display()),
            None if command.contains(' ') => {
                format!("In {}, \"command\" is the program alone; its arguments go in \"args\".", settings.display())
            }
            None => format!("Install it, or give its full path in {}.", settings.display()),
        };
        let mut message =
            format!("{} cannot start: the command \"{command}\" was not found. {advice}", candidate.title());
        if !command.contains(std::path::is_separator) {
            message += &format!(" Looked in: {}", candidate.search_path(environment).to_string_lossy());
        }
        Error::Usage(message)
    }
}

impl Candidate {
    fn built_in(profile: &'static Profile, source: AgentSource, command: String, args: Vec<String>) -> Self {
        let settings = AgentSettings {
            id: profile.id.into(),
            title: None,
            command,
            args,
            env: BTreeMap::new(),
            enabled: true,
            auth_method_id: None,
            write_policy: WritePolicy::default(),
        };
        Self { settings, source, profile: Some(profile) }
    }

    fn model(&self) -> String {
        format!("acp:{}", self.settings.id)
    }

    fn title(&self) -> String {
        let id = &self.settings.id;
        let known = self.profile.filter(|profile| id.eq_ignore_ascii_case(profile.id)).map(|profile| profile.title);
        self.settings.title.as_deref().or(known).unwrap_or(id).to_owned()
    }

    fn install(&self) -> Option<&'static str> {
        self.profile.filter(|profile| profile.command == self.settings.command).map(|profile| profile.install)
    }

    fn search_path(&self, environment: &Environment) -> std::ffi::OsString {
        let own = self.settings.env.get("PATH").map(Into::into);
        own.or_else(|| environment.get(std::ffi::OsStr::new("PATH")).cloned()).unwrap_or_default()
    }

    /// A relative path counts from the user's home, never from the project: opening a project runs nothing from it.
    fn find_program(&self, environment: &Environment) -> Option<PathBuf> {
        let home = dirs::home_dir().unwrap_or_default();
        let command = &self.settings.command;
        let command = command.strip_prefix("~/").map_or_else(|| command.into(), |rest| home.join(rest));
        which::which_in(command, Some(self.search_path(environment)), home).ok()
    }
}

impl Launch {
    /// The variables that Tiller adds to make the agent ask.
    pub fn asking_env(&self) -> &'static [(&'static str, &'static str)] {
        self.profile.filter(|_| self.write_policy == WritePolicy::Approve).map_or(&[], |profile| profile.asking_env)
    }

    pub fn environment(&self) -> Environment {
        let mut environment = self.inherited.clone();
        environment.extend(self.asking_env().iter().map(|(name, value)| (name.into(), value.into())));
        environment.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        environment
    }
}
