//! Starting a program under a plan.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::fs::{CWD, MemfdFlags, Mode, OFlags, ResolveFlags, memfd_create, openat2};

use crate::filter::filter;
use crate::plan::{Mount, Plan};
use crate::tripwire::Tripwire;
use crate::variables::{INSIDE, PLAN};

/// The network is not among them, since an agent needs its provider.
const NAMESPACES: [&str; 6] =
    ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"];
const ROOT: [&str; 7] = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

/// The sandbox that this process was told to start its program in.
pub struct Confined(Plan);

/// Fails with bubblewrap's own words if it cannot make a sandbox on this machine.
pub fn try_out(bubblewrap: &Path) -> Result<(), String> {
    // What Tiller reads and writes for the program rests on this call.
    openat2(CWD, "/", OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
        .map_err(|error| format!("it needs openat2, from Linux 5.6 ({error})"))?;
    let mut command = Command::new(bubblewrap);
    let output =
        command.args(NAMESPACES).args(ROOT).args(["/bin/sh", "-c", ":"]).env_clear().stdin(Stdio::null()).output();
    let output = output.map_err(|error| error.to_string())?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().into()) }
}

impl Confined {
    /// `None` unless the environment came from [`Plan::wrap`].
    pub fn from_environment() -> io::Result<Option<Self>> {
        Ok(std::env::var_os(PLAN)
            .map(|plan| serde_json::from_slice(plan.as_bytes()))
            .transpose()?
            .map(|plan: Plan| Self(plan.frozen())))
    }

    /// Call it before `spawn`.
    pub fn tripwire(&self) -> io::Result<Tripwire> {
        Tripwire::around(&self.0)
    }

    /// For a process with one thread, since the child inherits files.
    pub fn spawn(&self, program: &OsStr, args: impl Iterator<Item = OsString>) -> io::Result<Child> {
        let mut options = Options::default();
        options.add(NAMESPACES).add(ROOT);
        // Without it root cannot make a sandbox within this one, as Codex does. It counts only in here.
        if rustix::process::getuid().is_root() {
            options.add(["--cap-add", "CAP_SETFCAP"]);
        }
        self.mount(&mut options)?;
        for (name, value) in std::env::vars_os() {
            if let Some(name) = name.as_bytes().strip_prefix(INSIDE.as_bytes()) {
                options.add(["--setenv".as_ref(), OsStr::from_bytes(name), &value]);
            }
        }
        options.add(["--chdir".as_ref(), std::env::current_dir()?.as_path()]);
        // Any user can read a command line, and variables hold keys.
        let files = [inheritable(&options.0)?, inheritable(&filter().map_err(io::Error::other)?)?];
        let [options, filter] = files.each_ref().map(|file| file.as_raw_fd().to_string());
        Command::new(&self.0.bubblewrap)
            .env_clear()
            .args(["--args", &options, "--seccomp", &filter, "--"])
            .arg(program)
            .args(args)
            .spawn()
    }

    fn mount(&self, options: &mut Options) -> io::Result<()> {
        let Plan { mounts, empty_file, .. } = &self.0;
        let mut hidden_folders = Vec::new();
        for (index, (at, mount)) in mounts.iter().enumerate() {
            let around = mounts[..index].iter().rfind(|(other, _)| at.starts_with(other));
            if let Some((top, Mount::Private(folder))) = around {
                clear_links(folder, at.strip_prefix(top).unwrap_or(at))?;
            }
            let (flag, source) = match mount {
                Mount::System => continue,
                // It has been deleted since, or the user has put a link there.
                _ if !at.exists() => continue,
                Mount::ReadOnly | Mount::Guarded => ("--ro-bind", at),
                Mount::Writable => ("--bind", at),
                Mount::Private(folder) => ("--bind", folder),
                Mount::Copy { to, without_logins } => ("--bind", copy(at, to, *without_logins).map(|()| to)?),
                Mount::Hidden if at.is_dir() => {
                    options.add(["--tmpfs".as_ref(), at.as_path()]);
                    hidden_folders.push(at);
                    continue;
                }
                Mount::Frozen => {
                    options.add(["--tmpfs".as_ref(), at.as_path()]);
                    self.show_entries(at, options)?;
                    hidden_folders.push(at);
                    continue;
                }
                Mount::Hidden => ("--ro-bind", empty_file),
            };
            options.add([flag.as_ref(), source.as_path(), at]);
        }
        for folder in hidden_folders {
            options.add(["--remount-ro".as_ref(), folder.as_path()]);
        }
        Ok(())
    }

    /// But for those that have a mount of their own.
    fn show_entries(&self, folder: &Path, options: &mut Options) -> io::Result<()> {
        for path in folder.read_dir()?.flatten().map(|entry| entry.path()) {
            if let Ok(target) = path.read_link() {
                options.add(["--symlink".as_ref(), target.as_path(), &path]);
            } else if path.exists() && self.0.mount_of(&path).is_none_or(|(at, _)| *at != path) {
                options.add(["--ro-bind-try".as_ref(), path.as_path(), &path]);
            }
        }
        Ok(())
    }
}

/// As bubblewrap reads them from a file.
#[derive(Default)]
struct Options(Vec<u8>);

impl Options {
    fn add(&mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        words.into_iter().for_each(|word| self.0.extend(word.as_ref().as_bytes().iter().chain(&[0])));
        self
    }
}

fn inheritable(content: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("sandbox", MemfdFlags::empty())?);
    file.write_all(content).and_then(|()| file.rewind()).map(|()| file)
}

/// Bubblewrap would follow a link that an earlier program left where a mount is to go.
fn clear_links(folder: &Path, relative: &Path) -> io::Result<()> {
    let mut path = folder.to_owned();
    for name in relative {
        path.push(name);
        if path.is_symlink() {
            return fs::remove_file(path);
        }
    }
    Ok(())
}

/// A sandbox that is running keeps the copy that it has.
fn copy(from: &Path, to: &Path, without_logins: bool) -> io::Result<()> {
    let is_login = |line: &str| ["auth", "token", "password"].iter().any(|word| line.to_lowercase().contains(word));
    let content = fs::read(from)?;
    let lines = content.split_inclusive(|byte| *byte == b'\n');
    let folder = to.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(
        &lines.filter(|line| !without_logins || !is_login(&String::from_utf8_lossy(line))).collect::<Vec<_>>().concat(),
    )?;
    Ok(file.persist(to).map(drop)?)
}
