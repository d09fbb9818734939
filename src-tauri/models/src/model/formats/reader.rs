//! Reads a streamed reply, and tells a finished one from one that broke off.

use futures::TryStreamExt;
use serde_json::Value;

use crate::api::Events;
use crate::fault::Fault;
use crate::model::answer::Draft;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Open,
    /// The reply is whole, though figures about it may follow.
    Whole,
    Closed,
}

pub(super) trait Reader {
    fn take(&mut self, event: &Value, draft: &mut Draft) -> Result<Progress, Fault>;

    /// Only a whole reply gets its calls, and the form in which it goes back.
    fn finish(self, draft: &mut Draft);
}

pub(super) async fn read(mut reader: impl Reader, mut events: Events, draft: &mut Draft<'_>) -> Result<(), Fault> {
    let mut is_whole = false;
    while let Some(event) = events.try_next().await? {
        if !event["error"].is_null() || event["type"] == "error" {
            return Err(Fault::reported(None, &event));
        }
        let progress = reader.take(&event, draft)?;
        is_whole |= progress != Progress::Open;
        if progress == Progress::Closed {
            break;
        }
    }
    is_whole.then(|| reader.finish(draft)).ok_or_else(Fault::cut)
}
