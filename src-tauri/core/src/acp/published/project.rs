//! Tiller's project tools. Reads and writes reach the thread as `fs/*` requests, so a write gets the diff card.

use std::path::PathBuf;

use serde_json::{Value, json};
use tiller_models::{DeniedReads, browse};
use tokio::sync::mpsc::WeakSender;
use tokio_util::sync::CancellationToken;

use crate::acp::{Incoming, Reply, Request};
use crate::changes::normalise;
use crate::model::Lenient;

/// Both are text for the model.
type Outcome = Result<String, String>;

pub(crate) struct ProjectTools {
    /// A real path.
    pub(in crate::acp) project: PathBuf,
    pub(in crate::acp) thread: WeakSender<Incoming>,
}

impl ProjectTools {
    pub(super) fn list() -> Value {
        let of = |kind: &str, description: &str| json!({ "type": kind, "description": description });
        let (path, text) = (of("string", "Relative to the project's root"), json!({ "type": "string" }));
        let glob = of("string", "Only files that match, such as *.rs");
        let tool = |name: &str, reads: bool, description: &str, properties: Value, required: &[&str]| {
            json!({
                "name": name,
                "description": format!("{description} The project is on the user's machine, not on yours."),
                "inputSchema": { "type": "object", "properties": properties, "required": required },
                "annotations": { "readOnlyHint": reads },
            })
        };
        json!([
            tool(
                "list_files",
                true,
                "List the project's files, except ignored ones.",
                json!({ "path": path, "glob": glob, "depth": of("integer", "Most levels of folders") }),
                &[]
            ),
            tool(
                "search",
                true,
                "Find lines in the project's files, except ignored ones.",
                json!({ "pattern": of("string", "Regular expression"), "path": path, "glob": glob }),
                &["pattern"]
            ),
            tool(
                "read_file",
                true,
                "Read a text file of the project.",
                json!({ "path": path, "line": of("integer", "First line, from 1"), "limit": of("integer", "Most lines") }),
                &["path"]
            ),
            tool(
                "write_file",
                false,
                "Create a file in the project, or replace all of one. The user reviews it first.",
                json!({ "path": path, "content": text }),
                &["path", "content"]
            ),
            tool(
                "edit_file",
                false,
                "Replace text that occurs once in a file of the project. The user reviews it first.",
                json!({ "path": path, "old_text": text, "new_text": text }),
                &["path", "old_text", "new_text"]
            ),
        ])
    }

    /// `None` if there is no such tool.
    pub(super) async fn call(&self, name: &str, arguments: &Value) -> Option<Outcome> {
        Some(match name {
            "list_files" | "search" => self.browse(name == "search", arguments).await,
            "read_file" => self.read(arguments).await,
            "write_file" => async { self.write(arguments, text(arguments, "content")?).await }.await,
            "edit_file" => self.edit(arguments).await,
            _ => return None,
        })
    }

    async fn browse(&self, searches: bool, arguments: &Value) -> Outcome {
        let arguments = if arguments.is_null() { json!({}) } else { arguments.clone() };
        if arguments.str_at("path").is_some() {
            self.confine(&arguments).await?;
        }
        let (project, stop) = (self.project.clone(), CancellationToken::new());
        let _stop_if_cancelled = stop.clone().drop_guard();
        let denied = self.ask_thread(DeniedReads::METHOD, json!({})).await?;
        let denied = serde_json::from_value(denied).map_err(|error| error.to_string())?;
        let look = move || match searches {
            true => browse::search(project, arguments, &denied, &stop),
            false => browse::list_files(project, arguments, &stop),
        };
        tokio::task::spawn_blocking(look).await.map_err(|error| error.to_string())?
    }

    async fn read(&self, arguments: &Value) -> Outcome {
        let params =
            json!({ "path": self.confine(arguments).await?, "line": arguments["line"], "limit": arguments["limit"] });
        Ok(self.ask_thread("fs/read_text_file", params).await?.string_at("content").unwrap_or_default())
    }

    async fn write(&self, arguments: &Value, content: &str) -> Outcome {
        self.ask_thread("fs/write_text_file", json!({ "path": self.confine(arguments).await?, "content": content }))
            .await?;
        Ok("Written.".into())
    }

    async fn edit(&self, arguments: &Value) -> Outcome {
        let (old, new) = (normalise(text(arguments, "old_text")?), text(arguments, "new_text")?);
        let content = normalise(&self.read(&json!({ "path": arguments["path"] })).await?);
        match content.matches(&old).count() {
            _ if old.is_empty() => Err("old_text is empty. To make a new file, use write_file.".into()),
            0 => Err("old_text is not in the file. Read the file again, and copy the text exactly.".into()),
            1 => self.write(arguments, &content.replacen(&old, new, 1)).await,
            count => Err(format!("old_text occurs {count} times. Add lines around it until it occurs once.")),
        }
    }

    /// Only the project was published. Its `.git` was not: a hook or a setting there runs commands.
    async fn confine(&self, arguments: &Value) -> Result<String, String> {
        let (path, project) = (text(arguments, "path")?.to_owned(), self.project.clone());
        let confine = move || match crate::os::resolve(path.as_ref(), &project).map_err(|error| error.to_string())? {
            target if target.outside => {
                Err(format!("{path} is outside the project. Give a path relative to its root."))
            }
            target if target.shown.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git")) => {
                Err("The project's .git folder is not published.".into())
            }
            target => target.real.into_os_string().into_string().map_err(|_| format!("{path} is not valid Unicode.")),
        };
        tokio::task::spawn_blocking(confine).await.map_err(|error| error.to_string())?
    }

    async fn ask_thread(&self, method: &str, params: Value) -> Result<Value, String> {
        let (reply, answer) = Reply::to_project_tools();
        if let Some(thread) = self.thread.upgrade() {
            thread.send(Incoming::Request(Box::new(Request { method: method.into(), params, reply }))).await.ok();
        } else {
            drop(reply);
        }
        answer.await.map_err(|error| error.message)
    }
}

fn text<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    arguments.str_at(name).ok_or_else(|| format!("The argument {name} is missing, or is not a string."))
}
