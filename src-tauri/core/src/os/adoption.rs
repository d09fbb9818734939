//! Runs a program in a client's container or namespace, where the service is not.
//!
//! The service starts its supervisor as ever. That one only stands in: it hands its stdio to the client, and ends as
//! the program does. The client starts the real supervisor.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use rustix::process::{Pid, Signal};
use serde::{Deserialize, Serialize};

use super::child::{ADOPT, ADOPTER, SUPERVISE};
use super::socket::{bind_blocking, connect_blocking};
use super::supervisor::end_like;

#[derive(Serialize, Deserialize)]
struct Order {
    words: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    folder: PathBuf,
}

/// The client's side. From now on it starts all that is ordered at `socket`. `executable` is Tiller's own.
pub(crate) fn offer(socket: &Path, executable: PathBuf) -> io::Result<()> {
    let listener = bind_blocking(socket)?;
    std::thread::spawn(move || {
        for stand_in in listener.incoming().flatten() {
            // A process of its own, so that the stand-in learns of the end even if the client is killed.
            // If it does not start, the stand-in finds its connection closed, and says so.
            let mut adopter = Command::new(&executable);
            if let Ok(mut adopter) = adopter.arg0("tiller").arg(ADOPT).stdin(OwnedFd::from(stand_in)).spawn() {
                std::thread::spawn(move || adopter.wait());
            }
        }
    });
    Ok(())
}

pub(crate) fn stand_in(socket: &Path, words: Vec<OsString>) -> io::Result<ExitCode> {
    let gone = || io::Error::other("The `tiller run` that was to start this program has ended.");
    let mut adopter = connect_blocking(socket).map_err(|_| gone())?;
    let stdio = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
    let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut files = SendAncillaryBuffer::new(&mut room);
    files.push(SendAncillaryMessage::ScmRights(&stdio));
    sendmsg(&adopter, &[IoSlice::new(b" ")], &mut files, SendFlags::empty())?;
    rustix::stdio::dup2_stdout(std::fs::File::open("/dev/null")?)?;
    let environment = std::env::vars_os().filter(|(name, _)| name != ADOPTER).collect();
    let order = Order { words, environment, folder: std::env::current_dir()? };
    adopter.write_all((serde_json::to_string(&order)? + "\n").as_bytes())?;
    let (signal, code) = serde_json::from_reader(adopter).map_err(|_| gone())?;
    end_like(signal, code)
}

/// Stdin is the connection to the stand-in.
pub(crate) fn adopt(executable: &Path) -> io::Result<ExitCode> {
    // Ctrl-C is for the client alone.
    rustix::process::setsid()?;
    let mut stand_in = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut files = RecvAncillaryBuffer::new(&mut room);
    recvmsg(&stand_in, &mut [IoSliceMut::new(&mut [0])], &mut files, RecvFlags::empty())?;
    let Some(RecvAncillaryMessage::ScmRights(stdio)) = files.drain().next() else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let stdio: Vec<_> = stdio.map(|file| file.try_clone()).collect::<Result<_, _>>()?;
    let [stdin, stdout, stderr] = stdio.try_into().map_err(|_| io::ErrorKind::InvalidData)?;
    let mut orders = BufReader::new(stand_in.try_clone()?);
    let mut order = String::new();
    orders.read_line(&mut order)?;
    let Order { words, environment, folder } = serde_json::from_str(&order)?;
    let mut supervisor = Command::new(executable)
        .arg0("tiller")
        .arg(SUPERVISE)
        .args(words)
        .env_clear()
        .envs(environment)
        .current_dir(folder)
        .stdin(stdin)
        .stdout(stdout)
        .stderr(stderr)
        .spawn()?;
    let pid = Pid::from_child(&supervisor);
    std::thread::spawn(move || {
        // Nothing more comes, so the read returns when the stand-in is ended.
        orders.read_exact(&mut [0]).ok();
        rustix::process::kill_process(pid, Signal::TERM)
    });
    let status = supervisor.wait()?;
    // A stand-in that was ended needs no report.
    stand_in.write_all(serde_json::to_string(&(status.signal(), status.code()))?.as_bytes()).ok();
    Ok(ExitCode::SUCCESS)
}
