//! Hands what an agent sends to the thread that owns the session, in wire order.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::Responder;
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::backlog::Backlog;
use super::frames::DROPPED;
use super::published::{Published, ThreadLine, Tools};
use super::reply::Reply;
use super::request::{Asker, Incoming};
use super::series::Series;
use super::subagent::SubagentReport;
use crate::model::Lenient;

const INBOX_SIZE: usize = 1024;
const MAX_HELD: usize = 1024;
const MAX_OPEN_REQUESTS: usize = 1024;
/// Past this the oldest is forgotten.
const MAX_SUBAGENTS: usize = 4096;

pub(super) struct Router {
    asker: Asker,
    routes: Mutex<Routes>,
    published: Published,
    places: Arc<Semaphore>,
    pub backlog: Arc<Backlog>,
    /// Held while a thread's inbox is full. The reader waits for it, since the SDK's own queues have no bound.
    pub congestion: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Routes {
    /// The only senders there are, so an inbox closes when its route goes.
    inboxes: HashMap<u64, mpsc::Sender<Incoming>>,
    sessions: HashMap<String, u64>,
    /// A subagent's session leads to the inbox of the one that announced it.
    subagents: HashMap<String, u64>,
    subagents_by_age: VecDeque<String>,
    /// Inboxes that wait for a session id.
    unbound: Vec<u64>,
    /// Updates that came ahead of the `session/new` result that names their session.
    held: Vec<(String, Incoming)>,
    last_key: u64,
    closed: bool,
}

/// One thread's end of a connection.
pub(crate) struct Inbox {
    key: u64,
    router: Arc<Router>,
    pub messages: mpsc::Receiver<Incoming>,
    /// Ends what the thread has published.
    dropped: CancellationToken,
}

impl Inbox {
    /// Routes `session_id` here from now on, and returns what came for it before.
    pub fn bind(&self, session_id: &str) -> Vec<Incoming> {
        let mut routes = self.router.routes.lock();
        let early = routes.held.extract_if(.., |(id, _)| id == session_id).map(|(_, message)| message).collect();
        routes.forget(self.key);
        routes.sessions.insert(session_id.into(), self.key);
        early
    }

    /// Serves `tools` to the agent for as long as this inbox lasts, and returns their entry for `mcpServers`.
    pub(super) fn publish(&self, tools: Tools) -> Value {
        self.router.published.declare(tools, self.dropped.clone())
    }

    /// `None` once the connection has ended.
    pub(super) fn thread_line(&self) -> Option<ThreadLine> {
        Some(ThreadLine::to(self.router.routes.lock().inboxes.get(&self.key)?.downgrade()))
    }

    /// For a message that is to take its place among those that the agent sends.
    pub(super) fn deliverer(&self) -> impl FnOnce(Incoming) -> BoxFuture<'static, ()> + use<> {
        let (router, key) = (self.router.clone(), self.key);
        move |message| {
            let inbox = router.routes.lock().inboxes.get(&key).cloned();
            async move {
                if let Some(inbox) = inbox {
                    router.deliver(&inbox, message).await;
                }
            }
            .boxed()
        }
    }

    /// What is here now and no more, so that a fast agent cannot keep its reader from other work.
    pub fn take_waiting(&mut self) -> Vec<Incoming> {
        (0..self.messages.len()).map_while(|_| self.messages.try_recv().ok()).collect()
    }

    /// Waits for a session id again.
    pub fn unbind(&self) {
        let mut routes = self.router.routes.lock();
        routes.sessions.retain(|_, key| *key != self.key);
        if !routes.unbound.contains(&self.key) {
            routes.unbound.push(self.key);
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.dropped.cancel();
        self.router.published.sweep();
        let mut routes = self.router.routes.lock();
        routes.forget(self.key);
        routes.inboxes.remove(&self.key);
    }
}

impl Routes {
    fn forget(&mut self, key: u64) {
        self.sessions.retain(|_, each| *each != key);
        self.subagents.retain(|_, each| *each != key);
        self.subagents_by_age.retain(|id| self.subagents.contains_key(id));
        self.unbound.retain(|each| *each != key);
        if self.unbound.is_empty() {
            self.held.clear();
        }
    }

    fn inbox_of(&self, session_id: &str) -> Option<mpsc::Sender<Incoming>> {
        self.inboxes.get(&self.key_of(session_id)?).cloned()
    }

    fn key_of(&self, session_id: &str) -> Option<u64> {
        self.sessions.get(session_id).or_else(|| self.subagents.get(session_id)).copied()
    }

    /// `session_id` again, if it is a subagent's.
    fn subagent(&self, session_id: &str) -> Option<String> {
        (self.subagents.contains_key(session_id) && !self.sessions.contains_key(session_id)).then(|| session_id.into())
    }

