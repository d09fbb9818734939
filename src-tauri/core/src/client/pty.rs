//! A program in a pseudo-terminal. It and all that it starts end when the [`Pty`] is dropped.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::spawn;
use std::time::Duration;

use parking_lot::Mutex;
use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use ts_rs::TS;

use crate::agents::Environment;
use crate::model::{Tail, TerminalExit};
use crate::{Error, Result};

/// This much of the end of the output is kept for the agent.
pub(super) const KEPT_BYTES: usize = 1 << 20;
const TIME_TO_DRAIN: Duration = Duration::from_millis(500);
/// A reader that has gone away leaves its last read waiting.
const LONGEST_READ: Duration = Duration::from_secs(20);
const WHERE_IS_THE_CURSOR: &str = "\x1b[6n";

pub(super) struct Invocation {
    pub program: OsString,
    pub args: Vec<String>,
    pub environment: Environment,
    pub cwd: PathBuf,
    pub sandbox: Option<Arc<tiller_sandbox::Plan>>,
}

#[derive(Default)]
pub(crate) struct Printed {
    pub tail: Tail<KEPT_BYTES>,
    /// Set after the last output.
    pub exit: Option<TerminalExit>,
}

impl Printed {
    fn since(&self, from: u64) -> TerminalOutput {
        TerminalOutput { text: self.tail.since(from).into(), next: self.tail.end(), ended: self.exit.is_some() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct TerminalOutput {
    /// With its colour codes.
    pub text: String,
    /// Where to read from next.
    pub next: u64,
    pub ended: bool,
}

impl TerminalOutput {
    /// Returns once more than `from` bytes have been printed, or the program has ended.
    pub(crate) async fn after(mut printed: watch::Receiver<Printed>, from: u64) -> Self {
        // An error means that it has ended, which the look below tells.
        printed.wait_for(|printed| printed.exit.is_some() || printed.tail.end() > from).await.ok();
        printed.borrow().since(from)
    }
}

pub(crate) struct Pty {
    process: Option<u32>,
    printed: watch::Receiver<Printed>,
    keys: mpsc::Sender<String>,
    /// `None` once the program has ended, when its process id may be another's.
    running: Arc<Mutex<Option<Running>>>,
}

struct Running {
    master: Box<dyn MasterPty + Send>,
    killer: Box<dyn ChildKiller + Send + Sync>,
}

impl Pty {
    /// `executable` is Tiller's own, which supervises the program.
    pub(super) fn spawn(executable: &Path, invocation: Invocation) -> Result<Self> {
        Self::start(executable, invocation, false)
    }

    /// For a person at a terminal view. What they run there is theirs, and no agent's.
    pub(super) fn spawn_interactive(executable: &Path, invocation: Invocation) -> Result<Self> {
        Self::start(executable, invocation, true)
    }

    fn start(executable: &Path, invocation: Invocation, is_interactive: bool) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::Failed(format!("{} could not be started: {error}.", invocation.program.display()))
        };
        if !invocation.cwd.is_dir() {
            return Err(failed(&format!("{} is not a folder", invocation.cwd.display())));
        }
        let size = PtySize { rows: 30, cols: 100, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).map_err(|error| failed(&error))?;
        let reader = pair.master.try_clone_reader().map_err(|error| failed(&error))?;
        let mut writer = pair.master.take_writer().map_err(|error| failed(&error))?;
        let job = if is_interactive { crate::os::SUPERVISE_SHELL } else { crate::os::SUPERVISE };
        let command = command(executable, job, &invocation).map_err(|error| failed(&error))?;
        let mut child = pair.slave.spawn_command(command).map_err(|error| failed(&error))?;
        drop(pair.slave);
        let process = child.process_id();
        let running = Arc::new(Mutex::new(Some(Running { killer: child.clone_killer(), master: pair.master })));

        let (keys, typed) = mpsc::channel::<String>();
        let (report, printed) = watch::channel(Printed::default());
        // A program that reads nothing would block whoever types.
        spawn(move || typed.iter().try_for_each(|text| writer.write_all(text.as_bytes())));
        let answers = (!is_interactive).then(|| keys.clone());
        let output = report.clone();
        let ending = running.clone();
        let (reading, drained) = mpsc::channel::<()>();
        spawn(move || {
            read(reader, &output, answers.as_ref());
            drop(reading);
        });
        spawn(move || {
            let status = child.wait();
            // On Windows the reader sees no end until the terminal is closed.
            ending.lock().take();
            drained.recv_timeout(TIME_TO_DRAIN).ok();
            report.send_modify(|printed| printed.exit = Some(exit(status)));
        });
        Ok(Self { process, printed, keys, running })
    }

    pub fn printed(&self) -> &watch::Receiver<Printed> {
        &self.printed
    }

    /// Returns once it has printed more than `from` bytes or has ended, or after a while without either.
    pub async fn read(&self, from: u64) -> TerminalOutput {
        let more = tokio::time::timeout(LONGEST_READ, TerminalOutput::after(self.printed.clone(), from)).await;
        more.unwrap_or_else(|_| self.printed.borrow().since(from))
    }

    /// The names of what the program has started, and still runs. This blocks.
    pub fn programs(&self) -> Vec<String> {
        let started = self.process.filter(|_| self.running.lock().is_some()).map(crate::os::started_by);
        started.iter().flatten().filter_map(|process| Some(process.run_from(0)?.0)).collect()
    }

    pub fn type_in(&self, text: String) -> Result<()> {
        self.keys.send(text).map_err(|_| Error::Usage("The command has ended.".into()))
    }

    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        let size = PtySize { rows, cols, ..PtySize::default() };
        let resized = self.running.lock().as_ref().map_or(Ok(()), |running| running.master.resize(size));
        resized.map_err(|error| Error::Failed(format!("The terminal could not be resized: {error}.")))
    }

