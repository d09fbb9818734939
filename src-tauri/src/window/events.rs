//! Events for the page. The webview would queue them without bound for a page that hangs.

use serde::Serialize;
use tauri::{AppHandle, Emitter};
use tiller_core::Event;
use tokio::sync::Notify;

/// After this much, the page must show that it is reading.
const BYTES_AHEAD: usize = 4 << 20;

static PAGE_HAS_CALLED: Notify = Notify::const_new();

pub fn emit(app: &AppHandle, event: &str, payload: impl Serialize + Clone) {
    if let Err(error) = app.emit(event, payload) {
        tracing::warn!(%error, event, "an event did not reach the page");
    }
}

pub fn page_has_called() {
    PAGE_HAS_CALLED.notify_waiters();
}

/// Passes the service's events on.
pub struct Relay {
    app: AppHandle,
    bytes_ahead: usize,
}

impl Relay {
    pub fn new(app: AppHandle) -> Self {
        Self { app, bytes_ahead: 0 }
    }

    pub fn app(&self) -> &AppHandle {
        &self.app
    }

    /// While it waits for the page, the link drops events, and tells of that afterwards.
    pub async fn pass_on(&mut self, Event { event, payload }: Event) {
        if self.bytes_ahead > BYTES_AHEAD {
            let called = PAGE_HAS_CALLED.notified();
            emit(&self.app, "roll-call", ());
            called.await;
            self.bytes_ahead = 0;
        }
        self.bytes_ahead += payload.get().len();
        if let Err(error) = self.app.emit_str(&event, Box::<str>::from(payload).into()) {
            tracing::warn!(%error, event, "an event did not reach the page");
        }
    }
}
