//! Recording the checkpoints at either end of a stretch of work, outside the thread's loop.

use std::sync::Arc;

use tiller_checkpoints::{CheckpointId, Progress};

use crate::Result;
use crate::changes::{Baseline, Closed, Evidence, Gap, size_of_steps};
use crate::model::{ChangeSize, EntryId, Step};
use crate::thread::shared::Seat;

pub(super) async fn record_baseline(
    Seat { services, folder, .. }: Seat,
    gap: Option<Gap>,
    progress: Arc<Progress>,
) -> Result<Arc<Baseline>> {
    let record = move || Baseline::record(&services.home, folder, gap, &progress);
    Ok(Arc::new(tokio::task::spawn_blocking(record).await??))
}

/// What it takes to record the closing checkpoint outside the loop, or to see how it would turn out now.
pub(crate) struct Closing {
    pub(super) seat: Seat,
    pub checkpoint: CheckpointId,
    /// `None` for a turn that a crash left open.
    pub baseline: Option<Arc<Baseline>>,
    /// The entries whose changes these are.
    pub of: Vec<EntryId>,
    /// The entry that shows the step, or else one that comes after all that exist.
    pub entry: EntryId,
    pub began: i64,
    pub evidence: Evidence,
    pub progress: Arc<Progress>,
}

impl Closing {
    /// The step, and the size of the thread's changes with it.
    pub async fn step_and_size(self) -> Result<Closed> {
        let seat = self.seat.clone();
        let entry = self.entry;
        let closed = self.step().await?;
        if closed.step.files.is_empty() {
            return Ok(closed);
        }
        // A size that is out of date is no reason to lose the step.
        let size = size_with(seat, entry, closed.step.clone()).await;
        Ok(Closed { size: size.inspect_err(|error| tracing::warn!(%error, "changes were not counted")).ok(), ..closed })
    }

    pub async fn step(self) -> Result<Closed> {
        let Self {
            seat: Seat { services, key, folder, .. },
            checkpoint,
            baseline,
            of,
            began,
            mut evidence,
            progress,
            ..
        } = self;
        let cwd = folder.to_string_lossy().into_owned();
        let neighbours = services.store.read(move |db| db.review().neighbours(key, &cwd, began)).await?;
        let compare = move || {
            evidence.other_thread =
                neighbours.iter().any(|(id, was_active)| *was_active || services.board.has_turn(id));
            let baseline = match baseline {
                Some(baseline) => baseline,
                None => Arc::new(Baseline::reopen(&services.home, folder, checkpoint)?),
            };
            baseline.step(of, evidence, &progress)
        };
        Ok(tokio::task::spawn_blocking(compare).await??)
    }
}

async fn size_with(Seat { services, key, folder, .. }: Seat, entry: EntryId, step: Step) -> Result<ChangeSize> {
    let mut steps = services.store.read(move |db| db.review().steps(key)).await?;
    steps.retain(|(other, _)| *other != entry);
    steps.insert(steps.partition_point(|(other, _)| *other < entry), (entry, step));
    tokio::task::spawn_blocking(move || size_of_steps(&services.home, &folder.to_string_lossy(), &steps)).await?
}
