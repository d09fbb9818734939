use tracing_appender::rolling::{Builder, Rotation};

use crate::{Error, Home, Result};

const DAYS_KEPT: usize = 7;

/// Sends `tracing` output to a file a day in the home's `logs` folder.
pub fn start_logging(home: &Home) -> Result<()> {
    let folder = home.logs();
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .max_log_files(DAYS_KEPT)
        .filename_prefix("tiller")
        .filename_suffix("log")
        .build(&folder)
        .map_err(|error| Error::io("write logs to", &folder, error))?;
    use tracing_subscriber::prelude::*;
    // The SDK's own events quote whole frames, which can hold secrets.
    let ours = tracing_subscriber::filter::Targets::new().with_target("tiller", tracing::Level::INFO);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(files).log_internal_errors(false))
        .with(ours)
        .try_init()
        .map_err(|error| Error::io("write logs to", &folder, error))
}