    fn learn_subagent(&mut self, parent: &str, update: &Value) {
        let id = update.str_at("sessionId").filter(|_| update.str_at("sessionUpdate") == Some(SubagentReport::KIND));
        let Some((id, key)) = id.filter(|id| self.key_of(id).is_none()).zip(self.key_of(parent)) else { return };
        self.subagents.insert(id.into(), key);
        self.subagents_by_age.push_back(id.into());
        if self.subagents_by_age.len() > MAX_SUBAGENTS {
            self.subagents_by_age.pop_front().and_then(|oldest| self.subagents.remove(&oldest));
        }
    }
}

impl Router {
    pub fn new(asker: Asker) -> Self {
        Self {
            routes: Mutex::default(),
            published: Published::default(),
            places: Arc::new(Semaphore::new(MAX_OPEN_REQUESTS)),
            backlog: Arc::default(),
            congestion: tokio::sync::Mutex::default(),
            asker,
        }
    }

    pub fn inbox(self: &Arc<Self>) -> Inbox {
        let (sender, messages) = mpsc::channel(INBOX_SIZE);
        let mut routes = self.routes.lock();
        routes.last_key += 1;
        let key = routes.last_key;
        if !routes.closed {
            routes.inboxes.insert(key, sender);
            routes.unbound.push(key);
        }
        Inbox { key, router: self.clone(), messages, dropped: CancellationToken::new() }
    }

    pub fn close(&self) {
        self.backlog.close();
        let mut routes = self.routes.lock();
        routes.closed = true;
        routes.inboxes.clear();
    }

    pub async fn notification(&self, method: &str, mut params: Value, later_texts: Vec<String>) {
        if let Some(id) = params.str_at("elicitationId").filter(|_| method == "elicitation/complete") {
            // It names no session.
            let inboxes: Vec<_> = self.routes.lock().inboxes.values().cloned().collect();
            for inbox in inboxes {
                self.deliver(&inbox, Incoming::PageDone(id.into())).await;
            }
            return;
        }
        let message = match method {
            "session/update" => params
                .get_mut("update")
                .map(|update| Incoming::Updates(Series { first: update.take(), later_texts, subagent: None })),
            DROPPED => params.string_at("why").map(Incoming::Dropped),
            "mcp/cancel" => return self.published.cancel(&params),
            _ => None,
        };
        let (Some(mut message), Some(session_id)) = (message, params.str_at("sessionId")) else { return };
        let inbox = {
            let mut routes = self.routes.lock();
            if let Incoming::Updates(series) = &mut message {
                series.subagent = routes.subagent(session_id);
                routes.learn_subagent(session_id, &series.first);
            }
            match routes.inbox_of(session_id) {
                Some(inbox) => inbox,
                None if routes.unbound.is_empty() || routes.held.len() >= MAX_HELD => return,
                None => return routes.held.push((session_id.into(), message)),
            }
        };
        self.deliver(&inbox, message).await;
    }

    pub async fn request(&self, method: String, params: Value, responder: Responder) {
        let id = serde_json::json!(responder.id());
        let place = self.places.clone().try_acquire_owned().ok();
        let is_full = place.is_none();
        let subagent = params.str_at("sessionId").and_then(|id| self.routes.lock().subagent(id));
        let reply = Reply::to_agent(responder, place, self.backlog.clone()).for_subagent(subagent);
        if is_full {
            let why = format!("{MAX_OPEN_REQUESTS} requests are waiting for an answer. Send this one again later.");
            return reply.fail(ErrorCode::INVALID_REQUEST, why);
        }
        if method.starts_with("mcp/") {
            return self.published.request(&method, params, id.to_string(), reply);
        }
        if method == DROPPED {
            reply.fail(ErrorCode::INVALID_REQUEST, params.str_at("why").unwrap_or_default());
            return self.notification(DROPPED, params, Vec::new()).await;
        }
        let inbox = {
            let routes = self.routes.lock();
            // The agent may wait for the answer before it names the session that it is making.
            let opening = || routes.inboxes.get(routes.unbound.first()?).cloned();
            let newest = || routes.inboxes.get(routes.inboxes.keys().max()?).cloned();
            match params.str_at("sessionId") {
                Some(id) => routes.inbox_of(id).or_else(opening),
                // Such a question is about one of our requests, most likely the one that restores a session.
                None if method == "elicitation/create" => opening().or_else(newest),
                None => opening(),
            }
        };
        match inbox {
            Some(inbox) => {
                if let Some(request) = Incoming::request(&method, &params, self.asker, reply) {
                    self.deliver(&inbox, request).await;
                }
            }
            None if ["fs/", "session/", "terminal/", "elicitation/"]
                .iter()
                .any(|family| method.starts_with(family)) =>
            {
                reply.fail(ErrorCode::INVALID_PARAMS, "There is no such session.");
            }
            None => reply.unknown_method(),
        }
    }

    /// A message for a thread that has just let go of its session is dropped, which answers a request.
    async fn deliver(&self, inbox: &mpsc::Sender<Incoming>, message: Incoming) {
        if let Err(mpsc::error::TrySendError::Full(message)) = inbox.try_send(message) {
            let _congested = self.congestion.lock().await;
            inbox.send(message).await.ok();
        }
    }
}
