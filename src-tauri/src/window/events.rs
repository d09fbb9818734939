use serde::Serialize;
use tauri::{AppHandle, Emitter};

pub fn emit(app: &AppHandle, event: &str, payload: impl Serialize + Clone) {
    if let Err(error) = app.emit(event, payload) {
        tracing::warn!(%error, event, "an event did not reach the page");
    }
}