    pub fn kill(&self) {
        if let Some(Err(error)) = self.running.lock().as_mut().map(|running| running.killer.kill()) {
            tracing::info!(%error, "a command could not be ended");
        }
    }

    pub fn ended(&self) -> impl Future<Output = Option<TerminalExit>> + use<> {
        let mut printed = self.printed.clone();
        async move { printed.wait_for(|printed| printed.exit.is_some()).await.ok()?.exit.clone() }
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.kill();
    }
}

fn command(
    executable: &Path,
    job: &str,
    Invocation { program, args, environment, cwd, sandbox }: &Invocation,
) -> io::Result<CommandBuilder> {
    let mut command = CommandBuilder::from_argv(vec![executable.into(), job.into(), program.clone()]);
    command.args(args);
    command.cwd(cwd);
    command.env_clear();
    let mut environment = environment.clone();
    environment.extend([("PWD".into(), cwd.into()), ("TERM".into(), "xterm-256color".into())]);
    for (name, value) in crate::os::for_supervisor(environment, sandbox.as_deref())? {
        command.env(name, value);
    }
    Ok(command)
}

fn read(mut reader: impl Read, printed: &watch::Sender<Printed>, keys: Option<&mpsc::Sender<String>>) {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut bytes = vec![0; 16 << 10];
    while let Ok(length @ 1..) = reader.read(&mut bytes) {
        let mut text = String::with_capacity(3 * length + 16);
        let _fits = decoder.decode_to_string(&bytes[..length], &mut text, false);
        // The Windows console, and some programs, wait for this answer though no terminal view is open.
        if let Some(keys) = keys.filter(|_| text.contains(WHERE_IS_THE_CURSOR)) {
            keys.send("\x1b[1;1R".into()).ok();
            text = text.replace(WHERE_IS_THE_CURSOR, "");
        }
        printed.send_modify(|printed| printed.tail.push(&text));
    }
}

fn exit(status: io::Result<portable_pty::ExitStatus>) -> TerminalExit {
    match status {
        Ok(status) => {
            let signal = status.signal().map(str::to_owned);
            TerminalExit { code: signal.is_none().then(|| status.exit_code().into()), signal }
        }
        Err(error) => TerminalExit { code: None, signal: Some(error.to_string()) },
    }
}
