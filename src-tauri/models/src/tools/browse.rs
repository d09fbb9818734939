//! `list_files` and `search`, for lending to an agent on another machine. Results and errors are text for its model.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Failure, finding};
use crate::DeniedReads;
use crate::project::Project;

pub fn list_files(folder: PathBuf, arguments: Value, stop: &CancellationToken) -> Result<String, String> {
    run(folder, arguments, |project, scope| finding::list_files(project, scope, stop))
}

pub fn search(
    folder: PathBuf,
    arguments: Value,
    denied: &DeniedReads,
    stop: &CancellationToken,
) -> Result<String, String> {
    run(folder, arguments, |project, search| finding::search(project, search, denied, stop))
}

fn run<Arguments: DeserializeOwned>(
    folder: PathBuf,
    arguments: Value,
    tool: impl FnOnce(&Project, Arguments) -> Result<String, Failure>,
) -> Result<String, String> {
    let project = Project::open(folder).map_err(|error| error.to_string())?;
    let arguments = serde_json::from_value(arguments).map_err(|error| Failure::Malformed(format!("{error}.")));
    arguments.and_then(|arguments| tool(&project, arguments)).map_err(|failure| failure.to_string())
}
