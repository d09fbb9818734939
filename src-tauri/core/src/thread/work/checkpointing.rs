//! Recording the checkpoints at either end of a stretch of work, outside the thread's loop.

use std::path::Path;
use std::sync::Arc;

use tiller_checkpoints::Progress;

use crate::Result;
use crate::changes::{Baselines, Checkpoint, Closed, Evidence, Gap, size_of_steps};
use crate::model::{ChangeSize, EntryId, Step};
use crate::store::Db;
use crate::thread::shared::Seat;

pub(super) async fn record_baseline(
    Seat { services, folder, workplace, .. }: Seat,
    gap: Option<Gap<Checkpoint>>,
    progress: Arc<Progress>,
) -> Result<Arc<Baselines>> {
    let record = move || Baselines::record(&services.home, folder, &workplace.added_folders, gap, &progress);
    Ok(Arc::new(tokio::task::spawn_blocking(record).await??))
}

/// What it takes to record the closing checkpoint outside the loop, or to see how it would turn out now.
pub(crate) struct Closing {
    pub(super) seat: Seat,
    pub checkpoint: Checkpoint,
    /// `None` for a turn that a crash left open.
    pub baseline: Option<Arc<Baselines>>,
    /// The entries whose changes these are.
    pub of: Vec<EntryId>,
    /// The first entry that shows one of the steps, or else one that comes after all that exist.
    pub entry: EntryId,
    pub began: i64,
    pub evidence: Evidence,
    pub progress: Arc<Progress>,
}

impl Closing {
    /// The steps, and the size of the thread's changes with them.
    pub async fn step_and_size(self) -> Result<Closed> {
        let seat = self.seat.clone();
        let entry = self.entry;
        let closed = self.step().await?;
        if closed.steps().all(|step| step.files.is_empty()) {
            return Ok(closed);
        }
        // A size that is out of date is no reason to lose the step.
        let size = size_with(seat, entry, closed.steps().cloned().collect()).await;
        Ok(Closed { size: size.inspect_err(|error| tracing::warn!(%error, "changes were not counted")).ok(), ..closed })
    }

    pub async fn step(self) -> Result<Closed> {
        let Self { seat, checkpoint, baseline, of, began, evidence, progress, .. } = self;
        let Seat { services, key, folder, workplace, .. } = seat;
        let folders = [vec![folder.to_string_lossy().into_owned()], workplace.added_folders].concat();
        let neighbours = move |db: &Db| {
            let in_each = folders.into_iter().map(|folder| Ok((db.review().neighbours(key, &folder, began)?, folder)));
            in_each.collect::<Result<Vec<_>>>()
        };
        let neighbours = services.store.read(neighbours).await?;
        let compare = move || {
            let is_shared = |folder: &Path| {
                let mut there =
                    neighbours.iter().filter(|(_, each)| Path::new(each) == folder).flat_map(|(all, _)| all);
                there.any(|(id, was_active)| *was_active || services.board.has_turn(id))
            };
            let baseline = match baseline {
                Some(baseline) => baseline,
                None => Arc::new(Baselines::reopen(&services.home, folder, checkpoint)?),
            };
            baseline.steps(of, evidence, is_shared, &progress)
        };
        Ok(tokio::task::spawn_blocking(compare).await??)
    }
}

async fn size_with(Seat { services, key, folder, .. }: Seat, entry: EntryId, new: Vec<Step>) -> Result<ChangeSize> {
    let mut steps = services.store.read(move |db| db.review().steps_in_all_folders(key)).await?;
    steps.retain(|(other, step)| *other < entry || step.is_restore);
    let place = steps.partition_point(|(other, _)| *other < entry);
    steps.splice(place..place, new.into_iter().map(|step| (entry, step)));
    tokio::task::spawn_blocking(move || size_of_steps(&services.home, &folder.to_string_lossy(), steps)).await?
}
