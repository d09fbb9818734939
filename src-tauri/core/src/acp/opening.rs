//! Getting a session: resume, else load, else a new one. Dropping it gives the attempt up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::{LoadSessionRequest, NewSessionRequest, ResumeSessionRequest};
use agent_client_protocol::{JsonRpcMessage, UntypedMessage};
use serde_json::Value;

use super::error::AgentError;
use super::link::Connection;
use super::mcp_servers::{SessionServers, session_servers};
use super::options::{SessionChange, set_request};
use super::pool::Pool;
use super::request::Incoming;
use super::router::Inbox;
use super::session::Session;
use super::update::Update;
use crate::agents::Agents;
use crate::config::WritePolicy;
use crate::model::{Binding, Lenient, Notice, NoticeLevel, OptionValue, SessionInfo, SessionOption};

/// Takes the agent's questions to the thread while it has no session. The limit on open requests bounds it.
pub(crate) type Asides = tokio::sync::mpsc::UnboundedSender<Incoming>;

/// How long an agent must be silent after `session/load` for its replay to count as over, once it has begun and before.
const QUIET_AFTER_REPLAY: Duration = Duration::from_millis(100);
const QUIET_BEFORE_REPLAY: Duration = Duration::from_secs(1);
const TIME_TO_LIST_COMMANDS: Duration = Duration::from_secs(1);
const LONGEST_REPLAY: Duration = Duration::from_secs(20);

/// What the session knows of the thread.
#[derive(Debug)]
pub(crate) enum Origin {
    New,
    Resumed,
    Loaded,
    /// The load succeeded but replayed no reply, so it may have restored nothing.
    LoadedEmpty,
    /// A gateway resumed it after a long pause, which it does even for a session that it has forgotten.
    MayHaveExpired,
    /// A new session, because the bound one could not be restored. The text says why.
    Replacement(String),
}

pub(crate) struct Opening {
    connection: Arc<Connection>,
    inbox: Inbox,
    id: String,
    origin: Origin,
    info: SessionInfo,
    backlog: Vec<Update>,
    warnings: Vec<Notice>,
    /// The user's choices as they were when they were set.
    choices: BTreeMap<String, OptionValue>,
    /// The options among which they were made.
    earlier_options: Vec<SessionOption>,
    asides: Asides,
    project: PathBuf,
    /// The `mcpServers` of new, load and resume.
    servers: Vec<Value>,
    added_folders: Vec<String>,
    replaying: bool,
    replayed_a_reply: bool,
}

pub(crate) struct Opened {
    pub session: Session,
    pub origin: Origin,
    pub info: SessionInfo,
    /// The updates that came meanwhile and are for the thread.
    pub backlog: Vec<Update>,
    pub warnings: Vec<Notice>,
}

impl Opening {
    /// Gathers the MCP servers that the agent is to connect to itself, and those published to it.
    pub async fn on(
        connection: Arc<Connection>,
        project: PathBuf,
        asides: Asides,
        agents: &Agents,
        pool: &Pool,
    ) -> Self {
        let bare = Self::bare(connection, project, asides);
        let SessionServers { entries: servers, warnings } =
            session_servers(&bare.connection, &bare.inbox, &bare.project, agents, pool).await;
        let warnings = warnings.into_iter().map(|text| Notice::new(NoticeLevel::Warning, text)).collect();
        Self { servers, warnings, ..bare }
    }

    /// With no MCP servers.
    pub fn bare(connection: Arc<Connection>, project: PathBuf, asides: Asides) -> Self {
        Self {
            id: String::new(),
            origin: Origin::New,
            info: SessionInfo::default(),
            backlog: Vec::new(),
            warnings: Vec::new(),
            servers: Vec::new(),
            added_folders: Vec::new(),
            inbox: connection.inbox(),
            choices: BTreeMap::new(),
            earlier_options: Vec::new(),
            replaying: false,
            replayed_a_reply: false,
            connection,
            asides,
            project,
        }
    }

    /// Call it before a session is made or restored. An agent that takes no list of them is told in the prompt alone.
    pub fn add_folders(&mut self, folders: &[String]) {
        let launch = &self.connection.launch;
        if launch.remote_cwd().is_some() && !folders.is_empty() {
            let text = format!("{} works on another machine, so it is not given the added folders.", launch.title);
            self.warnings.push(Notice::new(NoticeLevel::Warning, text));
        } else if self.connection.offers("sessionCapabilities/additionalDirectories") {
            self.added_folders = folders.to_vec();
        }
    }

