//! The first line each way on a local connection. Clients and services of different releases must understand it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Window,
    /// `tiller api`, and so a client on another machine.
    Program,
    Browser,
    /// It gets the events of only the thread that it follows.
    Command,
    /// As `Command`, and all that it starts ends when it leaves.
    Run,
    /// It asks about the service, which that neither keeps going nor replaces.
    #[serde(other)]
    Onlooker,
}

impl Role {
    /// It stays for as long as the user likes, and hears of every thread.
    pub(crate) fn is_viewer(self) -> bool {
        matches!(self, Self::Window | Self::Program | Self::Browser)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub role: Role,
    /// The `tiller` that the client would start as the service.
    pub program: PathBuf,
    pub build: Build,
    pub confinement: String,
    pub environment: Vec<(OsString, OsString)>,
}

/// A later one is newer.
#[derive(Debug, Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) struct Build {
    version: Vec<u64>,
    written: Option<SystemTime>,
}

impl Build {
    pub fn of(program: &Path) -> Self {
        let version = env!("CARGO_PKG_VERSION").split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        Self { version, written: program.metadata().and_then(|file| file.modified()).ok() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Greeting {
    Welcome(Welcome),
    /// The service ends, for the client to start its own.
    MakingWay,
    Refused(Error),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Welcome {
    /// Sentences for the user.
    pub notices: Vec<String>,
    /// Another window is connected.
    pub has_window: bool,
    /// The client is in another container or namespace. It is to start its agents when asked at the socket of this
    /// name, beside the service's.
    pub(crate) adopts_at: Option<String>,
}
