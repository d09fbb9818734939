//! Paces the answers that can be large. The SDK queues what goes out without bound, so an agent that asks for many files
//! at once, or reads its input slowly, would fill memory.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const AT_ONCE: usize = 2;
const LARGE_BYTES: usize = 64 << 10;

pub(super) struct Backlog {
    turns: Arc<Semaphore>,
    /// The turns of large answers that are still in the SDK's queue.
    unsent: Mutex<Vec<OwnedSemaphorePermit>>,
}

impl Default for Backlog {
    fn default() -> Self {
        Self { turns: Arc::new(Semaphore::new(AT_ONCE)), unsent: Mutex::default() }
    }
}

impl Backlog {
    /// `None` once the connection has ended.
    pub async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        self.turns.clone().acquire_owned().await.ok()
    }

    /// Call this before `result` is queued. The turn of a large one lasts until it has left.
    pub fn answered(&self, turn: OwnedSemaphorePermit, result: &Value) {
        let mut texts = result.as_object().into_iter().flat_map(|fields| fields.values()).filter_map(Value::as_str);
        if texts.any(|text| text.len() >= LARGE_BYTES) {
            self.unsent.lock().push(turn);
        }
    }

    /// Any large message will do: a prompt only ends a turn a little early.
    pub fn sent(&self, message: &str) {
        if message.len() >= LARGE_BYTES {
            self.unsent.lock().pop();
        }
    }

    pub fn close(&self) {
        self.turns.close();
    }
}
