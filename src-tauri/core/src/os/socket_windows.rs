//! How a client on this machine reaches the service: a named pipe, which by default only its owner can write to.

use std::convert::Infallible;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use sha2::{Digest, Sha256};
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

pub(crate) type Stream = NamedPipeClient;
pub(crate) type Accepted = NamedPipeServer;

const DETACHED_PROCESS: u32 = 0x8;

pub(crate) struct Listener {
    name: String,
    next: NamedPipeServer,
}

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let name = pipe_name(path);
        Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&name)?, name })
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        self.next.connect().await?;
        Ok(std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }
}

pub(crate) async fn connect(path: &Path) -> io::Result<Stream> {
    ClientOptions::new().open(pipe_name(path))
}

/// The starter connects as any other client does.
pub(crate) fn start_connected(service: &mut Command) -> io::Result<(Child, Option<Stream>)> {
    Ok((service.stdin(Stdio::null()).creation_flags(DETACHED_PROCESS).spawn()?, None))
}

pub(crate) fn detach() -> io::Result<Option<Infallible>> {
    Ok(None)
}

pub(crate) fn unblocked(never: Infallible) -> io::Result<Accepted> {
    match never {}
}

#[allow(unsafe_code)]
pub(crate) fn peer_process(stream: &Accepted) -> Option<u32> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetNamedPipeClientProcessId(pipe: std::os::windows::io::RawHandle, pid: *mut u32) -> i32;
    }
    let mut pid = 0;
    // SAFETY: the handle is open, and `pid` outlives the call.
    let found =
        unsafe { GetNamedPipeClientProcessId(std::os::windows::io::AsRawHandle::as_raw_handle(stream), &mut pid) };
    (found != 0).then_some(pid)
}

fn pipe_name(path: &Path) -> String {
    format!(r"\\.\pipe\tiller-{}", hex::encode(Sha256::digest(path.to_string_lossy().to_lowercase())))
}
