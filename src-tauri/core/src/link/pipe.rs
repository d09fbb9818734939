use tokio::io::{AsyncBufRead, AsyncWrite};

use crate::wire::Welcome;

/// The API's lines each way.
pub struct Pipe {
    pub from_service: Box<dyn AsyncBufRead + Send + Unpin>,
    pub to_service: Box<dyn AsyncWrite + Send + Unpin>,
    pub welcome: Welcome,
    /// ssh, which ends when this is dropped. One whose link hangs would not end by itself.
    pub carrier: Option<tokio::process::Child>,
}
