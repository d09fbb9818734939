//! What is missing or wrong on this machine, and how to put it right. It starts no agent.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use ts_rs::TS;

use crate::Result;
use crate::agents::{Launch, Program, Reach};
use crate::client::sandbox::bubblewrap;
use crate::config::keychain;
use crate::repo::git_in;
use crate::thread::Services;

/// Bringing a worktree's changes back needs it.
const OLDEST_GIT: [u32; 2] = [2, 38];

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Finding {
    pub subject: String,
    pub health: Health,
    /// Unless all is well, it ends with what to do.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Health {
    Ok,
    /// Tiller works without it, but for some features.
    Missing,
    /// Something that has been set up does not work.
    Wrong,
}

impl Finding {
    pub fn new(subject: &str, health: Health, text: impl ToString) -> Self {
        Self { subject: subject.into(), health, text: text.to_string() }
    }
}

pub(crate) struct Doctor {
    services: Arc<Services>,
}

impl Doctor {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub async fn doctor_report(&self) -> Result<Vec<Finding>> {
        let rest =
            [self.git().await?, self.forge().await, keychain().await?, self.sandbox().await?, self.store().await?];
        Ok(self.agents().await?.into_iter().chain(self.mcp().await?).chain(rest).collect())
    }

    async fn agents(&self) -> Result<Vec<Finding>> {
        let agents = &self.services.agents;
        let list = agents.agents_list().await?;
        let mut findings: Vec<_> = list.problems.iter().map(|it| Finding::new("settings", Health::Wrong, it)).collect();
        findings.extend(list.warnings.iter().map(|it| Finding::new("settings", Health::Missing, it)));
        let mut is_any_there = false;
        for agent in list.agents.iter().filter(|agent| agent.is_the_users()) {
            is_any_there = true;
            findings.push(match agents.launch(&agent.model).await {
                Ok(Launch { reach: Reach::Process(program), .. }) if let Some(name) = absent_interpreter(&program) => {
                    let text = format!("{} needs {name}, which was not found. Install it.", program.path.display());
                    Finding::new(&agent.model, Health::Wrong, text)
                }
                Ok(_) => Finding::new(&agent.model, Health::Ok, agent.program.as_deref().unwrap_or_default()),
                Err(error) => Finding::new(&agent.model, Health::Wrong, error),
            });
        }
        let none = "None is installed. `tiller agents` lists them, each with the command that installs it.";
        findings.extend((!is_any_there).then(|| Finding::new("agents", Health::Missing, none)));
        Ok(findings)
    }

    async fn mcp(&self) -> Result<Vec<Finding>> {
        let file = self.services.agents.mcp_settings().mcp_list(None).await?.user;
        let servers = file.servers.into_iter().filter(|server| server.enabled);
        let faults = servers.filter_map(|it| Some(format!("{}: {}", it.name, it.skipped.or(it.warning)?)));
        Ok(file.problem.into_iter().chain(faults).map(|text| Finding::new("mcp", Health::Wrong, text)).collect())
    }

    async fn git(&self) -> Result<Finding> {
        let git = match git_in(&self.services.agents, self.services.home.empty_folder()).await {
            Ok(git) => git,
            Err(error) => return Ok(Finding::new("git", Health::Missing, error)),
        };
        Ok(match spawn_blocking(move || git.run(&["--version"])).await? {
            Ok(version) if is_recent(&version) => Finding::new("git", Health::Ok, version),
            Ok(version) => {
                let [major, minor] = OLDEST_GIT;
                let text = format!("{version} is too old for worktrees. Install git {major}.{minor} or later.");
                Finding::new("git", Health::Wrong, text)
            }
            Err(error) => Finding::new("git", Health::Wrong, format!("{error} Install git again.")),
        })
    }

    async fn forge(&self) -> Finding {
        let without =
            "Without it, a pull request is opened in the browser. Install GitHub's `gh`, and run `gh auth login`.";
        match which::which_in("gh", self.services.agents.environment().await.get(OsStr::new("PATH")), "/") {
            Ok(program) => Finding::new("gh", Health::Ok, program.display()),
            Err(_) => Finding::new("gh", Health::Missing, without),
        }
    }

    async fn sandbox(&self) -> Result<Finding> {
        let environment = self.services.agents.environment().await.clone();
        Ok(match spawn_blocking(move || bubblewrap(&environment)).await? {
            Ok(program) => Finding::new("sandbox", Health::Ok, program.display()),
            Err(error) => Finding::new("sandbox", Health::Missing, error),
        })
    }

    async fn store(&self) -> Result<Finding> {
        Ok(match self.services.store.warning().await? {
            Some(warning) => Finding::new("store", Health::Wrong, warning),
            None => Finding::new("store", Health::Ok, self.services.home.database().display()),
        })
    }
}

async fn keychain() -> Result<Finding> {
    Ok(match keychain::problem().await? {
        Some(problem) => Finding::new("keychain", Health::Missing, problem),
        None => Finding::new("keychain", Health::Ok, "It is running."),
    })
}

/// Of a script that begins as `#!/usr/bin/env node` does.
fn absent_interpreter(program: &Program) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(&program.path).ok()?.take(200)).read_line(&mut line).ok()?;
    let name = line.strip_prefix("#!/usr/bin/env ")?.split_whitespace().find(|word| !word.starts_with('-'))?;
    let path = program.env.get("PATH").map(OsStr::new).or(program.inherited.get(OsStr::new("PATH")).map(AsRef::as_ref));
    which::which_in(name, path, "/").is_err().then(|| name.into())
}

/// From a line such as `git version 2.39.5 (Apple Git-154)`.
fn is_recent(version: &str) -> bool {
    let numbers = version.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
    numbers.take(2).ge(OLDEST_GIT)
}
