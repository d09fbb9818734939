//! Recording the checkpoints at either end of a stretch of work, outside the thread's loop.

use std::sync::Arc;

use tiller_checkpoints::{CheckpointId, Progress};

use crate::Result;
use crate::changes::{Baseline, Closed, Evidence, Gap};
use crate::model::EntryId;
use crate::thread::lock::ThreadLock;
use crate::thread::shared::Seat;

pub(super) async fn record_baseline(
    Seat { services, folder, .. }: Seat,
    gap: Option<Gap>,
    progress: Arc<Progress>,
) -> Result<Arc<Baseline>> {
    let record = move || Baseline::record(&services.home, folder, gap, &progress);
    Ok(Arc::new(tokio::task::spawn_blocking(record).await??))
}

/// What it takes to record the closing checkpoint outside the loop.
pub(super) struct Closing {
    pub seat: Seat,
    pub checkpoint: CheckpointId,
    /// `None` for the turn of a process that died.
    pub baseline: Option<Arc<Baseline>>,
    /// The entries whose changes these are.
    pub of: Vec<EntryId>,
    pub began: i64,
    pub evidence: Evidence,
    pub progress: Arc<Progress>,
}

impl Closing {
    pub async fn step(self) -> Result<Closed> {
        let Self { seat: Seat { services, key, folder, .. }, checkpoint, baseline, of, began, mut evidence, progress } =
            self;
        let cwd = folder.to_string_lossy().into_owned();
        let neighbours = services.store.read(move |db| db.review().neighbours(key, &cwd, began)).await?;
        let compare = move || {
            let is_driven = |id| matches!(ThreadLock::is_held(&services.home, id), Ok(true));
            evidence.other_thread = neighbours.iter().any(|(id, was_active)| *was_active || is_driven(id));
            let baseline = match baseline {
                Some(baseline) => baseline,
                None => Arc::new(Baseline::reopen(&services.home, folder, checkpoint)?),
            };
            baseline.step(of, evidence, &progress)
        };
        Ok(tokio::task::spawn_blocking(compare).await??)
    }
}
