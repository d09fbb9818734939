//! When a thread gets a session, and what it makes of the result. `opening` has the requests.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Session, State};
use crate::acp::{AgentError, Cause, Connection, session_may_have_expired};
use crate::model::{Binding, Notice, NoticeLevel, OptionValue};
use crate::store::ThreadKey;
use crate::thread::Services;
use crate::thread::live::Handle;
use crate::thread::opening::{Opening, Origin};
use crate::thread::replay::LateReplay;
use crate::thread::task::Task;
use crate::thread::turn::Phase;
use crate::{Error, Result};

/// How far back a late replay is recognised.
const REPLAY_ENTRIES: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Continue,
    /// The user wants the lost session back, and no substitute.
    Recover,
}

/// What it takes of the thread to get a session outside its task.
struct Attempt {
    services: Arc<Services>,
    thread: Handle,
    purpose: Purpose,
    model: String,
    project: PathBuf,
    binding: Option<Binding>,
    fatal_session: Option<String>,
    choices: BTreeMap<String, OptionValue>,
    key: ThreadKey,
    total: u32,
}

struct Failure {
    error: AgentError,
    agent: String,
    while_restoring: Option<String>,
    connection: Option<Arc<Connection>>,
}

type Opened = Result<(Opening, Option<LateReplay>), Failure>;

impl Failure {
    fn new(error: impl Into<AgentError>, agent: &str) -> Self {
        Self { error: error.into(), agent: agent.into(), while_restoring: None, connection: None }
    }
}

impl Attempt {
    async fn run(self) -> Opened {
        let Services { agents, pool, .. } = &*self.services;
        let launch = agents.launch(&self.model).await.map_err(|error| Failure::new(error, &self.model))?;
        let agent = launch.title.clone();
        let connection = pool.connect(launch, &self.project).await.map_err(|error| Failure::new(error, &agent))?;
        let fail = |error: AgentError| Failure { connection: Some(connection.clone()), ..Failure::new(error, &agent) };

        let mut opening = Opening::on(connection.clone(), self.thread.clone(), self.project.clone());
        opening.gather_servers(&self.services).await;
        if let Some(binding) = &self.binding {
            let restored = if self.fatal_session.as_ref() == Some(&binding.session_id) {
                Err("The agent died while restoring it.".into())
            } else if let Some(cwd) = connection.launch.remote_cwd().filter(|cwd| *cwd != binding.cwd) {
                Err(format!("It works in {}, and the agent's folder is now {cwd}.", binding.cwd))
            } else {
                let fail = |error| Failure { while_restoring: Some(binding.session_id.clone()), ..fail(error) };
                opening.restore(binding).await.map_err(fail)?
            };
            match (restored, self.purpose) {
                (Ok(()), _) => {}
                (Err(why), Purpose::Continue) => opening.create(Origin::Replacement(why)).await.map_err(fail)?,
                (Err(why), Purpose::Recover) => {
                    let refusal = format!("The earlier session still cannot be restored. {why}");
                    return Err(fail(AgentError::Refused(refusal)));
                }
            }
        } else {
            opening.create(Origin::New).await.map_err(fail)?;
        }
        opening.configure(self.choices.clone()).await.map_err(fail)?;
        let late_replay = self.check_restore(&mut opening).await.map_err(|error| fail(error.into()))?;
        Ok((opening, late_replay))
    }

    /// A restore that succeeded may still have restored nothing, or not be over.
    async fn check_restore(&self, opening: &mut Opening) -> Result<Option<LateReplay>> {
        let (key, range) = (self.key, self.total.saturating_sub(REPLAY_ENTRIES)..self.total);
        let recent = self.services.store.read(move |db| db.entries().range(key, range));
        match opening.origin {
            Origin::LoadedEmpty => Ok(Some(LateReplay::of(recent.await?))),
            Origin::Resumed if opening.connection.may_forget(&opening.id) => {
                if session_may_have_expired(&recent.await?, crate::now()) {
                    opening.origin = Origin::MayHaveExpired;
                }
                Ok(None)
            }
            _ => Ok(None),
        }
    }
}

impl Task {
    pub fn open_session(&mut self) {
        if self.link.is_closed() {
            self.start_opening(Purpose::Continue);
        }
    }

    /// Starts the agent while the user types, so that it is ready when they send.
    pub fn warm_up(&mut self) {
        if matches!(self.phase, Phase::Idle(_)) && self.journal.record.model.is_some() && !self.link.failed_unasked {
            self.open_session();
        }
    }

