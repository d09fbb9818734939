//! A client's side: reaching the service, on this machine or another, and calling it.

mod calls;
mod local;
mod pipe;
mod ssh;

use std::time::Duration;

use serde_json::json;

pub use self::calls::Link;
pub(crate) use self::local::start_service;
pub use self::local::stop_service;
pub use self::pipe::Pipe;
pub use self::ssh::Host;
use crate::service::Folder;
use crate::wire::Role;
use crate::{Home, Result, project_path};

/// Where the service is.
#[derive(Clone)]
pub enum Place {
    Here(Home),
    Host(Host),
}

impl Place {
    /// It starts the service if need be.
    pub async fn link(&self, role: Role) -> Result<Link> {
        let heartbeat = matches!(self, Self::Host(_)).then_some(Duration::from_secs(10));
        Ok(Link::over(self.pipe(role).await?, heartbeat))
    }

    /// `None` if no service runs. Another machine is not asked, since that would start one.
    pub async fn link_if_running(&self, role: Role) -> Result<Option<Link>> {
        let Self::Here(home) = self else { return Ok(None) };
        Ok(local::connect_if_running(home, role).await?.map(|pipe| Link::over(pipe, None)))
    }

    pub async fn pipe(&self, role: Role) -> Result<Pipe> {
        match self {
            Self::Here(home) => local::connect(home, role).await,
            Self::Host(host) => host.connect().await,
        }
    }

    /// The real path of a folder that the user has named. On another machine, `.` is the one with this folder's path,
    /// and any other relative path counts from the user's home there.
    pub async fn folder(&self, link: &Link, path: &str) -> Result<String> {
        match self {
            Self::Here(_) => project_path(path),
            Self::Host(host) => {
                let path = if path == "." { project_path(path)? } else { path.into() };
                let found = link.call::<Folder>("folder_list", json!({ "path": path })).await;
                found.map(|folder| folder.path).map_err(|error| crate::Error::Usage(format!("On {host}: {error}")))
            }
        }
    }
}
