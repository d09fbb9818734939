//! Runs one program and leaves none of its descendants behind, even when Tiller is killed.
//!
//! This process joins a job before it starts the program, and all in the job end with it. A pipe that the program is
//! reading cannot be watched, so Tiller ends the program by ending this process.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading::{INFINITE, OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

use super::drive::with_drive_letter;
use super::script::Script;
use crate::os::LEAVE_DAEMONS;
use crate::os::processes::parent_process;

/// With this variable set, the program reads nothing.
pub(crate) const NO_INPUT: &str = "TILLER_NO_INPUT";

pub(crate) fn supervise(program: &OsStr, args: impl Iterator<Item = OsString>) -> io::Result<ExitCode> {
    // Dropping it would end this process before it could say how the program ended.
    let job = Box::leak(Box::new(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?));
    job.assign_current_process()?;
    leave_interrupts_to_program()?;
    if let Some(parent) = parent_process() {
        std::thread::spawn(move || end_with(parent));
    }
    let code = run(program.as_ref(), &args.collect::<Vec<_>>()).map_err(|error| {
        io::Error::new(error.kind(), format!("{} could not be started: {error}", program.display()))
    })?;
    if std::env::var_os(LEAVE_DAEMONS).is_some() {
        job.set_extended_limit_info(&ExtendedLimitInfo::new())?;
    }
    // An `ExitCode` holds 8 of its 32 bits.
    std::process::exit(code)
}

fn run(program: &Path, args: &[OsString]) -> io::Result<i32> {
    let is = |part: Option<&OsStr>, name: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(name));
    let is_batch_file = is(program.extension(), "cmd") || is(program.extension(), "bat");
    let is_cmd = is(program.file_stem(), "cmd") && !is_batch_file;
    let mut command = Command::new(program);
    let _script = match args {
        [flag, text] if is_cmd && flag.eq_ignore_ascii_case("/C") => {
            Some(Script::give_to(&mut command, &text.to_string_lossy())?)
        }
        // The standard library quotes the arguments of a batch file in cmd's way.
        _ => {
            command.args(args);
            None
        }
    };
    if is_cmd || is_batch_file {
        command.current_dir(with_drive_letter(&std::env::current_dir()?)?);
    }
    if std::env::var_os(NO_INPUT).is_some() {
        command.stdin(Stdio::null());
    }
    Ok(command.env_remove(LEAVE_DAEMONS).env_remove(NO_INPUT).status()?.code().unwrap_or(1))
}

/// Ctrl-C goes to every process of a console. Unlike ignoring it, a handler is not inherited.
#[allow(unsafe_code)]
fn leave_interrupts_to_program() -> io::Result<()> {
    extern "system" fn is_handled(event: u32) -> i32 {
        (event <= CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler touches nothing.
    if unsafe { SetConsoleCtrlHandler(Some(is_handled), 1) } == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[allow(unsafe_code)]
fn end_with(parent: u32) -> ! {
    // SAFETY: no pointer is passed. If the parent has gone, the handle is null and the wait fails at once.
    unsafe { WaitForSingleObject(OpenProcess(PROCESS_SYNCHRONIZE, 0, parent), INFINITE) };
    std::process::exit(1)
}
