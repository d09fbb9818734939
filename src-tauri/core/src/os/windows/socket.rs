//! How a client on this machine reaches the service: a named pipe, which by default only its owner can write to.

use std::ffi::OsString;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{ERROR_PIPE_BUSY, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Pipes::{GetNamedPipeClientProcessId, GetNamedPipeServerProcessId};
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

use crate::os::processes::is_the_users;

pub(crate) type Stream = NamedPipeClient;
pub(crate) type Accepted = NamedPipeServer;

const PAUSE: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Listener {
    name: String,
    next: NamedPipeServer,
}

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let name = pipe_name(&path.to_string_lossy());
        Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&name)?, name })
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        let connected = self.next.connect().await;
        // One that failed is replaced too, or it would fail again.
        let taken = std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?);
        connected.map(|()| taken)
    }
}

pub(crate) async fn connect(path: &Path) -> io::Result<Stream> {
    let name = pipe_name(&path.to_string_lossy());
    let in_turn = async {
        loop {
            match open(&name) {
                Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => tokio::time::sleep(PAUSE).await,
                opened => return opened,
            }
        }
    };
    tokio::time::timeout(PATIENCE, in_turn).await?
}

/// Any user can make a pipe of any name, and a client's greeting holds its environment.
#[allow(unsafe_code)]
fn open(name: &str) -> io::Result<Stream> {
    let stream = ClientOptions::new().open(name)?;
    let mut server = 0;
    // SAFETY: the handle is open, and `server` outlives the call.
    if unsafe { GetNamedPipeServerProcessId(stream.as_raw_handle(), &mut server) } == 0 {
        return Err(io::Error::last_os_error());
    }
    match is_the_users(server) {
        Some(true) => Ok(stream),
        Some(false) => Err(io::Error::new(io::ErrorKind::PermissionDenied, "its pipe is another user's")),
        None => Err(io::ErrorKind::NotFound.into()),
    }
}

/// Starts the service with a pipe for us alone, on which it can say why it does not start.
pub(crate) fn start_connected(service: &mut Command) -> io::Result<(Child, Option<Stream>)> {
    let name = pipe_name(&crate::new_id());
    let mut child = start(service.arg(&name))?;
    loop {
        match open(&name) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if child.try_wait()?.is_none() => std::thread::sleep(PAUSE),
            opened => return Ok((child, opened.ok())),
        }
    }
}

/// A child inherits every handle that allows it, so the service would hold the pipe of `tiller run | more` open.
#[allow(unsafe_code)]
pub(crate) fn start(service: &mut Command) -> io::Result<Child> {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: no pointer is passed. It fails for a handle that is absent, which nobody inherits.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    service.creation_flags(DETACHED_PROCESS).spawn()
}

/// Returns the name of the starter's pipe.
pub(crate) fn detach() -> io::Result<Option<OsString>> {
    Ok(std::env::args_os().nth(2))
}

pub(crate) async fn meet(starter: OsString) -> io::Result<Accepted> {
    let pipe = ServerOptions::new().first_pipe_instance(true).create(starter)?;
    tokio::time::timeout(PATIENCE, pipe.connect()).await?.map(|()| pipe)
}

#[allow(unsafe_code)]
pub(crate) fn peer_process(stream: &Accepted) -> Option<u32> {
    let mut client = 0;
    // SAFETY: the handle is open, and `client` outlives the call.
    (unsafe { GetNamedPipeClientProcessId(stream.as_raw_handle(), &mut client) } != 0).then_some(client)
}

fn pipe_name(key: &str) -> String {
    format!(r"\\.\pipe\tiller-{}", hex::encode(Sha256::digest(key.replace('/', "\\").to_lowercase())))
}
