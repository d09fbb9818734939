//! The processes below one that Tiller started. Everything here blocks.

use std::path::Path;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

const TIME_TO_EXIT: Duration = Duration::from_millis(1500);

/// With its start, since the system gives a number out again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProcessId {
    /// Seconds since the Unix epoch, up to two too early.
    pub started: u64,
    pub pid: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Process {
    pub id: ProcessId,
    /// `None` if its parent has ended.
    pub parent: Option<u32>,
    pub arguments: Vec<String>,
}

/// What the program that Tiller started as `root` has started in turn. Parents come before their children.
pub(crate) fn started_by(root: u32) -> Vec<Process> {
    let root = Pid::from_u32(root);
    let mut system = look(ProcessesToUpdate::All);
    // Windows gives a console's process a child that nobody started.
    let counts = |each: &&sysinfo::Process| is_living(each) && each.pid() != root && each.name() != "conhost.exe";
    let living = || system.processes().values().filter(counts);
    // Under a supervisor, the program is the first child, and the others are orphans.
    let is_supervised = |each: &&sysinfo::Process| each.parent() == Some(root) || each.session_id() == Some(root);
    let is_topmost = |each: &&sysinfo::Process| {
        let parent = each.parent().and_then(|parent| system.process(parent));
        parent.is_none_or(|parent| parent.pid() == root || !is_supervised(&parent))
    };
    let mut found: Vec<_> = living().filter(is_supervised).filter(is_topmost).map(id_of).collect();
    found.sort_unstable();
    let topmost = found.len();
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|id| Pid::from_u32(id.pid)) {
        let children: Vec<_> = living().filter(|each| each.parent() == Some(parent)).map(id_of).collect();
        let unknown: Vec<_> = children.into_iter().filter(|id| !found.contains(id)).collect();
        found.extend(unknown);
        next += 1;
    }
    let with_arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids(&found)), false, with_arguments);
    let describe = |(index, id): (usize, &ProcessId)| {
        let process = system.process(Pid::from_u32(id.pid))?;
        let parent = process.parent().filter(|_| index >= topmost).map(Pid::as_u32);
        let arguments = process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
        Some(Process { id: *id, parent, arguments })
    };
    found.iter().enumerate().skip(1).filter_map(describe).collect()
}

pub(crate) fn still_running(ids: &[ProcessId]) -> Vec<ProcessId> {
    let system = look(ProcessesToUpdate::Some(&pids(ids)));
    system.processes().values().filter(|each| is_living(each)).map(id_of).filter(|id| ids.contains(id)).collect()
}

pub(crate) fn is_running(pid: u32) -> bool {
    look(ProcessesToUpdate::Some(&[Pid::from_u32(pid)])).processes().values().any(is_living)
}

/// The process, its parent, and so on up. It is empty if the process has ended.
pub(crate) fn lineage(pid: u32) -> Vec<Process> {
    let mut system = System::new();
    let with_arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    let mut describe = |pid: u32| {
        let pid = Pid::from_u32(pid);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, with_arguments);
        let process = system.process(pid)?;
        let arguments = process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
        Some(Process { id: id_of(process), parent: process.parent().map(Pid::as_u32), arguments })
    };
    // Windows gives numbers out again while children still name them, which can make a circle.
    std::iter::successors(describe(pid), |child| describe(child.parent?)).take(1000).collect()
}

#[cfg(windows)]
pub(super) fn parent_process() -> Option<u32> {
    let own = Pid::from_u32(std::process::id());
    Some(look(ProcessesToUpdate::Some(&[own])).process(own)?.parent()?.as_u32())
}

/// `None` if the process has ended.
#[cfg(windows)]
pub(super) fn is_the_users(pid: u32) -> Option<bool> {
    let both = [pid, std::process::id()].map(Pid::from_u32);
    let mut system = System::new();
    let with_user = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&both), false, with_user);
    Some(system.process(both[0])?.user_id() == system.process(both[1])?.user_id())
}

/// Names this process's namespaces and root folder. Processes in one container have the same.
pub(crate) fn confinement() -> String {
    let kinds =
        if cfg!(target_os = "linux") { &["cgroup", "ipc", "mnt", "net", "pid", "user", "uts"][..] } else { &[] };
    let namespaces = kinds.iter().filter_map(|kind| std::fs::read_link(format!("/proc/self/ns/{kind}")).ok());
    #[cfg(unix)]
    let root = std::fs::metadata("/").map(|root| std::os::unix::fs::MetadataExt::ino(&root)).ok();
    #[cfg(not(unix))]
    let root = ();
    format!("{root:?} {:?}", namespaces.collect::<Vec<_>>())
}

/// Asks first, where the system has a way to ask.
pub(crate) fn end_processes(ids: &[ProcessId]) {
    let start = Instant::now();
    signal(ids, Signal::Term);
    while start.elapsed() < TIME_TO_EXIT && !still_running(ids).is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
    signal(ids, Signal::Kill);
}

impl Process {
    /// Its arguments from `index` on, with the first as a bare file name.
    pub fn run_from(&self, index: usize) -> Option<(String, &[String])> {
        let (program, rest) = self.arguments.get(index..)?.split_first()?;
        Some((Path::new(program).file_name()?.to_string_lossy().into(), rest))
    }
}

fn signal(ids: &[ProcessId], signal: Signal) {
    let system = look(ProcessesToUpdate::Some(&pids(ids)));
    for process in system.processes().values().filter(|each| ids.contains(&id_of(each))) {
        // It fails for a process that has just ended or is another user's, which the next look shows.
        process.kill_with(signal);
    }
}

fn look(which: ProcessesToUpdate) -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
    system
}

fn is_living(process: &sysinfo::Process) -> bool {
    process.status() != ProcessStatus::Zombie
}

fn id_of(process: &sysinfo::Process) -> ProcessId {
    ProcessId { started: process.start_time(), pid: process.pid().as_u32() }
}

fn pids(ids: &[ProcessId]) -> Vec<Pid> {
    ids.iter().map(|id| Pid::from_u32(id.pid)).collect()
}
