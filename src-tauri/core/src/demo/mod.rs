//! A scripted agent, so that a newcomer can try Tiller with no account. It is a real ACP agent in its own process.

mod script;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, ContentBlock, Implementation, InitializeRequest, InitializeResponse,
    NewSessionRequest, NewSessionResponse, PromptRequest, PromptResponse, ResumeSessionRequest, ResumeSessionResponse,
    SessionCapabilities, SessionId, SessionResumeCapabilities, StopReason,
};
use agent_client_protocol::{Agent, Error, Lines, on_receive_notification, on_receive_request};
use futures::{SinkExt, TryStreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};
use tokio_util::sync::CancellationToken;

const SAMPLE: &[(&str, &str)] = &[
    ("README.md", "# Sample project\n\nA folder for Tiller's demo agent to edit. Nothing here matters.\n"),
    (script::FILE, script::ORIGINAL),
];

/// Leaves files that are there already as they are.
pub(crate) fn create_sample(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut missing = SAMPLE.iter().map(|(name, text)| (folder.join(name), text)).filter(|(path, _)| !path.exists());
    missing.try_for_each(|(path, text)| std::fs::write(path, text))
}

/// All that the demo remembers of a session.
#[derive(Serialize, Deserialize)]
struct Memory {
    cwd: PathBuf,
    first_message: Option<String>,
}

struct Sessions {
    folder: PathBuf,
    turns: Mutex<std::collections::HashMap<SessionId, CancellationToken>>,
}

impl Sessions {
    fn path(&self, id: &SessionId) -> Result<PathBuf, Error> {
        let id = uuid::Uuid::try_parse(&id.0).map_err(|_| Error::invalid_params())?;
        Ok(self.folder.join(format!("{id}.json")))
    }

    fn load(&self, id: &SessionId) -> Result<Memory, Error> {
        let json = std::fs::read(self.path(id)?).map_err(Error::into_internal_error)?;
        serde_json::from_slice(&json).map_err(Error::into_internal_error)
    }

    fn save(&self, id: &SessionId, memory: &Memory) -> Result<(), Error> {
        let path = self.path(id)?;
        let json = serde_json::to_vec(memory).map_err(Error::into_internal_error)?;
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| std::fs::write(path, json))
            .map_err(Error::into_internal_error)
    }

    async fn turn(&self, request: PromptRequest, speaker: script::Speaker) -> Result<(), Error> {
        // The user's words come last, after anything that Tiller adds.
        let Some(ContentBlock::Text(message)) =
            request.prompt.iter().rfind(|block| matches!(block, ContentBlock::Text(_)))
        else {
            return Err(Error::invalid_params());
        };
        let mut memory = self.load(&request.session_id)?;
        let earlier = memory.first_message.clone();
        memory.first_message.get_or_insert_with(|| message.text.clone());
        self.save(&request.session_id, &memory)?;
        speaker.answer(&message.text, earlier, &memory.cwd).await
    }
}

/// Speaks ACP on stdio until stdin closes.
pub(crate) fn serve(folder: PathBuf) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(speak(Arc::new(Sessions { folder, turns: Mutex::default() }))).map_err(io::Error::other)
}

async fn speak(sessions: Arc<Sessions>) -> Result<(), Error> {
    let outgoing =
        SinkExt::<String>::sink_map_err(FramedWrite::new(tokio::io::stdout(), LinesCodec::new()), io::Error::other);
    let incoming = FramedRead::new(tokio::io::stdin(), LinesCodec::new()).map_err(io::Error::other);
    let creating = sessions.clone();
    let resuming = sessions.clone();
    let prompting = sessions.clone();
    Agent
        .v1()
        .on_receive_request(
            async |_: InitializeRequest, responder, _| {
                let sessions = SessionCapabilities::new().resume(SessionResumeCapabilities::new());
                responder.respond(
                    InitializeResponse::new(ProtocolVersion::V1)
                        .agent_info(Implementation::new("tiller-demo", env!("CARGO_PKG_VERSION")))
                        .agent_capabilities(AgentCapabilities::new().session_capabilities(sessions)),
                )
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: NewSessionRequest, responder, _| {
                let id = SessionId::new(uuid::Uuid::new_v4().to_string());
                creating.save(&id, &Memory { cwd: request.cwd, first_message: None })?;
                responder.respond(NewSessionResponse::new(id))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: ResumeSessionRequest, responder, _| {
                responder.respond_with_result(resuming.load(&request.session_id).map(|_| ResumeSessionResponse::new()))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: PromptRequest, responder, client| {
                let sessions = prompting.clone();
                let stop = CancellationToken::new();
                sessions.turns.lock().insert(request.session_id.clone(), stop.clone());
                let speaker = script::Speaker { client, session: request.session_id.clone() };
                tokio::spawn(async move {
                    let ended = stop.run_until_cancelled(sessions.turn(request, speaker)).await;
                    let reason = ended.map_or(Ok(StopReason::Cancelled), |turn| turn.map(|()| StopReason::EndTurn));
                    responder.respond_with_result(reason.map(PromptResponse::new))
                });
                Ok(())
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |cancel: CancelNotification, _| {
                sessions.turns.lock().remove(&cancel.session_id).inspect(|turn| turn.cancel());
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |client| {
            client.incoming_closed().await;
            Ok(())
        })
        .await
}
