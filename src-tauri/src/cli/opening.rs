use tiller_core::{Home, Options, Result, Tiller};

use super::output::say;

/// Tiller works without its log, so that one failure is only reported.
pub fn home() -> Result<Home> {
    let home = Home::locate()?;
    if let Err(error) = tiller_core::start_logging(&home) {
        say(&format!("tiller: {error}"));
    }
    Ok(home)
}

/// The core, for a command that follows no thread.
pub fn open() -> Result<Tiller> {
    Tiller::open(Options::new(home()?, drop))
}
