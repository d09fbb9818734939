//! The jobs for which Tiller starts its own program: supervising another, and being one of its own agents.

use std::process::ExitCode;

use crate::agents::BuiltIn;
#[cfg(unix)]
use crate::os::{ADOPT, ADOPTER, adoption, own_program};
use crate::os::{BUILT_IN_AGENT, DEMO_AGENT, SUPERVISE, SUPERVISE_SHELL};

/// Call this first in `main`. It returns `None` unless this process was started as a helper.
pub fn run_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        #[cfg(unix)]
        SUPERVISE if let Some(socket) = std::env::var_os(ADOPTER) => {
            adoption::stand_in(socket.as_ref(), args.collect())
        }
        SUPERVISE | SUPERVISE_SHELL => crate::os::supervise(&args.next()?, args),
        #[cfg(unix)]
        ADOPT => adoption::adopt(&own_program().ok()?),
        DEMO_AGENT => crate::demo::serve(args.next()?.into()).map(|()| ExitCode::SUCCESS),
        BUILT_IN_AGENT => serve_built_in(BuiltIn::as_ordered()?),
        _ => return None,
    };
    Some(result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(127)
    }))
}

fn serve_built_in(agent: BuiltIn) -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(crate::acp::serve_on_stdio(agent));
    // A read of stdin may still block one of its threads.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS).map_err(std::io::Error::other)
}
