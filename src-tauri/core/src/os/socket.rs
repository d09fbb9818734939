//! How a client on this machine reaches the service: a socket in a folder that only the user can enter.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net as blocking;
use std::path::Path;
use std::process::{Child, Command};

pub(crate) type Stream = tokio::net::UnixStream;
pub(crate) type Accepted = Stream;

/// A socket's address has room for 104 bytes on macOS, and 108 on Linux.
const LONGEST_PATH: usize = 100;

pub(crate) struct Listener(tokio::net::UnixListener);

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let listener = bind_blocking(path)?;
        listener.set_nonblocking(true)?;
        listener.try_into().map(Self)
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        Ok(self.0.accept().await?.0)
    }
}

/// It takes the place of a socket that a dead process has left.
pub(super) fn bind_blocking(path: &Path) -> io::Result<blocking::UnixListener> {
    std::fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    let listener = by_short_path(path, |path| blocking::UnixListener::bind(path))?;
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).map(|()| listener)
}

pub(super) fn connect_blocking(path: &Path) -> io::Result<blocking::UnixStream> {
    by_short_path(path, |path| blocking::UnixStream::connect(path))
}

pub(crate) async fn connect(path: &Path) -> io::Result<Stream> {
    unblocked(connect_blocking(path)?)
}

/// Starts the service with a connection to us as its stdin, which works even where no socket can be made.
pub(crate) fn start_connected(service: &mut Command) -> io::Result<(Child, Option<Stream>)> {
    let (ours, theirs) = blocking::UnixStream::pair()?;
    let child = service.stdin(OwnedFd::from(theirs)).spawn();
    // The command would keep its end open, and hide the service's death.
    service.stdin(std::process::Stdio::null());
    Ok((child?, Some(unblocked(ours)?)))
}

pub(crate) fn start(service: &mut Command) -> io::Result<Child> {
    service.spawn()
}

/// Frees the service of its starter's terminal and files, and returns the connection to it. Call this first thing.
#[allow(unsafe_code)]
pub(crate) fn detach() -> io::Result<Option<blocking::UnixStream>> {
    rustix::process::setsid().ok();
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // A lock or a pipe that a script passed down would stay open for as long as the service runs.
    for fd in open.into_iter().filter(|fd| *fd > 2 && Path::new(&format!("/dev/fd/{fd}")).exists()) {
        // SAFETY: this process has one thread and has opened nothing yet, so no value owns the descriptor.
        unsafe { rustix::io::close(fd) };
    }
    let starter = blocking::UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(starter.local_addr().is_ok().then_some(starter))
}

pub(crate) async fn meet(starter: blocking::UnixStream) -> io::Result<Accepted> {
    unblocked(starter)
}

fn unblocked(stream: blocking::UnixStream) -> io::Result<Stream> {
    stream.set_nonblocking(true)?;
    stream.try_into()
}

/// `None` if that process is out of sight, as in another container.
pub(crate) fn peer_process(stream: &Accepted) -> Option<u32> {
    stream.peer_cred().ok()?.pid()?.try_into().ok().filter(|pid| *pid != 0)
}

fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let (Some(folder), Some(name), true) = (path.parent(), path.file_name(), path.as_os_str().len() > LONGEST_PATH)
    else {
        return open(path);
    };
    if cfg!(target_os = "linux") {
        let folder = std::fs::File::open(folder)?;
        return open(&Path::new("/proc/self/fd").join(std::os::fd::AsRawFd::as_raw_fd(&folder).to_string()).join(name));
    }
    let scratch = tempfile::tempdir_in("/tmp")?;
    std::os::unix::fs::symlink(folder, scratch.path().join("to"))?;
    open(&scratch.path().join("to").join(name))
}
