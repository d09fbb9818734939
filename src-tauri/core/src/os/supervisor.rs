//! Runs one program and leaves none of its descendants behind, even when Tiller is killed.
//!
//! The program inherits our stdio, so no byte passes through here. When the other end of stdin closes, Tiller is done
//! with it or dead. Killing a process group would not do: agents put their commands in groups of their own.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::process::{Child, Command, ExitCode};
use std::sync::mpsc::{Sender, channel};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Signal, WaitOptions, WaitStatus};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::{LEAVE_DAEMONS, TIME_TO_EXIT};

const TIME_AFTER_TERM: Duration = Duration::from_millis(500);
const TIME_AFTER_KILL: Duration = Duration::from_secs(5);

enum Event {
    Exited(WaitStatus),
    Released,
    Terminated,
}

pub(crate) fn supervise(program: &OsStr, args: impl Iterator<Item = OsString>) -> io::Result<ExitCode> {
    // Leaves Tiller's terminal and process group, so that signals meant for Tiller do not end the supervision.
    // It is refused where we lead a session already, as in a terminal. Asking first would not do: in a container
    // `getsid` can give 0, which rustix does not allow for.
    match process::setsid() {
        Ok(_) | Err(rustix::io::Errno::PERM) => {}
        Err(error) => return Err(error.into()),
    }
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;
    #[cfg(target_os = "linux")]
    rustix::thread::set_name(c"tiller")?;
    let parent = process::getppid();
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT])?;
    let child = start(program, args).map_err(|error| {
        io::Error::new(error.kind(), format!("{} could not be started: {error}", program.display()))
    })?;
    // With our copy gone, Tiller notices a program that closes its output and lives on.
    rustix::stdio::dup2_stdout(std::fs::File::open("/dev/null")?)?;
    let child = Pid::from_child(&child);
    let (events, inbox) = channel();
    let on_exit = events.clone();
    let on_release = events.clone();
    spawn(move || reap(child, &on_exit));
    spawn(move || on_release.send(wait_for_release(parent)));
    // Ctrl-C typed into a terminal is for the program alone.
    spawn(move || {
        signals.forever().find(|signal| [SIGTERM, SIGHUP].contains(signal)).map(|_| events.send(Event::Terminated))
    });

    let mut event = inbox.recv().ok();
    if matches!(event, Some(Event::Released)) {
        event = inbox.recv_timeout(TIME_TO_EXIT).ok();
    }
    let status = match event {
        Some(Event::Exited(status)) if std::env::var_os(LEAVE_DAEMONS).is_some() => Some(status),
        Some(Event::Exited(status)) => {
            end_descendants();
            Some(status)
        }
        _ => {
            end_descendants();
            None
        }
    };
    end_like(status.map_or(Some(SIGTERM), WaitStatus::terminating_signal), status.and_then(WaitStatus::exit_status))
}

fn start(program: &OsStr, args: impl Iterator<Item = OsString>) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    if let Some(sandbox) = tiller_sandbox::Confined::from_environment()? {
        let tripwire = sandbox.tripwire()?;
        let child = sandbox.spawn(program, args)?;
        let sandboxed = Pid::from_child(&child);
        spawn(move || {
            let why = tripwire.wait();
            // It is said first, since the program's end is ours too. All inside dies with it.
            io::Write::write_all(&mut io::stderr(), format!("\n{}{why}.\n", super::SANDBOX_ENDED).as_bytes()).ok();
            process::kill_process(sandboxed, Signal::KILL).ok();
        });
        return Ok(child);
    }
    Command::new(program).args(args).env_remove(LEAVE_DAEMONS).spawn()
}

/// Ends the way the program did, so that Tiller can report it.
pub(crate) fn end_like(signal: Option<i32>, code: Option<i32>) -> io::Result<ExitCode> {
    if let Some(signal) = signal {
        process::setrlimit(process::Resource::Core, process::Rlimit { current: Some(0), maximum: Some(0) })?;
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    Ok(ExitCode::from(code.unwrap_or(1) as u8))
}

/// Collects every child, adopted ones included, until there is none.
fn reap(program: Pid, events: &Sender<Event>) {
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == program => drop(events.send(Event::Exited(status))),
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(_) => return,
        }
    }
}

fn wait_for_release(parent: Option<Pid>) -> Event {
    // A hang-up is reported without being asked for, and reading would take the program's input.
    // macOS does not report it for every kind of file, hence the look at our parent.
    let stdin = rustix::stdio::stdin();
    let second = Timespec { tv_sec: 1, tv_nsec: 0 };
    while process::getppid() == parent {
        let mut watched = [PollFd::new(&stdin, PollFlags::HUP)];
        if poll(&mut watched, Some(&second)).is_ok_and(|ready| ready > 0) {
            if watched[0].revents().contains(PollFlags::HUP) {
                break;
            }
            sleep(Duration::from_secs(1));
        }
    }
    Event::Released
}

fn end_descendants() {
    let start = Instant::now();
    let mut asked = HashSet::new();
    while start.elapsed() < TIME_AFTER_KILL {
        let alive = descendants();
        if alive.is_empty() {
            return;
        }
        for pid in alive {
            let signal = if start.elapsed() > TIME_AFTER_TERM { Signal::KILL } else { Signal::TERM };
            if signal == Signal::KILL || asked.insert(pid) {
                // It fails for a process that has just ended or runs as another user. The next round finds what is left.
                process::kill_process(pid, signal).ok();
            }
        }
        sleep(Duration::from_millis(20));
    }
}

/// On Linux orphans become our children. Elsewhere they can still be known by our session.
fn descendants() -> Vec<Pid> {
    // So on Linux, no child means no descendant, and the list of all processes need not be read.
    #[cfg(target_os = "linux")]
    {
        let peek = process::WaitIdOptions::EXITED | process::WaitIdOptions::NOHANG | process::WaitIdOptions::NOWAIT;
        if matches!(process::waitid(process::WaitId::All, peek), Err(rustix::io::Errno::CHILD)) {
            return Vec::new();
        }
    }
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let us = sysinfo::Pid::from_u32(std::process::id());
    let living =
        || system.processes().values().filter(|each| each.pid() != us && each.status() != ProcessStatus::Zombie);
    let mut found: Vec<_> = living()
        .filter(|each| each.parent() == Some(us) || each.session_id() == Some(us))
        .map(|each| each.pid())
        .collect();
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let children: Vec<_> = living()
            .filter(|each| each.parent() == Some(parent) && !found.contains(&each.pid()))
            .map(|each| each.pid())
            .collect();
        found.extend(children);
        next += 1;
    }
    found.into_iter().filter_map(|pid| Pid::from_raw(pid.as_u32() as i32)).collect()
}
