//! Opening a file in the user's editor. The system's opener is no fallback: it would run a file that an agent names.

use std::ffi::OsStr;
use std::process::Stdio;
use std::sync::Arc;

use super::files::named_from;
use super::preferences::{Looks, editor_words};
use crate::config::expand_tilde;
use crate::thread::{Services, Threads};
use crate::{Error, Result};

/// Tried in order when the user has named none.
const KNOWN: &[&str] = &[
    "code --goto {path}:{line}",
    "cursor --goto {path}:{line}",
    "codium --goto {path}:{line}",
    "zed {path}:{line}",
    "zeditor {path}:{line}",
    "subl {path}:{line}",
    "idea --line {line} {path}",
    "kate --line {line} {path}",
    "gnome-text-editor +{line} {path}",
    "gedit +{line} {path}",
];

#[derive(Clone)]
pub struct Editor {
    services: Arc<Services>,
    threads: Threads,
    looks: Looks,
}

impl Editor {
    pub(super) fn new(services: Arc<Services>, threads: Threads, looks: Looks) -> Self {
        Self { services, threads, looks }
    }

    pub(crate) async fn editor_open(&self, thread_id: String, path: String, line: Option<u32>) -> Result<()> {
        let file = named_from(&self.threads.row(&thread_id).await?.cwd, &path)?;
        let chosen = self.looks.preferences().await?.editor;
        let environment = self.services.agents.environment().await;
        let commands = if chosen.trim().is_empty() { KNOWN } else { &[chosen.as_str()] };
        for command in commands {
            let mut words = editor_words(command)?;
            if !command.contains("{path}") {
                words.push("{path}".into());
            }
            let Ok(program) = which::which_in(expand_tilde(&words[0]), environment.get(OsStr::new("PATH")), "/") else {
                continue;
            };
            let line = line.unwrap_or(1).max(1).to_string();
            let fill = |word: &String| word.replace("{line}", &line).replace("{path}", &file.to_string_lossy());
            let mut editor = crate::os::windowless(&program);
            editor.args(words[1..].iter().map(fill)).env_clear().envs(environment);
            editor.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            // Ctrl-C in the terminal that started Tiller must not reach it.
            #[cfg(unix)]
            editor.process_group(0);
            return editor.spawn().map(drop).map_err(|error| Error::io("start", &program, error));
        }
        let problem = if chosen.trim().is_empty() {
            "No editor was found".into()
        } else {
            format!("“{chosen}” was not found")
        };
        Err(Error::Usage(format!("{problem}. Give your editor's command in Settings, under General.")))
    }
}
