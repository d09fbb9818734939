//! The `${…}` forms that Claude, Cursor and VS Code allow in `mcp.json`, and OpenCode's `{env:…}`.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR_STR, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::inputs::Input;
use crate::config::variable;
use crate::os::Environment;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\$\{([^}]*)|\{((?:env|file):[^}]*))\}").expect("a valid pattern"));

/// By the id of their input.
pub(super) type Answers = BTreeMap<String, String>;

pub(super) struct Variables {
    pub environment: Environment,
    pub project: PathBuf,
    /// The one that holds the file.
    pub folder: PathBuf,
    /// By id.
    pub inputs: BTreeMap<String, Input>,
}

impl Variables {
    /// The inputs that `text` uses, each with the default that it has there.
    pub fn inputs_in(&self, text: &str) -> Vec<Input> {
        let input = |(id, default): (&str, Option<&str>)| {
            let input = self.input(id);
            Input { default: input.default.clone().or(default.map(str::to_owned)), ..input }
        };
        uses_of_inputs(text).map(input).collect()
    }

    /// Values are put in as they are, and not searched for more variables.
    pub fn expand(&self, text: &str, answers: &Answers) -> Result<String, String> {
        let mut expanded = String::new();
        let mut done = 0;
        for found in VARIABLE.captures_iter(text) {
            let (_, [name]) = found.extract();
            expanded += &text[done..found.get_match().start()];
            expanded += &self.value(name, answers)?;
            done = found.get_match().end();
        }
        Ok(expanded + &text[done..])
    }

    fn value(&self, name: &str, answers: &Answers) -> Result<String, String> {
        if let Some((name, default)) = name.split_once(":-") {
            return self.value(name, answers).or_else(|_| Ok(default.into()));
        }
        if let Some(id) = name.strip_prefix("input:") {
            let Input { variable: name, default, .. } = self.input(id);
            let value = answers.get(id).cloned().or_else(|| variable(&self.environment, &name)).or(default);
            return value.ok_or_else(|| {
                format!(
                    "{} has no value; enter it in Settings, under MCP Servers, or set the variable {name}",
                    spell_input(id)
                )
            });
        }
        if name.starts_with("file:") {
            return Err("a value cannot come from {file:…}; use a variable, an \"envFile\" or the keychain".into());
        }
        Ok(match name {
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => self.project.to_string_lossy().into(),
            "workspaceFolderBasename" => self.project.file_name().unwrap_or_default().to_string_lossy().into(),
            "userHome" => dirs::home_dir().ok_or("there is no home folder")?.to_string_lossy().into(),
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            _ => {
                let name = name.strip_prefix("env:").unwrap_or(name);
                variable(&self.environment, name).ok_or_else(|| format!("the variable {name} is not set"))?
            }
        })
    }

    fn input(&self, id: &str) -> Input {
        self.inputs.get(id).cloned().unwrap_or_else(|| Input::undeclared(id))
    }
}

/// The id of each input in `text`, with the default that follows it.
pub(super) fn uses_of_inputs(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let uses = VARIABLE.captures_iter(text).filter_map(|found| found.get(1)?.as_str().strip_prefix("input:"));
    uses.map(|name| name.split_once(":-").map_or((name, None), |(id, default)| (id, Some(default))))
}

pub(super) fn spell_input(id: &str) -> String {
    format!("${{input:{id}}}")
}
