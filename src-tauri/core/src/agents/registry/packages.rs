//! Installing what the registry lists for npx or uvx. It is fetched once, so the agent starts fast and offline.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::index::InstallMethod;
use crate::agents::jobs::{Job, cancelled};
use crate::agents::program::locate_from_home;
use crate::config::load_json;
use crate::model::first_line;
use crate::os::Environment;
use crate::{Error, Result};

const KEPT_LINES: usize = 12;

/// The program that installs this way, or what the user has to get first.
pub(super) fn installer(method: InstallMethod, environment: &Environment) -> Result<PathBuf, &'static str> {
    let (command, advice) = match method {
        InstallMethod::Uvx => ("uv", "It needs uv, which was not found. Install uv first."),
        _ => ("npm", "It needs npm, which was not found. Install Node.js first."),
    };
    environment.get(OsStr::new("PATH")).and_then(|path| locate_from_home(command, path).ok()).ok_or(advice)
}

/// Returns the program's path. `executable` is the supervisor that runs the installer.
pub(super) async fn install(
    executable: &Path,
    environment: &Environment,
    method: InstallMethod,
    package: &str,
    folder: &Path,
    job: &Job,
) -> Result<PathBuf> {
    let installer = installer(method, environment).map_err(|advice| Error::Usage(advice.into()))?;
    let mut command = crate::os::supervised(executable, &installer);
    command.env_clear().envs(environment).env("NO_COLOR", "1").current_dir(folder);
    if method == InstallMethod::Uvx {
        command.env("UV_TOOL_DIR", folder.join("tools")).env("UV_TOOL_BIN_DIR", folder.join("bin"));
        run(command.args(["tool", "install", "--", package]), "uv", job).await?;
    } else {
        // npm 12 skips install scripts, and an agent whose packages need theirs would be broken. Those packages run as
        // the user once the agent starts, so their scripts get nothing more. The user's `ignore-scripts` still wins.
        command.env("npm_config_dangerously_allow_all_scripts", "true");
        command.args(["install", "--save", "--no-audit", "--no-fund", "--loglevel=http", "--prefix"]).arg(folder);
        run(command.args(["--", package]), "npm", job).await?;
    }
    let program = if method == InstallMethod::Uvx { uv_program(package, folder) } else { npm_program(folder) };
    program.ok_or_else(|| Error::Failed(format!("The package {package} does not say which program to run.")))
}

async fn run(command: &mut Command, name: &str, job: &Job) -> Result<()> {
    let lost = |error| Error::Failed(format!("{name} could not be run: {error}."));
    job.report(&format!("Running {name}"), 0, None);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(lost)?;
    // Closing this makes the supervisor end the installer and all that it started.
    let lifeline = child.stdin.take();
    let mut last = VecDeque::new();
    let follow = async {
        let mut lines = BufReader::new(child.stderr.take().ok_or(std::io::ErrorKind::BrokenPipe)?).split(b'\n');
        let mut fetched = 0;
        while let Some(line) = lines.next_segment().await? {
            let line = first_line(&String::from_utf8_lossy(&line), 300);
            // These name the package registry, with any credentials in its address.
            if line.starts_with("npm http") {
                fetched += 1;
                job.report(&format!("Running {name}: {fetched} fetched"), 0, None);
            } else if !line.is_empty() {
                last.push_back(line);
                last.drain(..last.len().saturating_sub(KEPT_LINES));
            }
        }
        child.wait().await
    };
    let Some(status) = job.cancel.run_until_cancelled(follow).await else {
        drop(lifeline);
        #[cfg(windows)]
        child.start_kill().map_err(lost)?;
        child.wait().await.map_err(lost)?;
        return Err(cancelled());
    };
    if status.map_err(lost)?.success() {
        return Ok(());
    }
    Err(Error::Failed(format!("{name} failed.\n{}", Vec::from(last).join("\n"))))
}

/// The one that npx would run: the package's only program, or the one named like it.
fn npm_program(folder: &Path) -> Option<PathBuf> {
    let own = load_json::<Value>(&folder.join("package.json"))?;
    let modules = folder.join("node_modules");
    let package = own["dependencies"].as_object()?.keys().next()?;
    let manifest = load_json::<Value>(&modules.join(package).join("package.json"))?;
    let unscoped = package.rsplit('/').next()?;
    let name = match manifest["bin"].as_object().filter(|programs| !programs.contains_key(unscoped)) {
        Some(programs) => programs.iter().next().filter(|(_, file)| programs.values().all(|it| it == *file))?.0,
        None => unscoped,
    };
    which::which_in(name, Some(modules.join(".bin")), folder).ok()
}

/// The one that uvx would run, or else the only one.
fn uv_program(package: &str, folder: &Path) -> Option<PathBuf> {
    let name = package.split(['@', '=', '<', '>', '~', '!', '[', ' ']).next()?;
    let bin = folder.join("bin");
    which::which_in(name, Some(&bin), folder).ok().or_else(|| {
        let programs: Vec<_> = std::fs::read_dir(&bin).ok()?.flatten().collect();
        if let [only] = programs.as_slice() { Some(only.path()) } else { None }
    })
}
