//! What is going on in the service, and so keeps it from ending.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::wire::Role;

#[derive(Clone, Default)]
pub(crate) struct Board {
    uses: Tally,
    /// The uses that a newer service waits for.
    work: Tally,
    threads: Arc<Mutex<HashMap<String, (Busy, Hold)>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Busy {
    /// Otherwise only commands that have outlived a turn are running.
    pub has_turn: bool,
    pub started_by: Role,
}

/// Counts holds.
#[derive(Clone, Default)]
pub(crate) struct Tally(watch::Sender<usize>);

/// It counts until it is dropped.
pub(crate) struct Hold(Vec<Tally>);

impl Board {
    pub fn hold_in_use(&self) -> Hold {
        self.uses.hold()
    }

    pub fn hold_at_work(&self) -> Hold {
        Hold::on(vec![self.uses.clone(), self.work.clone()])
    }

    pub fn uses(&self) -> &Tally {
        &self.uses
    }

    pub fn work(&self) -> &Tally {
        &self.work
    }

    pub fn has_turn(&self, thread_id: &str) -> bool {
        self.threads.lock().get(thread_id).is_some_and(|(busy, _)| busy.has_turn)
    }

    pub fn busy_threads(&self) -> Vec<(String, Busy)> {
        self.threads.lock().iter().map(|(id, (busy, _))| (id.clone(), *busy)).collect()
    }

    pub(super) fn note(&self, thread_id: &str, busy: Option<Busy>) {
        let mut threads = self.threads.lock();
        match busy {
            _ if threads.get(thread_id).map(|(noted, _)| *noted) == busy => None,
            Some(busy) if busy.has_turn => threads.insert(thread_id.into(), (busy, self.hold_at_work())),
            Some(busy) => threads.insert(thread_id.into(), (busy, self.hold_in_use())),
            None => threads.remove(thread_id),
        };
    }
}

impl Tally {
    pub fn hold(&self) -> Hold {
        Hold::on(vec![self.clone()])
    }

    pub fn is_empty(&self) -> bool {
        *self.0.borrow() == 0
    }

    /// Returns once there has been no hold for this long.
    pub async fn stays_empty(&self, time: std::time::Duration) {
        let mut count = self.0.subscribe();
        while count.wait_for(|count| *count == 0).await.is_ok()
            && !time.is_zero()
            && tokio::time::timeout(time, count.changed()).await.is_ok()
        {}
    }
}

impl Hold {
    fn on(tallies: Vec<Tally>) -> Self {
        tallies.iter().for_each(|tally| tally.0.send_modify(|count| *count += 1));
        Self(tallies)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.iter().for_each(|tally| tally.0.send_modify(|count| *count -= 1));
    }
}
