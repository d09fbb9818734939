//! Reaching the service of a home on this machine, and starting it.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use tiller_models::Network;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::calls::Link;
use super::pipe::Pipe;
use crate::agents::inherited_environment;
use crate::config::looks_secret;
use crate::os::socket::{self, Stream};
use crate::os::{Environment, FileLock, confinement, installed_program, is_running};
use crate::service::ServiceStatus;
use crate::wire::{Build, Greeting, Hello, Role, SERVICE, Welcome};
use crate::{Error, Home, Result};

const MAX_STARTS: u32 = 8;
const PAUSE: Duration = Duration::from_millis(10);
/// Where the service looks for git, before it looks where its starter would.
const SYSTEM_PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:";

pub(super) async fn connect(home: &Home, role: Role) -> Result<Pipe> {
    for start in 0..MAX_STARTS {
        if let Some(pipe) = connect_if_running(home, role).await? {
            return Ok(pipe);
        }
        match start_service(&installed_program("tiller")?, true)? {
            Some(stream) => {
                if let Some(pipe) = greet(stream, home, role).await? {
                    return Ok(pipe);
                }
            }
            None => tokio::time::sleep(PAUSE * (1 << start)).await,
        }
    }
    Err(Error::Failed(format!("Tiller's service does not start. The log in {} may say why.", home.logs().display())))
}

pub(super) async fn connect_if_running(home: &Home, role: Role) -> Result<Option<Pipe>> {
    match socket::connect(&home.socket()).await {
        Ok(stream) => greet(stream, home, role).await,
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(Error::io("reach", &home.socket(), error)),
        Err(_) => Ok(None),
    }
}

/// Returns once the service is gone. False if none was running.
pub async fn stop_service(home: &Home) -> Result<bool> {
    let mut stopped = None;
    // One that is starting or ending holds the seat, and has no socket.
    let start = Instant::now();
    while stopped.is_none() {
        match connect_if_running(home, Role::Onlooker).await? {
            Some(pipe) => stopped = stop(Link::over(pipe, None)).await?,
            None if !home.seat().exists() || FileLock::try_take(&home.seat())?.is_some() => return Ok(false),
            None if start.elapsed() < Duration::from_secs(30) => tokio::time::sleep(PAUSE).await,
            None => {
                return Err(Error::Failed(
                    "Tiller's service does not answer. End its process, `tiller __service`.".into(),
                ));
            }
        }
    }
    Ok(true)
}

/// `None` if it was ending anyway.
async fn stop(link: Link) -> Result<Option<()>> {
    let asked = async {
        let status = link.call::<ServiceStatus>("service_status", json!({})).await?;
        link.call::<()>("service_stop", json!({})).await.map(|()| status.pid)
    };
    let pid = match asked.await {
        Err(Error::Disconnected(_)) => return Ok(None),
        pid => pid?,
    };
    while link.next_event().await.is_some() {}
    // From another container, the number may be some other process's.
    let start = Instant::now();
    while is_running(pid) && start.elapsed() < Duration::from_secs(12) {
        tokio::time::sleep(PAUSE).await;
    }
    Ok(Some(()))
}

/// Returns the first connection to it, if one is asked for and the service has not ended at once.
pub(crate) fn start_service(program: &Path, connects: bool) -> Result<Option<Stream>> {
    let mut service = Command::new(program);
    service.arg(SERVICE).env_clear().envs(for_service(inherited_environment()));
    // It must hold no folder that the user may want to remove or unmount.
    service.current_dir(dirs::home_dir().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into()));
    service.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let started =
        if connects { socket::start_connected(&mut service) } else { socket::start(&mut service).map(|it| (it, None)) };
    let (mut child, stream) = started.map_err(|error| Error::io("start", program, error))?;
    std::thread::spawn(move || child.wait());
    Ok(stream)
}

/// Leaves out what a library or git would read by itself, and so apply to every caller.
fn for_service(mut environment: Environment) -> Environment {
    environment.retain(|name, _| {
        let name = name.to_string_lossy().to_uppercase();
        !(Network::VARIABLES.contains(&&*name) || name.starts_with("GIT_") || name == "TMPDIR" || looks_secret(&name))
    });
    if let Some(home) = environment.get_mut(OsStr::new("TILLER_HOME"))
        && let Ok(whole) = std::path::absolute(&home)
    {
        *home = whole.into();
    }
    if cfg!(unix) {
        let own = environment.remove(OsStr::new("PATH")).unwrap_or_default();
        environment.insert("PATH".into(), OsString::from_iter([SYSTEM_PATH.into(), own]));
    }
    environment
}

/// `None` if the service is ending.
async fn greet(stream: Stream, home: &Home, role: Role) -> Result<Option<Pipe>> {
    let program = installed_program("tiller")?;
    let environment = inherited_environment().into_iter().collect();
    let hello = Hello { role, build: Build::of(&program), confinement: confinement(), program, environment };
    let (from_service, mut to_service) = tokio::io::split(stream);
    let mut from_service = BufReader::with_capacity(64 << 10, from_service);
    let mut line = String::new();
    let sent = to_service.write_all((serde_json::to_string(&hello)? + "\n").as_bytes()).await;
    if sent.is_err() || !matches!(from_service.read_line(&mut line).await, Ok(1..)) {
        return Ok(None);
    }
    match serde_json::from_str(&line)? {
        Greeting::Welcome(welcome) => {
            adopt_if_asked(home, &welcome)?;
            Ok(Some(Pipe {
                from_service: Box::new(from_service),
                to_service: Box::new(to_service),
                welcome,
                carrier: None,
            }))
        }
        Greeting::MakingWay => Ok(None),
        Greeting::Refused(error) => Err(error),
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn adopt_if_asked(home: &Home, welcome: &Welcome) -> Result<()> {
    #[cfg(unix)]
    if let Some(socket) = welcome.adopts_at.as_ref().map(|name| home.locks().join(name)) {
        crate::os::adoption::offer(&socket, crate::os::own_program()?)
            .map_err(|error| Error::io("create", &socket, error))?;
    }
    Ok(())
}
