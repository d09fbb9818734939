//! Getting a session: resume, else load, else a new one. This runs outside the thread's task, and can be aborted.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::{LoadSessionRequest, NewSessionRequest, ResumeSessionRequest};
use agent_client_protocol::{JsonRpcMessage, UntypedMessage};
use serde_json::Value;

use super::Services;
use super::live::Handle;
use super::options::set_request;
use crate::acp::{AgentError, Connection, Inbox, Incoming};
use crate::config::WritePolicy;
use crate::model::{Binding, Lenient, Notice, NoticeLevel, OptionValue, SessionInfo};

/// How long an agent must be silent after `session/load` for its replay to count as over, once it has begun and before.
const QUIET_AFTER_REPLAY: Duration = Duration::from_millis(100);
const QUIET_BEFORE_REPLAY: Duration = Duration::from_secs(1);
const LONGEST_REPLAY: Duration = Duration::from_secs(20);

/// What the session knows of the thread.
#[derive(Debug)]
pub(super) enum Origin {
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

pub(super) struct Opening {
    pub connection: Arc<Connection>,
    pub inbox: Inbox,
    pub id: String,
    pub origin: Origin,
    pub info: SessionInfo,
    /// Updates that came meanwhile and are for the thread's task.
    pub backlog: Vec<Value>,
    pub warnings: Vec<Notice>,
    /// The user's choices as they were when they were set.
    pub choices: BTreeMap<String, OptionValue>,
    thread: Handle,
    project: PathBuf,
    /// The `mcpServers` of new, load and resume.
    servers: Vec<Value>,
    replaying: bool,
    replayed_a_reply: bool,
}

impl Opening {
    pub fn on(connection: Arc<Connection>, thread: Handle, project: PathBuf) -> Self {
        Self {
            inbox: connection.inbox(),
            id: String::new(),
            origin: Origin::New,
            info: SessionInfo::default(),
            backlog: Vec::new(),
            warnings: Vec::new(),
            choices: BTreeMap::new(),
            replaying: false,
            replayed_a_reply: false,
            connection,
            thread,
            project,
            servers: Vec::new(),
        }
    }

    /// The MCP servers that the agent is to connect to itself, and those published to it.
    pub async fn gather_servers(&mut self, services: &Services) {
        let crate::acp::SessionServers { entries, warnings } =
            crate::acp::session_servers(&self.connection, &self.inbox, &self.project, &services.agents, &services.pool)
                .await;
        self.servers = entries;
        self.warnings.extend(warnings.into_iter().map(|text| Notice::new(NoticeLevel::Warning, text)));
    }

    /// Untyped, since the SDK knows no published server and leaves out an empty list, which some agents insist on.
    fn with_servers(&self, request: impl JsonRpcMessage) -> Result<UntypedMessage, AgentError> {
        let mut request = request.to_untyped_message().map_err(|error| AgentError::Answered(error.into()))?;
        request.params["mcpServers"] = self.servers.clone().into();
        Ok(request)
    }

    /// The inner error says why the session seems to be lost. The outer one means that nothing can be told.
    pub async fn restore(&mut self, binding: &Binding) -> Result<Result<(), String>, AgentError> {
        (self.id, self.replaying) = (binding.session_id.clone(), true);
        self.inbox.bind(&self.id);
        let mut why = "This agent cannot restore sessions.".to_owned();
        for (capability, origin) in [("sessionCapabilities/resume", Origin::Resumed), ("loadSession", Origin::Loaded)] {
            if !self.connection.offers(capability) {
                continue;
            }
            let (id, cwd) = (self.id.clone(), binding.cwd.clone());
            let answer = match origin {
                Origin::Resumed => self.ask(self.with_servers(ResumeSessionRequest::new(id, cwd))?).await,
                _ => self.ask(self.with_servers(LoadSessionRequest::new(id, cwd))?).await,
            };
            match answer {
                Ok(result) => {
                    self.info.absorb_options(&result);
                    self.origin = origin;
                    self.outlast_replay(binding.answered).await;
                    return Ok(Ok(()));
                }
                Err(error) if error.may_be_lost_session() => why = error.notice("").detail.unwrap_or_default(),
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

    pub async fn create(&mut self, origin: Origin) -> Result<(), AgentError> {
        self.inbox.unbind();
        let cwd = self.connection.launch.remote_cwd().map_or_else(|| self.project.clone(), PathBuf::from);
        let result = self.ask(self.with_servers(NewSessionRequest::new(cwd))?).await?;
        self.id = result.string_at("sessionId").ok_or_else(|| {
            AgentError::Refused(format!("{} made a session but gave it no id.", self.connection.launch.title))
        })?;
        (self.origin, self.replaying, self.info) = (origin, false, SessionInfo::default());
        self.backlog.clear();
        self.info.absorb_options(&result);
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
        let Some(option) = self.info.options.iter().find(|option| option.id == id && option.value != value) else {
            return Ok(());
        };
        let text =
            format!("{} could not be set to {}. Check it under the composer.", option.name, serde_json::json!(value));
        let warning = Notice::new(NoticeLevel::Warning, text);
        if !option.accepts(&value) {
            self.warnings.push(warning.with_detail("The agent does not offer that value."));
            return Ok(());
        }
        match self.ask(set_request(&self.id, &id, &value)).await {
            Ok(result) => self.info.option_was_set(&id, &value, &result),
            Err(error @ AgentError::Answered(_)) => {
                self.warnings.push(warning.with_detail(error.notice("").detail.unwrap_or_default()));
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
        for _ in 0..self.inbox.messages.len() {
            if let Ok(message) = self.inbox.messages.try_recv() {
                self.take(message);
            }
        }
        answer
    }

    fn take_update(&mut self, update: &Value) {
        match update {
            _ if self.info.absorb_update(update) => {}
            _ if self.replaying && is_content(update) => {
                self.replayed_a_reply |= update.str_at("sessionUpdate") != Some("user_message_chunk");
            }
            _ => self.backlog.push(update.clone()),
        }
    }

    fn take(&mut self, message: Incoming) {
        match message {
            Incoming::Updates(series) => series.for_each(|update| self.take_update(update)),
            Incoming::Request(request) => self.thread.post(|task| task.on_request(*request)),
            Incoming::PageDone(id) => self.thread.post(move |task| task.on_page_done(&id)),
            Incoming::Dropped(_) if self.replaying => self.replayed_a_reply = true,
            Incoming::Dropped(why) => self.warnings.push(Notice::new(NoticeLevel::Warning, why)),
        }
    }
}

/// Whether an update is part of the conversation, as opposed to news about the session.
pub(super) fn is_content(update: &Value) -> bool {
    let kind = update.str_at("sessionUpdate").unwrap_or_default();
    ["_chunk", "tool_call", "plan", "compaction"].iter().any(|word| kind.contains(word))
}
