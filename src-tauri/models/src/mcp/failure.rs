//! Why a server did not start, in plain words. The library's own name its types, and may quote the server's address.

use std::error::Error;

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

const CLOSED: &str = "it closed the connection";
const NOT_MCP: &str = "its answer was not MCP";

pub(super) fn of_handshake(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::ConnectionClosed(_) => CLOSED.into(),
        ClientInitializeError::TransportError { error, .. } => of_transport(error),
        ClientInitializeError::JsonRpcError(error) => format!("it answered: {}", error.message),
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => "it speaks another version of MCP".into(),
        _ => NOT_MCP.into(),
    }
}

pub(super) fn of_request(error: &ServiceError) -> String {
    match error {
        ServiceError::TransportClosed => CLOSED.into(),
        ServiceError::TransportSend(error) => of_transport(error),
        ServiceError::McpError(error) => format!("it answered: {}", error.message),
        _ => NOT_MCP.into(),
    }
}

fn of_transport(error: &DynamicTransportError) -> String {
    // A process's pipe fails only once the process has closed it.
    let Some(error) = error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() else { return CLOSED.into() };
    match error {
        StreamableHttpError::Client(error) => match (error.status(), innermost(error)) {
            (Some(status), _) => format!("it answered HTTP {status}"),
            (None, Some(cause)) => format!("it could not be reached: {cause}"),
            (None, None) => "it could not be reached".into(),
        },
        StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_) => {
            "it wants a sign-in, or a token in a header".into()
        }
        StreamableHttpError::HttpStatus(error) => format!("it answered HTTP {}", error.status),
        // The body follows the status, and may be a whole page.
        StreamableHttpError::UnexpectedServerResponse(answer) if answer.starts_with("HTTP ") => {
            format!("it answered {}", answer.split(':').next().unwrap_or_default())
        }
        StreamableHttpError::ReservedHeaderConflict(name) => format!("the header {name} cannot be set"),
        StreamableHttpError::TransportChannelClosed | StreamableHttpError::UnexpectedEndOfStream => CLOSED.into(),
        _ => NOT_MCP.into(),
    }
}

fn innermost(error: &reqwest::Error) -> Option<&dyn Error> {
    std::iter::successors(error.source(), |&error| error.source()).last().map(|error| error as &dyn Error)
}
