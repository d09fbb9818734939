//! Tiller starts a program of its own for two jobs: supervising an agent, and being the demo agent.

use std::process::ExitCode;

use crate::os::DEMO_AGENT;
#[cfg(unix)]
use crate::os::SUPERVISE;

/// Call this first in `main`. It returns `None` unless this process was started as a helper.
pub fn run_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        #[cfg(unix)]
        SUPERVISE => crate::os::supervise(&args.next()?, args),
        DEMO_AGENT => crate::demo::serve(args.next()?.into()).map(|()| ExitCode::SUCCESS),
        _ => return None,
    };
    Some(result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(127)
    }))
}
