//! Tiller's project tools. Reads and writes reach the thread as `fs/*` requests, so a write gets the diff card.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol::{Error, ErrorCode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tiller_models::DeniedReads;
use tiller_models::lent::{Failure, File, FileCall, FileResult, FindCall, LentCall, Seen};
use tokio_util::sync::CancellationToken;

use super::thread_line::ThreadLine;
use crate::model::Lenient;

pub(crate) struct ProjectTools {
    /// A real path.
    project: PathBuf,
    thread: ThreadLine,
    /// What the agent has seen of each file through these tools, by real path.
    seen: Mutex<HashMap<String, Seen>>,
}

/// Why a call failed, in words for the model.
pub(super) struct Refusal {
    pub text: String,
}

struct ProjectFile<'a> {
    tools: &'a ProjectTools,
    real_path: &'a str,
}

impl ProjectTools {
    pub(in crate::acp) fn new(project: PathBuf, thread: ThreadLine) -> Self {
        Self { project, thread, seen: Mutex::default() }
    }

    /// `None` if there is no such tool.
    pub(super) async fn call(&self, name: &str, arguments: &Value) -> Option<Result<String, Refusal>> {
        Some(match LentCall::parse(name, arguments)? {
            Ok(LentCall::File(call)) => self.use_file(call).await,
            Ok(LentCall::Find(call)) => self.find(call).await,
            Err(failure) => Err(failure.into()),
        })
    }

    async fn use_file(&self, call: FileCall) -> Result<String, Refusal> {
        let real_path = self.confine(call.path()).await?;
        // The agent may remember the file from before a reconnect, so one with no record has to be read first.
        let seen = self.seen.lock().get(&real_path).cloned().unwrap_or_else(Seen::unrecorded);
        let FileResult { text, sighting } =
            call.run(&mut ProjectFile { tools: self, real_path: &real_path }, &seen).await;
        if let Some(sighting) = sighting {
            self.seen.lock().entry(real_path).or_insert_with(Seen::unrecorded).add(sighting);
        }
        text
    }

    async fn find(&self, call: FindCall) -> Result<String, Refusal> {
        if let Some(path) = call.path() {
            self.confine(path).await?;
        }
        let denied = self.thread.request(DeniedReads::METHOD, &json!({})).await?;
        let denied = serde_json::from_value(denied).map_err(Refusal::because)?;
        let project = self.project.clone();
        let stop = CancellationToken::new();
        let _stop_if_cancelled = stop.clone().drop_guard();
        Ok(tokio::task::spawn_blocking(move || call.run(project, &denied, &stop)).await.map_err(Refusal::because)??)
    }

    /// Returns the real path. `.git` is left out of what is published, since a hook or a setting there runs commands.
    async fn confine(&self, path: &Path) -> Result<String, Refusal> {
        let asked = path.to_owned();
        let project = self.project.clone();
        let resolved = tokio::task::spawn_blocking(move || crate::os::resolve(&asked, &project)).await;
        let target = resolved.map_err(Refusal::because)?.map_err(Refusal::because)?;
        let path = path.display();
        if target.outside {
            return Err(Refusal::because(format!("{path} is outside the project. Give a path relative to its root.")));
        }
        if target.shown.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(Refusal::because("The project's .git folder is not published."));
        }
        target
            .real
            .into_os_string()
            .into_string()
            .map_err(|_| Refusal::because(format!("{path} is not valid Unicode.")))
    }
}

impl File for ProjectFile<'_> {
    type Error = Refusal;

    async fn read(&mut self) -> Result<Option<String>, Refusal> {
        match self.tools.thread.request("fs/read_text_file", &json!({ "path": self.real_path })).await {
            Ok(file) => Ok(Some(file.string_at("content").unwrap_or_default())),
            Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn write(&mut self, _before: Option<String>, after: String) -> Result<String, Refusal> {
        self.tools.thread.request("fs/write_text_file", &json!({ "path": self.real_path, "content": after })).await?;
        Ok("Written.".into())
    }
}

impl Refusal {
    fn because(why: impl ToString) -> Self {
        Self { text: why.to_string() }
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::because(failure)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { text: error.message }
    }
}
