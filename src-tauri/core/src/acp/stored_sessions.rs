//! The sessions that an agent keeps itself: listing, replaying and deleting them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::{DeleteSessionRequest, ListSessionsRequest, LoadSessionRequest};
use serde::Serialize;
use ts_rs::TS;

use super::error::AgentError;
use super::link::Connection;
use super::request::Incoming;
use super::update::Update;
use crate::model::{Lenient, first_line};
use crate::{Error, Result};

/// Some agents replay after they have answered, so a replay is over when they have been silent this long.
const QUIET: Duration = Duration::from_millis(400);
const MAX_UPDATES: usize = 500_000;

#[derive(Debug, Clone, Serialize, TS)]
pub struct AgentSessions {
    pub sessions: Vec<AgentSession>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

/// A conversation that the agent has stored.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentSession {
    pub id: String,
    pub title: String,
    /// In ISO 8601.
    pub updated_at: Option<String>,
    /// The thread that already holds it.
    pub thread_id: Option<String>,
}

/// One agent's sessions in one folder.
pub(crate) struct StoredSessions {
    connection: Arc<Connection>,
    folder: String,
}

impl StoredSessions {
    pub fn of(connection: Arc<Connection>, project: &str) -> Self {
        Self { folder: connection.launch.remote_cwd().unwrap_or(project).to_owned(), connection }
    }

    /// As the agent knows it.
    pub fn folder(&self) -> &str {
        &self.folder
    }

    pub async fn list(&self, cursor: Option<String>) -> Result<AgentSessions> {
        self.require("sessionCapabilities/list", "list its conversations")?;
        let request = ListSessionsRequest::new().cwd(PathBuf::from(&self.folder)).cursor(cursor);
        let result = self.connection.request(request).await.map_err(|error| self.failure(&error))?;
        let sessions = result.items_at("sessions").iter().filter_map(|session| {
            Some(AgentSession {
                id: session.string_at("sessionId")?,
                title: first_line(session.str_at("title").unwrap_or_default(), 200),
                updated_at: session.string_at("updatedAt"),
                thread_id: None,
            })
        });
        Ok(AgentSessions { sessions: sessions.collect(), next: result.string_at("nextCursor") })
    }

    pub async fn replay(&self, session_id: &str) -> Result<Vec<Update>> {
        self.require("loadSession", "show an earlier conversation")?;
        let mut inbox = self.connection.inbox();
        inbox.bind(session_id);
        let mut answer = self.connection.request(LoadSessionRequest::new(session_id.to_owned(), &self.folder));
        let mut updates = Vec::new();
        let mut is_answered = false;
        while updates.len() < MAX_UPDATES {
            tokio::select! {
                result = &mut answer, if !is_answered => {
                    result.map_err(|error| self.failure(&error))?;
                    is_answered = true;
                }
                Some(message) = inbox.messages.recv() => {
                    if let Incoming::Updates(series) = message {
                        series.for_each(|update| updates.push(update.clone()));
                    }
                }
                () = tokio::time::sleep(QUIET), if is_answered => return Ok(updates),
            }
        }
        Err(Error::Failed(format!("The conversation has more than {MAX_UPDATES} parts, too many to import.")))
    }

    pub async fn delete(&self, session_id: String) -> Result<()> {
        self.require("sessionCapabilities/delete", "delete its copy of a conversation")?;
        let deleted = self.connection.request(DeleteSessionRequest::new(session_id)).await;
        deleted.map(drop).map_err(|error| self.failure(&error))
    }

    fn require(&self, capability: &str, what: &str) -> Result<()> {
        let refusal = || Error::Usage(format!("{} cannot {what}.", self.connection.launch.title));
        self.connection.offers(capability).then_some(()).ok_or_else(refusal)
    }

    fn failure(&self, error: &AgentError) -> Error {
        error.failure(&self.connection.launch.title)
    }
}
