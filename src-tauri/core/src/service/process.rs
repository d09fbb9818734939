//! The service's own process, as its clients may ask about it and end it.

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::Result;

#[derive(Serialize, Deserialize, TS)]
pub struct ServiceStatus {
    pub pid: u32,
    pub version: String,
}

#[derive(Clone, Default)]
pub(crate) struct Process {
    stop: CancellationToken,
}

impl Process {
    pub async fn service_status(&self) -> Result<ServiceStatus> {
        Ok(ServiceStatus { pid: std::process::id(), version: env!("CARGO_PKG_VERSION").into() })
    }

    pub async fn service_stop(&self) -> Result<()> {
        self.stop.cancel();
        Ok(())
    }

    pub async fn told_to_stop(&self) {
        self.stop.cancelled().await;
    }
}