    pub fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// A gateway resumes a session that it has forgotten, as an empty one.
    pub fn may_be_forgotten(&self) -> bool {
        matches!(self.origin, Origin::Resumed) && self.connection.may_forget(&self.id)
    }

    pub fn doubt_memory(&mut self) {
        self.origin = Origin::MayHaveExpired;
    }

    pub fn recall_options(&mut self, options: Vec<SessionOption>) {
        self.earlier_options = options;
    }

    pub fn has_set(&self, choices: &BTreeMap<String, OptionValue>) -> bool {
        self.choices == *choices
    }

    pub fn finish(self) -> Opened {
        let Self { connection, id, inbox, origin, info, backlog, warnings, .. } = self;
        Opened { session: Session::new(connection, id, inbox), origin, info, backlog, warnings }
    }

    /// Untyped, since the SDK knows no published server and leaves out an empty list, which some agents insist on.
    fn with_servers(&self, request: impl JsonRpcMessage) -> Result<UntypedMessage, AgentError> {
        let mut request = request.to_untyped_message().map_err(|error| AgentError::Answered(error.into()))?;
        request.params["mcpServers"] = self.servers.clone().into();
        if !self.added_folders.is_empty() {
            request.params["additionalDirectories"] = self.added_folders.clone().into();
        }
        Ok(request)
    }

    /// The inner error says why the session seems to be lost. The outer one means that nothing can be told.
    pub async fn restore(&mut self, binding: &Binding) -> Result<Result<(), String>, AgentError> {
        self.id.clone_from(&binding.session_id);
        self.replaying = true;
        self.inbox.bind(&self.id);
        let mut why = "This agent cannot restore sessions.".to_owned();
        for (capability, origin) in [("sessionCapabilities/resume", Origin::Resumed), ("loadSession", Origin::Loaded)] {
            if !self.connection.offers(capability) {
                continue;
            }
            let id = self.id.clone();
            let answer = match origin {
                Origin::Resumed => self.ask(self.with_servers(ResumeSessionRequest::new(id, &binding.cwd))?).await,
                _ => self.ask(self.with_servers(LoadSessionRequest::new(id, &binding.cwd))?).await,
            };
            match answer {
                Ok(result) => {
                    SessionChange::of_result(&result).apply(&mut self.info);
                    self.origin = origin;
                    self.outlast_replay(binding.answered).await;
                    return Ok(Ok(()));
                }
                Err(error) if error.may_be_lost_session() => why = error.agents_words(),
                Err(error) => return Err(error),
            }
        }
        Ok(Err(why))
    }

    async fn outlast_replay(&mut self, expects_reply: bool) {
        if !matches!(self.origin, Origin::Loaded) {
            return;
        }
        let start = tokio::time::Instant::now();
        while start.elapsed() < LONGEST_REPLAY {
            let quiet = if self.replayed_a_reply || !expects_reply { QUIET_AFTER_REPLAY } else { QUIET_BEFORE_REPLAY };
            let Ok(Some(message)) = tokio::time::timeout(quiet, self.inbox.messages.recv()).await else { break };
            self.take(message);
        }
        if expects_reply && !self.replayed_a_reply {
            self.origin = Origin::LoadedEmpty;
        }
    }

    /// Agents list their `/` commands a moment after they have made a session.
    pub async fn await_commands(&mut self) {
        let deadline = tokio::time::Instant::now() + TIME_TO_LIST_COMMANDS;
        while self.info.commands.is_empty()
            && let Ok(Some(message)) = tokio::time::timeout_at(deadline, self.inbox.messages.recv()).await
        {
            self.take(message);
        }
    }

    pub async fn create(&mut self, origin: Origin) -> Result<(), AgentError> {
        self.begin(NewSessionRequest::new(self.cwd()), origin).await
    }

    /// A copy of another session, with all that it remembers.
    pub async fn fork(&mut self, session_id: &str) -> Result<(), AgentError> {
        let params = serde_json::json!({ "sessionId": session_id, "cwd": self.cwd().to_string_lossy() });
        self.begin(UntypedMessage { method: "session/fork".into(), params }, Origin::Resumed).await
    }

