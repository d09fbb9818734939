//! Terminals for what the user starts or has trusted, which takes no permit. Starting one blocks.

use std::ffi::OsStr;
use std::path::Path;

use super::command::NO_WAITING;
use super::pty::{Invocation, Pty};
use super::sandbox::Surroundings;
use crate::Result;
use crate::agents::Environment;

/// A project's command, which gets no input. `executable` is Tiller's own, which supervises it.
pub(crate) fn script_terminal(
    executable: &Path,
    line: &str,
    Surroundings { mut environment, sandbox }: Surroundings,
    folder: &Path,
) -> Result<Pty> {
    environment.extend(NO_WAITING.map(|(name, value)| (name.into(), value.into())));
    let (program, args) = if cfg!(unix) {
        ("/bin/sh", vec!["-c".into(), format!("exec </dev/null\n{line}")])
    } else {
        ("cmd", vec!["/C".into(), line.into()])
    };
    #[cfg(windows)]
    environment.insert(crate::os::NO_INPUT.into(), "1".into());
    Pty::spawn(executable, Invocation { program: program.into(), args, environment, cwd: folder.into(), sandbox })
}

/// The user's shell, and its name.
pub(crate) fn shell_terminal(executable: &Path, mut environment: Environment, folder: &Path) -> Result<(Pty, String)> {
    let usual = if cfg!(unix) { "/bin/sh" } else { "powershell" };
    let program = environment.get(OsStr::new("SHELL")).filter(|shell| Path::new(shell).is_file());
    let program = program.cloned().unwrap_or_else(|| usual.into());
    let name = Path::new(&program).file_stem().unwrap_or_default().to_string_lossy().into();
    environment.insert("COLORTERM".into(), "truecolor".into());
    environment.insert(crate::os::LEAVE_DAEMONS.into(), "1".into());
    let invocation = Invocation { program, args: Vec::new(), environment, cwd: folder.into(), sandbox: None };
    Ok((Pty::spawn_interactive(executable, invocation)?, name))
}
