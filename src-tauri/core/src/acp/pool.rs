//! One process for each agent and project, shared by that project's threads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::cookie::Jar;
use tokio_util::task::TaskTracker;

use super::error::{Cause, Ended};
use super::link::Transport;
use super::log::{AgentLog, History, LogLine};
use super::{AgentError, Connection, built_in, process, remote};
use crate::agents::{Launch, Reach};

/// How long after its start a process may still be setting up its agent's state.
const STARTING: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(crate) struct Pool {
    executable: PathBuf,
    /// The caller that has this part of the pool to itself.
    owner: Option<u64>,
    slots: Arc<Mutex<Vec<Slot>>>,
    /// By model, in lower case.
    histories: Arc<Mutex<HashMap<String, Arc<History>>>>,
    /// They outlast a link, since a load balancer finds the agent's sessions by them.
    cookies: Arc<Mutex<HashMap<Account, Arc<Jar>>>>,
    tasks: TaskTracker,
    /// Those of the part that has no owner.
    shared_tasks: TaskTracker,
}

/// A URL and a token.
type Account = (String, Option<String>);

/// Weak, because a process lives exactly as long as some thread uses it.
struct Slot {
    owner: Option<u64>,
    since: Instant,
    cwd: PathBuf,
    /// What was asked for, which is not what was started if the agent turned out to need a variable.
    asked: Launch,
    connection: Weak<Connection>,
}

impl Pool {
    pub fn new(executable: PathBuf) -> Self {
        let tasks = TaskTracker::new();
        Self {
            executable,
            owner: None,
            slots: Arc::default(),
            histories: Arc::default(),
            cookies: Arc::default(),
            shared_tasks: tasks.clone(),
            tasks,
        }
    }

    /// A part whose processes serve no other caller, and can be ended alone.
    pub fn owned_by(&self, caller: u64) -> Self {
        Self { owner: Some(caller), tasks: TaskTracker::new(), ..self.clone() }
    }

    /// An initialized agent.
    pub async fn connect(&self, launch: Launch, cwd: &Path) -> Result<Arc<Connection>, AgentError> {
        let mut connection = self.find_or_start(&launch, launch.clone(), cwd)?;
        if let Err(error) = connection.ready().await {
            // Two processes of one agent that start together can collide, as over the first migration of its database.
            let has_died = matches!(&error, AgentError::Gone(exit) if exit.cause == Cause::Ended);
            let rivals = Some(self.started_beside(&connection)).filter(|rivals| has_died && !rivals.is_empty());
            let rivals: Vec<_> = rivals.ok_or(error)?.iter().filter_map(Weak::upgrade).collect();
            let all_ready = futures::future::join_all(rivals.iter().map(|rival| rival.ready()));
            tokio::time::timeout(STARTING, all_ready).await.ok();
            connection = self.find_or_start(&launch, launch.clone(), cwd)?;
            connection.ready().await?;
        }
        // Behind a wrapper script, an agent is only recognised now that it has said its name.
        let recognised = Launch { profile: connection.profile(), ..launch.clone() };
        if recognised.asking_env() == connection.launch.asking_env() {
            return Ok(connection);
        }
        connection.end();
        let connection = self.find_or_start(&launch, recognised, cwd)?;
        connection.ready().await?;
        Ok(connection)
    }

    fn started_beside(&self, connection: &Arc<Connection>) -> Vec<Weak<Connection>> {
        let slots = self.slots.lock();
        let is_same_agent =
            |slot: &&Slot| slot.asked.program().is_some() && slot.asked.model == connection.launch.model;
        let others = slots.iter().filter(is_same_agent).filter(|slot| !slot.holds(connection));
        others.filter(|slot| slot.since.elapsed() < STARTING).map(|slot| slot.connection.clone()).collect()
    }

