//! The right to be a home's one service, and the socket that goes with it.

use std::time::{Duration, Instant};

use crate::os::socket::{self, Accepted, Listener};
use crate::os::{FileLock, private_file};
use crate::{Error, Home, Result};

const TIME_FOR_PREDECESSOR: Duration = Duration::from_secs(30);
const TRY_DISK_EVERY: Duration = Duration::from_millis(500);

pub(super) struct Seat {
    home: Home,
    /// Both are `None` while the disk cannot be written. The service then has its starter alone for a client.
    lock: Option<FileLock>,
    listener: Option<Listener>,
}

impl Seat {
    /// `None` if another service has it. It waits for one that is starting or ending.
    pub async fn take(home: &Home) -> Result<Option<Self>> {
        let mut seat = Self { home: home.clone(), lock: None, listener: None };
        let start = Instant::now();
        while !seat.try_take()? {
            if socket::connect(&home.socket()).await.is_ok() {
                return Ok(None);
            }
            if start.elapsed() > TIME_FOR_PREDECESSOR {
                return Err(Error::Failed(format!(
                    "Another Tiller service holds {} and does not answer. End that process, `tiller __service`.",
                    home.seat().display()
                )));
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Some(seat))
    }

    /// `None` if another service has got the seat, now that the disk can be written.
    pub async fn next_client(&mut self) -> Option<Accepted> {
        loop {
            match &mut self.listener {
                Some(listener) => match listener.accept().await {
                    Ok(client) => return Some(client),
                    Err(error) => tracing::warn!(%error, "a client was not let in"),
                },
                None => self.try_take().is_ok_and(|is_ours| is_ours).then_some(())?,
            }
            tokio::time::sleep(TRY_DISK_EVERY).await;
        }
    }

    /// Clients that come from now on start another service, which waits for this one to be gone.
    pub fn close(&mut self) {
        if self.listener.take().is_some()
            && cfg!(unix)
            && let Err(error) = std::fs::remove_file(self.home.socket())
        {
            tracing::warn!(%error, "the service's socket was left");
        }
    }

    /// False if another has the lock.
    fn try_take(&mut self) -> Result<bool> {
        if private_file(&self.home.seat()).is_err() {
            return Ok(true);
        }
        if self.lock.is_none() {
            self.lock = FileLock::try_take(&self.home.seat())?;
        }
        if self.lock.is_some() {
            let bound = Listener::bind(&self.home.socket());
            self.listener = bound.inspect_err(|error| tracing::debug!(%error, "there is no socket yet")).ok();
        }
        Ok(self.lock.is_some())
    }
}
