//! The agent's side of ACP.

use std::io;
use std::sync::Arc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, CloseSessionRequest, CloseSessionResponse, DeleteSessionRequest,
    DeleteSessionResponse, ForkSessionRequest, ForkSessionResponse, Implementation, InitializeRequest,
    InitializeResponse, LoadSessionRequest, LoadSessionResponse, McpCapabilities, Meta, NewSessionRequest,
    NewSessionResponse, PromptCapabilities, PromptRequest, PromptResponse, ResumeSessionRequest, ResumeSessionResponse,
    SessionAdditionalDirectoriesCapabilities, SessionCapabilities, SessionCloseCapabilities, SessionDeleteCapabilities,
    SessionForkCapabilities, SessionId, SessionResumeCapabilities,
};
use agent_client_protocol::{Agent, JsonRpcResponse, Lines, on_receive_notification, on_receive_request};
use futures::{Sink, Stream};
use serde_json::json;

use crate::session::{Opening, Origin, Sessions};
use crate::turn::{Steer, SteeringRequest};
use crate::{Config, Error, new_id};

/// Speaks ACP v1, a JSON-RPC message to a line, until `incoming` ends. Every turn and MCP server has stopped by the
/// time it returns. A bad key or address fails each prompt rather than the connection.
pub async fn serve(
    config: Config,
    outgoing: impl Sink<String, Error = io::Error> + Send + 'static,
    incoming: impl Stream<Item = io::Result<String>> + Send + 'static,
) -> Result<(), Error> {
    let sessions = Arc::new(Sessions::new(config));
    // Dropping this future stops the sessions too, though nobody waits for them then.
    let _ending = sessions.ending.clone().drop_guard();
    // Each handler owns a handle on the sessions.
    let greeting = sessions.clone();
    let creating = sessions.clone();
    let loading = sessions.clone();
    let resuming = sessions.clone();
    let forking = sessions.clone();
    let steering = sessions.clone();
    let closing = sessions.clone();
    let deleting = sessions.clone();
    let prompting = sessions.clone();
    let cancelling = sessions.clone();
    let served = Agent
        .v1()
        .on_receive_request(
            async move |request: InitializeRequest, responder, _| {
                *greeting.client_capabilities.lock() = request.client_capabilities;
                responder.respond(introduction())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |NewSessionRequest { cwd, additional_directories, mcp_servers, .. }, responder, connection| {
                let id = SessionId::new(new_id());
                let opening = Opening {
                    id: id.clone(),
                    cwd,
                    additional_directories,
                    mcp_servers,
                    connection,
                    origin: Origin::New,
                };
                answer_later(&creating, responder, creating.clone().open(opening), |()| NewSessionResponse::new(id))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |LoadSessionRequest { session_id: id, cwd, additional_directories, mcp_servers, .. },
                        responder,
                        connection| {
                let opening =
                    Opening { id, cwd, additional_directories, mcp_servers, connection, origin: Origin::Replayed };
                answer_later(&loading, responder, loading.clone().open(opening), |()| LoadSessionResponse::new())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |ResumeSessionRequest { session_id: id, cwd, additional_directories, mcp_servers, .. },
                        responder,
                        connection| {
                let opening =
                    Opening { id, cwd, additional_directories, mcp_servers, connection, origin: Origin::Resumed };
                answer_later(&resuming, responder, resuming.clone().open(opening), |()| ResumeSessionResponse::new())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: ForkSessionRequest, responder, connection| {
                let ForkSessionRequest { session_id, cwd, additional_directories, mcp_servers, .. } = request;
                let (id, origin) = (SessionId::new(new_id()), Origin::ForkOf(session_id));
                let opening = Opening { id: id.clone(), cwd, additional_directories, mcp_servers, connection, origin };
                answer_later(&forking, responder, forking.clone().open(opening), |()| ForkSessionResponse::new(id))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: SteeringRequest, responder, _| {
                steering.steer(&request.session_id, Steer::new(request.prompt, responder));
                Ok(())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: CloseSessionRequest, responder, _| {
                let closed = closing.close(&request.session_id);
                answer_later(&closing, responder, closed, |()| CloseSessionResponse::new())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: DeleteSessionRequest, responder, _| {
                let deleted = deleting.delete(&request.session_id);
                answer_later(&deleting, responder, deleted, |()| DeleteSessionResponse::new())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: PromptRequest, responder, _| match prompting.prompt(request) {
                Ok(turn) => answer_later(&prompting, responder, turn, PromptResponse::new),
                Err(error) => responder.respond_with_error(error.into()),
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |cancel: CancelNotification, _| {
                cancelling.cancel(&cancel.session_id);
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |client| {
            client.incoming_closed().await;
            sessions.end().await;
            Ok(())
        })
        .await;
    // A connection that fails never gets as far as the call above.
    sessions.end().await;
    Ok(served?)
}

fn introduction() -> InitializeResponse {
    let sessions = SessionCapabilities::new()
        .resume(SessionResumeCapabilities::new())
        .fork(SessionForkCapabilities::new())
        .additional_directories(SessionAdditionalDirectoriesCapabilities::new())
        .close(SessionCloseCapabilities::new())
        .delete(SessionDeleteCapabilities::new());
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(McpCapabilities::new().http(true))
        .session_capabilities(sessions);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_info(Implementation::new("tiller", env!("CARGO_PKG_VERSION")).title("Tiller"))
        .agent_capabilities(capabilities)
        .meta(Meta::from_iter([("steering".into(), json!({ "supported": true }))]))
}

/// The connection handles one message at a time, so nothing may be awaited in a handler.
fn answer_later<T, Response: JsonRpcResponse>(
    sessions: &Sessions,
    responder: Responder<Response>,
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
    response: impl FnOnce(T) -> Response + Send + 'static,
) -> Result<(), agent_client_protocol::Error> {
    sessions.tasks.spawn(async move {
        if let Err(error) = responder.respond_with_result(work.await.map(response).map_err(Into::into)) {
            tracing::debug!(%error, "an answer came after the connection ended");
        }
    });
    Ok(())
}
