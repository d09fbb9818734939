//! Putting the database's log on the disk, without holding up a write.
//!
//! SQLite does that only when the log is full, inside the commit that fills it, and every thread's chunks wait.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;
use std::{io, thread};

/// Writes within this time share one flush.
const GATHERING: Duration = Duration::from_millis(250);

/// Its thread sleeps while nothing is written, and ends with it.
pub(super) struct Flusher(SyncSender<()>);

impl Flusher {
    pub fn start(mut flush: impl FnMut() -> io::Result<()> + Send + 'static) -> io::Result<Self> {
        let (sender, writes) = sync_channel(1);
        thread::Builder::new().name("flusher".into()).spawn(move || {
            for () in writes {
                thread::sleep(GATHERING);
                if let Err(error) = flush() {
                    tracing::warn!(%error, "the database's log was not flushed");
                }
            }
        })?;
        Ok(Self(sender))
    }

    pub fn note_write(&self) {
        // A full channel means that a flush is to come already.
        let _ = self.0.try_send(());
    }
}

/// SQLite locks the database and the log's index but never the log, so closing this handle drops no lock.
pub(super) fn flush(log: &Path) -> io::Result<()> {
    match File::options().write(true).open(log) {
        // Closing the database has folded the log into it.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        opened => opened?.sync_data(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn writes_during_a_flush_do_not_wait_and_share_the_next_even_if_it_fails() {
        let (began, flushes) = channel();
        let (finish, finishing) = channel();
        let flusher = Flusher::start(move || {
            began.send(()).unwrap();
            finishing.recv().unwrap()
        })
        .unwrap();
        flusher.note_write();
        flushes.recv().unwrap();
        for _ in 0..100 {
            flusher.note_write();
        }
        finish.send(Err(ErrorKind::StorageFull.into())).unwrap();
        finish.send(Ok(())).unwrap();
        drop(flusher);
        assert_eq!(flushes.iter().count(), 1);
    }
}
