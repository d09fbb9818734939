//! The jobs for which Tiller starts its own program: supervising another, and being the demo agent.

use std::process::ExitCode;

use crate::os::DEMO_AGENT;
#[cfg(unix)]
use crate::os::{ADOPT, ADOPTER, SUPERVISE, SUPERVISE_SHELL, adoption, own_program};

/// Call this first in `main`. It returns `None` unless this process was started as a helper.
pub fn run_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        #[cfg(unix)]
        SUPERVISE => match std::env::var_os(ADOPTER) {
            Some(socket) => adoption::stand_in(socket.as_ref(), args.collect()),
            None => crate::os::supervise(&args.next()?, args),
        },
        #[cfg(unix)]
        SUPERVISE_SHELL => crate::os::supervise(&args.next()?, args),
        #[cfg(unix)]
        ADOPT => adoption::adopt(&own_program().ok()?),
        DEMO_AGENT => crate::demo::serve(args.next()?.into()).map(|()| ExitCode::SUCCESS),
        _ => return None,
    };
    Some(result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(127)
    }))
}