    pub fn recover_session(&mut self) -> Result<()> {
        if !matches!(self.phase, Phase::Idle(_)) || self.journal.record.memory.lost_binding.is_none() {
            return Err(Error::Usage("There is no session to restore now.".into()));
        }
        self.release_session();
        self.start_opening(Purpose::Recover);
        Ok(())
    }

    fn start_opening(&mut self, purpose: Purpose) {
        let record = &self.journal.record;
        let model = record.model.clone().unwrap_or_default();
        let (binding, fatal_session) = match purpose {
            Purpose::Continue => (&record.memory.binding, self.link.fatal_session.clone()),
            Purpose::Recover => (&record.memory.lost_binding, None),
        };
        self.link.fingerprint = self.services.agents.fingerprint(&model, &self.project);
        let attempt = Attempt {
            services: self.services.clone(),
            thread: self.handle.clone(),
            project: self.project.clone(),
            binding: binding.clone().filter(|binding| binding.model == model),
            choices: record.memory.choices.clone(),
            key: self.journal.stored.key,
            total: self.journal.stored.total,
            purpose,
            model,
            fatal_session,
        };
        self.await_opening(attempt.run(), purpose);
    }

    fn await_opening(&mut self, opening: impl Future<Output = Opened> + Send + 'static, purpose: Purpose) {
        self.link.outage.stop_waiting();
        self.link.attempt += 1;
        let attempt = self.link.attempt;
        self.link.state = State::Opening(self.wait(opening, move |task, opened| {
            if task.link.attempt == attempt {
                task.link.state = State::Closed;
                match opened {
                    Ok((opening, late_replay)) => task.on_opened(opening, late_replay, purpose),
                    Err(failure) => task.on_opening_failed(failure, purpose),
                }
            }
        }));
    }

    fn on_opened(&mut self, mut opening: Opening, late_replay: Option<LateReplay>, purpose: Purpose) {
        let choices = self.journal.record.memory.choices.clone();
        if opening.choices != choices {
            // The user set an option while the agent was starting.
            let agent = opening.connection.launch.title.clone();
            let again = async move {
                opening.configure(choices).await.map_err(|error| Failure::new(error, &agent))?;
                Ok((opening, late_replay))
            };
            return self.await_opening(again, purpose);
        }
        let Opening { connection, inbox, id, origin, mut info, backlog, warnings, .. } = opening;
        self.agent = (connection.launch.write_policy, connection.profile());
        let earlier = std::mem::take(&mut self.journal.session);
        if matches!(origin, Origin::Resumed | Origin::Loaded) {
            info.usage = info.usage.or(earlier.usage);
        }
        if info.commands.is_empty() {
            info.commands = earlier.commands;
        }
        self.journal.session = info;
        self.note_agent(&connection);
        self.hand_over_signed_in_process();
        if purpose == Purpose::Recover {
            let memory = &mut self.journal.record.memory;
            memory.binding = memory.lost_binding.take();
            self.notice(Notice::new(
                NoticeLevel::Info,
                "The earlier session is back. It will be told what it has missed.",
            ));
        }
        self.link.failed_unasked = false;
        self.link.outage.end();
        self.link.state =
            State::Open(Box::new(Session { connection, id, inbox, origin: Some(origin), late_replay, warnings }));
        for update in backlog {
            self.on_update(&update);
        }
    }

    fn on_opening_failed(&mut self, Failure { error, agent, while_restoring, connection }: Failure, purpose: Purpose) {
        self.withdraw_all();
        if matches!(&error, AgentError::Gone(exit) if exit.cause == Cause::Ended) && while_restoring.is_some() {
            self.link.fatal_session = while_restoring;
        }
        self.link.failed_unasked = true;
        match &error {
            AgentError::Gone(exit) => self.on_link_down(exit, &agent),
            _ => self.link.outage.give_up(&error.notice(&agent).text),
        }
        match (purpose, &self.phase) {
            (Purpose::Recover, _) => self.notice(self.explain(&error, &agent)),
            (Purpose::Continue, Phase::Starting(_)) => self.on_turn_error(&error, &agent, connection),
            // Nobody has asked yet. Sending will meet the same failure, and show it.
            (Purpose::Continue, _) => tracing::info!(agent, "an agent did not start ahead of its prompt"),
        }
    }
}