    /// Where the session works, on the agent's machine.
    pub fn cwd(&self) -> PathBuf {
        self.connection.launch.remote_cwd().map_or_else(|| self.project.clone(), PathBuf::from)
    }

    async fn begin(&mut self, request: impl JsonRpcMessage, origin: Origin) -> Result<(), AgentError> {
        self.inbox.unbind();
        let result = self.ask(self.with_servers(request)?).await?;
        self.id = result.string_at("sessionId").ok_or_else(|| {
            AgentError::Refused(format!("{} made a session but gave it no id.", self.connection.launch.title))
        })?;
        self.origin = origin;
        self.replaying = false;
        self.info = SessionInfo::default();
        self.backlog.clear();
        SessionChange::of_result(&result).apply(&mut self.info);
        for message in self.inbox.bind(&self.id) {
            self.take(message);
        }
        Ok(())
    }

    /// Sets what the user chose before, and otherwise a mode in which the agent asks.
    pub async fn configure(&mut self, choices: BTreeMap<String, OptionValue>) -> Result<(), AgentError> {
        // A model decides which other options there are, so it goes first.
        let is_model =
            |id: &str| self.info.options.iter().any(|o| o.id == id && o.category.as_deref() == Some("model"));
        let mut wanted: Vec<_> = choices.clone().into_iter().collect();
        wanted.sort_by_key(|(id, _)| !is_model(id));
        for (id, value) in wanted {
            self.set(id, value).await?;
        }
        if let Some((id, mode)) = self.asking_mode(&choices) {
            self.set(id, mode).await?;
        }
        self.choices = choices;
        Ok(())
    }

    fn asking_mode(&self, choices: &BTreeMap<String, OptionValue>) -> Option<(String, OptionValue)> {
        let profile =
            self.connection.profile().filter(|_| self.connection.launch.write_policy == WritePolicy::Approve)?;
        let (option, mode) = self.info.options.iter().find_map(|option| Some((option, option.mode()?)))?;
        if choices.get(&option.id) == Some(&option.value) || profile.asking_modes.contains(&mode) {
            return None;
        }
        Some((option.id.clone(), OptionValue::Choice(profile.asking_modes.first()?.to_string())))
    }

    async fn set(&mut self, id: String, value: OptionValue) -> Result<(), AgentError> {
        let Some(option) = self.info.options.iter().find(|option| option.id == id) else { return Ok(()) };
        let value = option.now_spelt(&value, &self.earlier_options);
        if option.value == value {
            return Ok(());
        }
        let text =
            format!("{} could not be set to {}. Check it under the composer.", option.name, serde_json::json!(value));
        let warning = Notice::new(NoticeLevel::Warning, text);
        if !option.accepts(&value) {
            self.warnings.push(warning.with_detail("The agent does not offer that value."));
            return Ok(());
        }
        match self.ask(set_request(&self.id, &id, &value)).await {
            Ok(result) => SessionChange::of_setting(id, value, &result).apply(&mut self.info),
            Err(error @ AgentError::Answered(_)) => {
                self.warnings.push(warning.with_detail(error.agents_words()));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Keeps reading while it waits, or a long replay would fill the inbox and the answer would never come.
    async fn ask(&mut self, request: impl JsonRpcMessage) -> Result<Value, AgentError> {
        let mut answer = self.connection.request(request);
        let answer = loop {
            tokio::select! {
                answer = &mut answer => break answer,
                Some(message) = self.inbox.messages.recv() => self.take(message),
            }
        };
        for message in self.inbox.take_waiting() {
            self.take(message);
        }
        answer
    }

    fn take_update(&mut self, update: &Update) {
        match update {
            Update::Session(change) => change.apply(&mut self.info),
            _ if self.replaying && update.is_content() => self.replayed_a_reply |= !update.is_from_user(),
            _ => self.backlog.push(update.clone()),
        }
    }

    fn take(&mut self, message: Incoming) {
        match message {
            Incoming::Updates(series) => series.for_each(|update| self.take_update(update)),
            // If the thread is gone, dropping the request answers it.
            Incoming::Request(_) | Incoming::PageDone(_) => drop(self.asides.send(message)),
            Incoming::Steered(_) => {}
            Incoming::Dropped(_) if self.replaying => self.replayed_a_reply = true,
            Incoming::Dropped(why) => self.warnings.push(Notice::new(NoticeLevel::Warning, why)),
        }
    }
}
