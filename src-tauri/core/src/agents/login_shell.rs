//! Reads the environment of an interactive login shell. Only an interactive one runs the rc file where nvm lives.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::os::Environment;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 8 << 20;
/// The markers set the variables apart from whatever the rc files print.
const SCRIPT: &str = r"printf '\000TILLER-BEGIN\000'; /usr/bin/env -0; printf 'TILLER-END\000'";
/// These describe that shell, not the user's set-up.
const SHELL_STATE: &[&[u8]] = &[b"PWD", b"OLDPWD", b"SHLVL", b"_"];

pub(super) async fn environment(own: &Environment, executable: &std::path::Path) -> Option<Environment> {
    let shell = own.get(OsStr::new("SHELL"))?;
    match tokio::time::timeout(TIME_LIMIT, ask(shell, own, executable)).await {
        Ok(Ok(environment)) => return Some(environment),
        Ok(Err(error)) => tracing::warn!(?shell, %error, "the login shell gave no environment"),
        Err(_) => tracing::warn!(?shell, "the login shell took too long to start"),
    }
    None
}

async fn ask(shell: &OsStr, own: &Environment, executable: &std::path::Path) -> std::io::Result<Environment> {
    // Supervised, so that a shell that hangs is ended, and cannot take over our terminal.
    let mut child = crate::os::supervised(executable, "/bin/sh".as_ref())
        .args(["-c".as_ref(), r#"exec "$0" -i -l -c "$1" </dev/null"#.as_ref(), shell, SCRIPT.as_ref()])
        .env_clear()
        .envs(own)
        .env(crate::os::LEAVE_DAEMONS, "1")
        .current_dir(dirs::home_dir().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let output = child.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?;
    let mut records = BufReader::new(output.take(MAX_BYTES)).split(0);
    while records.next_segment().await?.is_some_and(|record| record != b"TILLER-BEGIN") {}
    let mut environment = Environment::new();
    while let Some(record) = records.next_segment().await? {
        let mut halves = record.splitn(2, |byte| *byte == b'=');
        match (halves.next(), halves.next()) {
            (Some(b"TILLER-END"), None) => return Ok(environment),
            (Some(name), Some(value)) if !SHELL_STATE.contains(&name) => {
                environment.insert(OsStr::from_bytes(name).into(), OsStr::from_bytes(value).into());
            }
            _ => {}
        }
    }
    Err(std::io::ErrorKind::UnexpectedEof.into())
}
