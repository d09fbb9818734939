//! The ACP client, as one session sees it.

use agent_client_protocol::Client as ClientRole;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, CompactionStatus, CompactionUpdate, ContentChunk, Notice, NoticeSeverity, SessionId,
    SessionNotification, SessionUpdate,
};

#[derive(Clone)]
pub(crate) struct Client {
    pub connection: ConnectionTo<ClientRole>,
    pub session: SessionId,
    pub capabilities: ClientCapabilities,
}

impl Client {
    /// Fails only once the connection has ended, and that cancels every turn anyway.
    pub fn update(&self, update: SessionUpdate) {
        if let Err(error) = self.connection.send_notification(SessionNotification::new(self.session.clone(), update)) {
            tracing::debug!(%error, "an update came after the connection ended");
        }
    }

    /// Tells how a summary of the conversation is getting on.
    pub fn compaction(&self, update: CompactionUpdate) {
        if self.capabilities.session.as_ref().is_some_and(|session| session.compaction.is_some()) {
            self.update(SessionUpdate::CompactionUpdate(update));
        } else if update.status == CompactionStatus::Completed {
            self.notice(NoticeSeverity::Info, "The context was full, so a summary has replaced the oldest messages.");
        }
    }

    /// Something that the agent, not the model, has to say.
    pub fn notice(&self, severity: NoticeSeverity, text: impl Into<String>) {
        let text = text.into();
        self.update(if self.capabilities.session.as_ref().is_some_and(|session| session.notices.is_some()) {
            SessionUpdate::Notice(Notice::new(severity, text))
        } else {
            SessionUpdate::AgentMessageChunk(ContentChunk::new(format!("\n\n> {text}\n\n").into()))
        });
    }
}
