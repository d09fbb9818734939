//! Reaching the service of another machine through the user's own `ssh`.

use std::fmt;
use std::process::Stdio;
use std::str::FromStr;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::pipe::Pipe;
use crate::agents::inherited_environment;
use crate::wire::Welcome;
use crate::{Error, Result};

const MAX_COMPLAINT_BYTES: u64 = 4096;
const FIRST_CALL: &[u8] = b"{\"id\":\"first\",\"command\":\"service_status\"}\n";

/// `USER@HOST`, or whatever else `ssh` takes for a destination.
#[derive(Clone)]
pub struct Host(String);

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        // ssh would take the first for an option.
        let is_wrong = text.starts_with('-') || text.is_empty() || text.contains(char::is_whitespace);
        if is_wrong { Err("write it as USER@HOST, or as a name from your ssh config") } else { Ok(Self(text.into())) }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Host {
    /// Runs `tiller` there. A shell reads the words, so they must be Tiller's own.
    pub fn tiller(&self, words: &[&'static str]) -> Command {
        // Ctrl-C is for Tiller, which needs the link in order to cancel the turn. ssh leaves an ignored signal ignored.
        let mut ssh = crate::os::windowless(if cfg!(unix) { "/bin/sh" } else { "ssh" }.as_ref());
        if cfg!(unix) {
            ssh.args(["-c", r#"trap '' INT; exec ssh "$@""#, "tiller"]);
        }
        ssh.arg(&self.0).arg("tiller").args(words).env_clear().envs(inherited_environment()).kill_on_drop(true);
        ssh
    }

    pub(super) async fn connect(&self) -> Result<Pipe> {
        let unreached = |why: &str| Error::Disconnected(format!("Tiller on {self} cannot be reached. {why}"));
        let mut ssh = self.tiller(&["api", "--stdio"]);
        let spawned = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut ssh = spawned.map_err(|error| unreached(&format!("ssh could not be started: {error}.")))?;
        let (Some(mut to_service), Some(stdout), Some(mut stderr)) =
            (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
        else {
            return Err(unreached("ssh has no pipes."));
        };
        let complaint = tokio::spawn(async move {
            let mut start = Vec::new();
            // A pipe that breaks has nothing more to tell.
            (&mut stderr).take(MAX_COMPLAINT_BYTES).read_to_end(&mut start).await.ok();
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok();
            String::from_utf8_lossy(&start).trim().to_owned()
        });
        let mut from_service = BufReader::with_capacity(64 << 10, stdout);
        let mut line = Vec::new();
        let is_asked = to_service.write_all(FIRST_CALL).await.is_ok();
        // A shell's start-up files may print first.
        while is_asked && matches!(from_service.read_until(b'\n', &mut line).await, Ok(1..)) {
            if String::from_utf8_lossy(&std::mem::take(&mut line)).contains(r#"{"id":"first","result""#) {
                let (from_service, to_service) = (Box::new(from_service), Box::new(to_service));
                return Ok(Pipe { from_service, to_service, welcome: Welcome::default(), carrier: Some(ssh) });
            }
        }
        let status = ssh.wait().await.ok().and_then(|status| status.code());
        let advice = match status {
            Some(127) => format!(" Check that `ssh {self} tiller --version` works."),
            _ => String::new(),
        };
        Err(unreached(&(complaint.await? + &advice)))
    }
}
