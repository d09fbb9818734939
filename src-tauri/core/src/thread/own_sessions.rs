//! The sessions that an agent keeps itself: listing, importing and deleting them.

use std::time::Duration;

use agent_client_protocol::v1::schema::{DeleteSessionRequest, ListSessionsRequest, LoadSessionRequest};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::Threads;
use super::task::Task;
use super::turn::Phase;
use crate::acp::{AgentError, Connection, Incoming};
use crate::model::{Binding, Body, Lenient, Notice, NoticeLevel, first_line};
use crate::transcript::chunk_text;
use crate::{Error, Result};

/// Some agents replay after they have answered, so an import is over when they have been silent this long.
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

impl Threads {
    pub(crate) async fn agent_sessions(&self, thread_id: String, cursor: Option<String>) -> Result<AgentSessions> {
        let (connection, cwd) = (self.agent_of(&thread_id).await?, self.row(&thread_id).await?.cwd);
        require(&connection, "sessionCapabilities/list", "list its conversations")?;
        let request =
            ListSessionsRequest::new().cwd(std::path::PathBuf::from(agent_cwd(&connection, &cwd))).cursor(cursor);
        let result = connection.request(request).await.map_err(|error| error.failure(&connection.launch.title))?;
        let model = connection.launch.model.clone();
        let threads = self.services.store.read(move |db| db.threads().by_session(&model, &cwd)).await?;
        let sessions = result.items_at("sessions").iter().filter_map(|session| {
            let id = session.string_at("sessionId")?;
            let title = first_line(session.str_at("title").unwrap_or_default(), 200);
            Some(AgentSession {
                thread_id: threads.get(&id).cloned(),
                updated_at: session.string_at("updatedAt"),
                id,
                title,
            })
        });
        Ok(AgentSessions { sessions: sessions.collect(), next: result.string_at("nextCursor") })
    }

    pub(crate) async fn thread_import(
        &self,
        thread_id: String,
        session_id: String,
        title: Option<String>,
    ) -> Result<()> {
        let connection = self.agent_of(&thread_id).await?;
        require(&connection, "loadSession", "show an earlier conversation")?;
        let cwd = agent_cwd(&connection, &self.row(&thread_id).await?.cwd);
        let updates =
            replay(&connection, &session_id, &cwd).await.map_err(|error| error.failure(&connection.launch.title))?;
        let binding =
            Binding { model: connection.launch.model.clone(), session_id, cwd, unaware_from: None, answered: true };
        self.thread(&thread_id).await?.change(move |task| task.import(&updates, binding, title, &connection)).await
    }

    pub(super) async fn delete_at_agent(&self, thread_id: &str) -> Result<()> {
        let record = self.row(thread_id).await?.record;
        let Some(binding) = record.memory.binding.filter(|binding| Some(&binding.model) == record.model.as_ref())
        else {
            return Ok(());
        };
        let connection = self.agent_of(thread_id).await?;
        require(&connection, "sessionCapabilities/delete", "delete its copy of a conversation")?;
        let deleted = connection.request(DeleteSessionRequest::new(binding.session_id)).await;
        deleted.map(drop).map_err(|error| error.failure(&connection.launch.title))
    }
}

impl Task {
    fn import(
        &mut self,
        updates: &[Value],
        binding: Binding,
        title: Option<String>,
        connection: &Connection,
    ) -> Result<()> {
        if self.journal.batch.total > 0 || !matches!(self.phase, Phase::Idle(_)) {
            return Err(Error::Usage("A conversation can only be imported into a new thread.".into()));
        }
        self.release_session();
        self.note_agent(connection);
        let mut prompt = None;
        for update in updates {
            if update["sessionUpdate"] != "user_message_chunk" {
                self.on_update(update);
            } else if let Some(text) = chunk_text(update).filter(|text| !text.starts_with("<tiller-context>")) {
                let (batch, id) = (&mut self.journal.batch, &update["messageId"]);
                match prompt.filter(|(entry, earlier)| entry + 1 == batch.total && *earlier == id) {
                    Some((entry, _)) => batch.append(entry, text),
                    None if text.trim().is_empty() => {}
                    None => {
                        prompt = Some((batch.add(Body::User { text: text.into(), images: Vec::new() }), id));
                        self.fold.begin_turn();
                        self.title_after(text);
                    }
                }
            }
        }
        self.fold.calls.stop_open(&mut self.journal.batch);
        let text = format!("Imported from {}, as it remembers the conversation.", connection.launch.title);
        self.notice(Notice::new(NoticeLevel::Info, text));
        let record = &mut self.journal.record;
        if let Some(title) = title.filter(|title| !title.trim().is_empty()) {
            record.title = first_line(&title, 120);
        }
        (record.memory.binding, record.updated_at) = (Some(binding), crate::now());
        Ok(())
    }
}

async fn replay(connection: &Connection, session_id: &str, cwd: &str) -> Result<Vec<Value>, AgentError> {
    let mut inbox = connection.inbox();
    inbox.bind(session_id);
    let mut answer = connection.request(LoadSessionRequest::new(session_id.to_owned(), cwd));
    let (mut updates, mut answered) = (Vec::new(), false);
    while updates.len() < MAX_UPDATES {
        tokio::select! {
            result = &mut answer, if !answered => answered = result.map(|_| true)?,
            Some(message) = inbox.messages.recv() => {
                if let Incoming::Updates(series) = message {
                    series.for_each(|update| updates.push(update.clone()));
                }
            }
            () = tokio::time::sleep(QUIET), if answered => return Ok(updates),
        }
    }
    Err(AgentError::Refused(format!("The conversation has more than {MAX_UPDATES} parts, too many to import.")))
}

fn agent_cwd(connection: &Connection, project: &str) -> String {
    connection.launch.remote_cwd().unwrap_or(project).to_owned()
}

fn require(connection: &Connection, capability: &str, what: &str) -> Result<()> {
    let refusal = || Error::Usage(format!("{} cannot {what}.", connection.launch.title));
    connection.offers(capability).then_some(()).ok_or_else(refusal)
}
