//! Reverse MCP, in OpenAB's form: tools of this machine, served to a remote agent through its own connection.

mod card;
mod project;
mod server;
mod thread_line;

use std::collections::HashMap;
use std::sync::Arc;

use agent_client_protocol::{Error, ErrorCode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub(crate) use self::project::ProjectTools;
pub(crate) use self::server::{Asking, Source, Tools};
pub(crate) use self::thread_line::ThreadLine;
use super::Reply;
use super::remote::gateway::MAX_RESULT_BYTES;
use crate::model::Lenient;

const MAX_TUNNELS: usize = 1024;
const MAX_CALLS: usize = 64;

#[derive(Default)]
pub(super) struct Published {
    /// By the id that they were declared with.
    offers: Mutex<HashMap<String, Offer>>,
    /// By connection id.
    tunnels: Mutex<HashMap<String, Offer>>,
    /// By the id of the outer request, as JSON.
    calls: Arc<Mutex<HashMap<String, CancellationToken>>>,
}

#[derive(Clone)]
struct Offer {
    tools: Arc<Tools>,
    ended: CancellationToken,
}

impl Published {
    /// The entry for `mcpServers`. The tools are served until `ended`.
    pub fn declare(&self, tools: Tools, ended: CancellationToken) -> Value {
        let id = uuid::Uuid::new_v4().to_string();
        let declaration = json!({ "type": "acp", "id": id, "name": tools.name() });
        self.offers.lock().insert(id, Offer { tools: Arc::new(tools), ended });
        declaration
    }

    /// Lets go of tools that are no longer served, which ends their processes.
    pub fn sweep(&self) {
        for offers in [&self.offers, &self.tunnels] {
            offers.lock().retain(|_, offer| !offer.ended.is_cancelled());
        }
    }

    /// Never waits: a call may wait for the user.
    pub fn request(&self, method: &str, params: Value, request_id: String, reply: Reply) {
        let tunnel = params.str_at("connectionId").unwrap_or_default();
        match method {
            "mcp/connect" => reply.send(self.connect(params.str_at("acpId").unwrap_or_default())),
            "mcp/disconnect" => {
                self.tunnels.lock().remove(tunnel).inspect(|offer| offer.ended.cancel());
                reply.ok(json!({}));
            }
            "mcp/message" => match self.tunnels.lock().get(tunnel) {
                Some(offer) => self.call(offer.clone(), params, request_id, reply),
                None => reply.fail(ErrorCode::INVALID_PARAMS, "There is no such MCP connection."),
            },
            _ => reply.unknown_method(),
        }
    }

    pub fn cancel(&self, params: &Value) {
        if let Some(call) = self.calls.lock().get(&params["requestId"].to_string()) {
            call.cancel();
        }
    }

    fn connect(&self, declared_id: &str) -> Result<Value, Error> {
        let offer = self.offers.lock().get(declared_id).cloned();
        let offer = offer.ok_or_else(|| Error::new(ErrorCode::INVALID_PARAMS, "No such MCP server is published."))?;
        let mut tunnels = self.tunnels.lock();
        let id = uuid::Uuid::new_v4().to_string();
        if tunnels.len() == MAX_TUNNELS {
            return Err(Error::new(
                ErrorCode::INVALID_REQUEST,
                format!("{MAX_TUNNELS} MCP connections are open. Close one."),
            ));
        }
        let ended = offer.ended.child_token();
        if let Some(announcing) = offer.tools.announce_changes(&id) {
            tokio::spawn(ended.clone().run_until_cancelled_owned(announcing));
        }
        tunnels.insert(id.clone(), Offer { ended, ..offer });
        Ok(json!({ "connectionId": id }))
    }

    fn call(&self, offer: Offer, mut message: Value, request_id: String, reply: Reply) {
        let calls = self.calls.clone();
        let cancelled = offer.ended.child_token();
        if calls.lock().len() == MAX_CALLS {
            return reply
                .fail(ErrorCode::INVALID_REQUEST, format!("{MAX_CALLS} calls are running. Wait for one to end."));
        }
        calls.lock().insert(request_id.clone(), cancelled.clone());
        tokio::spawn(async move {
            let method = message.string_at("method").unwrap_or_default();
            let params = message["params"].take();
            let withdrawal = reply.withdrawal();
            let result = tokio::select! {
                result = offer.tools.clone().answer(&method, params) => result.and_then(within_limit),
                () = cancelled.cancelled() => Err(Error::request_cancelled()),
                () = withdrawal.happens() => Err(Error::request_cancelled()),
            };
            calls.lock().remove(&request_id);
            reply.send(result);
        });
    }
}

fn within_limit(result: Value) -> Result<Value, Error> {
    if result.to_string().len() > MAX_RESULT_BYTES {
        return Err(Error::new(
            ErrorCode::INTERNAL_ERROR,
            "The result is larger than the limit of 8 MiB. Ask for less.",
        ));
    }
    Ok(result)
}
