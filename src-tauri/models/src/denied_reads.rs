//! The user's rules against reading files. `search` reads without the client, so it asks for them.

use agent_client_protocol::{Error, UntypedMessage};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tiller_rules::path_denied;

use crate::client::Client;

#[derive(Default, Serialize, Deserialize)]
pub struct DeniedReads {
    /// Lines as in `.gitignore`.
    pub patterns: Vec<String>,
}

impl DeniedReads {
    /// A client that answers it sets this key in its capabilities' `_meta`.
    pub const METHOD: &str = "_tiller/denied_reads";

    pub(crate) async fn ask(client: &Client) -> Result<Self, Error> {
        if !client.capabilities.meta.as_ref().and_then(|meta| meta.get(Self::METHOD)?.as_bool()).unwrap_or(false) {
            return Ok(Self::default());
        }
        let request = UntypedMessage { method: Self::METHOD.into(), params: json!({ "sessionId": client.session }) };
        serde_json::from_value(client.connection.send_request(request).block_task().await?)
            .map_err(Error::into_internal_error)
    }

    pub(crate) fn cover(&self, relative_path: &str) -> bool {
        self.patterns.iter().any(|pattern| path_denied(pattern, relative_path))
    }
}
