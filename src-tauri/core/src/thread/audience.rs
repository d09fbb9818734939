//! The connected clients, and which events each of them gets.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use crate::model::AgentUpdate;
use crate::wire::{Event, Outbox, Role, event_line};

#[derive(Clone, Default)]
pub(crate) struct Audience(Arc<Mutex<HashMap<u64, Member>>>);

struct Member {
    role: Role,
    outbox: Arc<Outbox>,
    /// The thread that it shows or follows.
    thread_id: Option<String>,
}

impl Audience {
    pub fn join(&self, caller: u64, role: Role, outbox: Arc<Outbox>) {
        self.0.lock().insert(caller, Member { role, outbox, thread_id: None });
    }

    pub fn leave(&self, caller: u64) {
        self.0.lock().remove(&caller);
    }

    /// False if the caller has left.
    pub fn turn_to(&self, caller: u64, thread_id: &str) -> bool {
        self.0.lock().get_mut(&caller).map(|member| member.thread_id = Some(thread_id.into())).is_some()
    }

    pub fn has(&self, role: Role) -> bool {
        self.0.lock().values().any(|member| member.role == role)
    }

    pub fn has_viewer(&self) -> bool {
        self.0.lock().values().any(|member| member.role.is_viewer())
    }

    /// A viewer that has opened no thread may be looking at any.
    pub fn is_watching(&self, thread_id: &str) -> bool {
        let watches = |member: &Member| member.thread_id.as_ref().map_or(member.role.is_viewer(), |id| id == thread_id);
        self.0.lock().values().any(watches)
    }

    pub fn show(&self, update: &AgentUpdate) {
        let thread_id = Some(update.thread_id.as_str());
        self.send(Event::UPDATE, update, thread_id, |it| it.role.is_viewer() || it.thread_id.as_deref() == thread_id);
    }

    pub fn tell(&self, event: &str, payload: &impl Serialize, is_for: impl Fn(Role) -> bool) {
        self.send(event, payload, None, |member| is_for(member.role));
    }

    fn send(&self, event: &str, payload: &impl Serialize, thread_id: Option<&str>, is_for: impl Fn(&Member) -> bool) {
        let outboxes: Vec<_> = self.0.lock().values().filter(|it| is_for(it)).map(|it| it.outbox.clone()).collect();
        if outboxes.is_empty() {
            return;
        }
        match event_line(event, payload).map(Arc::<str>::from) {
            Ok(line) => outboxes.iter().for_each(|outbox| outbox.event(line.clone(), thread_id)),
            Err(error) => tracing::error!(%error, event, "an event was not sent"),
        }
    }
}