    fn find_or_start(&self, asked: &Launch, launch: Launch, cwd: &Path) -> Result<Arc<Connection>, AgentError> {
        // Its turns go on when their caller has left.
        if self.owner.is_some() && matches!(launch.reach, Reach::Cloud(_)) {
            let shared = Self { owner: None, tasks: self.shared_tasks.clone(), ..self.clone() };
            return shared.find_or_start(asked, launch, cwd);
        }
        let mut slots = self.slots.lock();
        slots.retain(|slot| slot.alive().is_some());
        if let Some(connection) = slots
            .iter()
            .filter(|slot| slot.owner == self.owner && slot.cwd == cwd && slot.asked == *asked)
            .find_map(Slot::alive)
        {
            return Ok(connection);
        }
        if !cwd.is_dir() {
            return Err(AgentError::Refused(format!(
                "The project folder {} is gone. Put it back to go on.",
                cwd.display()
            )));
        }
        let log = Arc::new(AgentLog::new(self.history(&launch.model), &launch));
        let transport = self.transport(&launch, cwd, &log).map_err(|why| {
            let sentence = format!("{} could not be started: {why}.", launch.title);
            log.event(&sentence);
            AgentError::Refused(sentence)
        })?;
        tracing::info!(model = launch.model, program = ?launch.program().map(|it| &it.path), "an agent started");
        let connection = Arc::new(Connection::start(launch, transport, log, &self.tasks));
        slots.push(Slot {
            owner: self.owner,
            since: Instant::now(),
            cwd: cwd.into(),
            asked: asked.clone(),
            connection: Arc::downgrade(&connection),
        });
        Ok(connection)
    }

    fn transport(&self, launch: &Launch, cwd: &Path, log: &Arc<AgentLog>) -> Result<Transport<Ended>, String> {
        let agent = &launch.title;
        let folder = cwd.display();
        match &launch.reach {
            Reach::Process(program) => {
                log.event(&format!("Starting {agent} in {folder}: {}", program.path.display()));
                process::spawn(&self.executable, launch, program, cwd, log)
                    .map(Transport::local)
                    .map_err(|error| error.to_string())
            }
            Reach::BuiltIn(built_in) => {
                log.event(&format!("Starting {agent} in {folder}."));
                Ok(built_in::start(built_in).local())
            }
            Reach::Cloud(cloud) => {
                log.event(&format!("Starting {agent} in {folder}."));
                let started = built_in::start_cloud(cloud).map(Transport::local);
                started.map_err(|error| error.to_string().trim_end_matches('.').into())
            }
            Reach::Remote(remote) => {
                log.event(&format!("Connecting to {agent}."));
                let account = (remote.url.clone(), remote.token.clone());
                remote::dial(remote, self.cookies.lock().entry(account).or_default().clone())
            }
        }
    }

    /// This agent's log, past the line `after`.
    pub async fn log(&self, model: &str, after: u64) -> crate::Result<Vec<LogLine>> {
        let history = self.history(model);
        Ok(tokio::task::spawn_blocking(move || history.after(after)).await?)
    }

    fn history(&self, model: &str) -> Arc<History> {
        self.histories.lock().entry(model.to_lowercase()).or_default().clone()
    }

    /// Ends this agent in every project.
    pub fn end_all_of(&self, model: &str) {
        let slots = self.slots.lock();
        let matching = slots.iter().filter(|slot| slot.asked.model.eq_ignore_ascii_case(model));
        matching.filter_map(Slot::alive).for_each(|connection| connection.end());
    }

    /// A quit waits for what is spawned on it.
    pub(super) fn tasks(&self) -> TaskTracker {
        self.tasks.clone()
    }

    /// The live processes of this agent in this project. There are two while threads still use one from older settings.
    pub fn running(&self, model: &str, cwd: &Path) -> Vec<Arc<Connection>> {
        let slots = self.slots.lock();
        let matching = slots.iter().filter(|slot| slot.cwd == cwd && slot.asked.model.eq_ignore_ascii_case(model));
        matching.filter_map(Slot::alive).collect()
    }

    /// Later connections get a new process. Threads that use this one keep it.
    pub fn retire(&self, connection: &Arc<Connection>) {
        self.slots.lock().retain(|slot| !slot.holds(connection));
    }

    /// Keeps `work` going through a quit.
    pub fn finish(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(work);
    }

    /// Waits until every process of this part has ended. Threads must have let go of them.
    pub async fn end_all(&self) {
        self.tasks.close();
        if tokio::time::timeout(Duration::from_secs(2), self.tasks.wait()).await.is_err() {
            let is_ours = |slot: &&Slot| slot.owner == self.owner;
            self.slots.lock().iter().filter(is_ours).filter_map(Slot::alive).for_each(|connection| connection.end());
            self.tasks.wait().await;
        }
    }
}

impl Slot {
    fn holds(&self, connection: &Arc<Connection>) -> bool {
        std::ptr::eq(self.connection.as_ptr(), Arc::as_ptr(connection))
    }

    fn alive(&self) -> Option<Arc<Connection>> {
        self.connection.upgrade().filter(|connection| connection.is_alive())
    }
}
