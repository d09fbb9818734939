//! The `${…}` forms that Claude, Cursor and VS Code allow in `mcp.json`, and OpenCode's `{env:…}`.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR_STR, Path};
use std::sync::LazyLock;

use regex::Regex;

use crate::config::variable;
use crate::os::Environment;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\$\{([^}]*)|\{((?:env|file):[^}]*))\}").expect("a valid pattern"));

pub(super) struct Variables<'a> {
    pub environment: &'a Environment,
    pub project: &'a Path,
    /// The defaults of VS Code's `inputs`, by id.
    pub inputs: BTreeMap<String, String>,
}

impl Variables<'_> {
    /// Values are put in as they are, and not searched for more variables.
    pub fn expand(&self, text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        let mut done = 0;
        for found in VARIABLE.captures_iter(text) {
            let (_, [name]) = found.extract();
            expanded += &text[done..found.get_match().start()];
            expanded += &self.value(name)?;
            done = found.get_match().end();
        }
        Ok(expanded + &text[done..])
    }

    fn value(&self, name: &str) -> Result<String, String> {
        if let Some((name, default)) = name.split_once(":-") {
            return self.value(name).or_else(|_| Ok(default.into()));
        }
        if let Some(id) = name.strip_prefix("input:") {
            let name = id.to_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            let value = variable(self.environment, &name).or_else(|| self.inputs.get(id).cloned());
            return value.ok_or_else(|| format!("${{input:{id}}} has no value; set the variable {name}"));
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
                variable(self.environment, name).ok_or_else(|| format!("the variable {name} is not set"))?
            }
        })
    }
}
