//! Tiller starts a program of its own for two jobs: supervising an agent, and being the demo agent.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::{Error, Result};

#[cfg(unix)]
pub(crate) const SUPERVISE: &str = "__supervise";
pub(crate) const DEMO_AGENT: &str = "__demo-agent";

/// Call this first in `main`. It returns `None` unless this process was started as a helper.
pub fn run_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        #[cfg(unix)]
        SUPERVISE => crate::connection::supervise(&args.next()?, args),
        DEMO_AGENT => crate::demo::serve(args.next()?.into()).map(|()| ExitCode::SUCCESS),
        _ => return None,
    };
    Some(result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(127)
    }))
}

/// `tiller-helper` where it is installed beside us, since it starts quicker. Else we do its jobs ourselves.
pub(crate) fn program() -> Result<PathBuf> {
    let own = std::env::current_exe()
        .map_err(|error| Error::Failed(format!("Tiller cannot find its own program: {error}.")))?;
    let helper = own.with_file_name(format!("tiller-helper{}", std::env::consts::EXE_SUFFIX));
    Ok(match helper.is_file() {
        true => helper,
        // This link still works after an upgrade has replaced the file.
        false if cfg!(target_os = "linux") => format!("/proc/{}/exe", std::process::id()).into(),
        false => own,
    })
}
