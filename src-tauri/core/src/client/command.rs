//! The command of a `terminal/create`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Invocation;
use super::pty::KEPT_BYTES;
use crate::agents::Environment;
use crate::model::Lenient;

/// Nothing may wait for a key that the agent cannot press.
const NO_WAITING: [(&str, &str); 7] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
];

#[derive(Debug, Clone)]
pub(crate) struct Command {
    command: String,
    args: Vec<String>,
    env: Vec<(String, String)>,
    pub cwd: PathBuf,
    pub output_limit: usize,
}

impl Command {
    pub fn from_wire(params: &Value, project: &Path) -> Option<Self> {
        let variable = |each: &Value| Some((each.string_at("name")?, each.string_at("value")?));
        Some(Self {
            command: params.string_at("command").filter(|command| !command.trim().is_empty())?,
            args: params.items_at("args").iter().map(|arg| arg.as_str().map(str::to_owned)).collect::<Option<_>>()?,
            env: params.items_at("env").iter().filter_map(variable).collect(),
            cwd: params.str_at("cwd").map_or_else(|| project.into(), |cwd| project.join(cwd)),
            output_limit: params.parse_at("outputByteLimit").unwrap_or(KEPT_BYTES).min(KEPT_BYTES),
        })
    }

    /// As a shell would take it, with the variables that the agent sets.
    pub fn line(&self) -> String {
        let variables = self.env.iter().map(|(name, value)| format!("{}={} ", quoted(name), quoted(value)));
        variables.chain([self.bare_line()]).collect()
    }

    /// Whether this is the command that the user allowed as `line`, perhaps handed to a shell.
    pub fn is(&self, line: &str) -> bool {
        let is_shell = Path::new(&self.command)
            .file_name()
            .is_some_and(|name| ["sh", "bash", "zsh"].iter().any(|shell| name == *shell));
        let wraps = is_shell
            && matches!(&self.args[..], [flag, script] if ["-c", "-lc"].contains(&flag.as_str()) && script == line);
        wraps || line.trim() == self.bare_line().trim()
    }

    pub fn runs_in(&self, project: &Path) -> bool {
        self.cwd.starts_with(project) && crate::os::resolve(&self.cwd, project).is_ok_and(|target| !target.outside)
    }

    fn bare_line(&self) -> String {
        if self.args.is_empty() {
            return self.command.clone();
        }
        std::iter::once(&self.command).chain(&self.args).map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn invocation(&self, mut environment: Environment) -> Invocation {
        environment.extend(NO_WAITING.map(|(name, value)| (name.into(), value.into())));
        environment.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        let find = |name: &str| which::which_in(name, environment.get(std::ffi::OsStr::new("PATH")), &self.cwd).ok();
        let (program, args) = match find(&self.command) {
            Some(program) => (program, self.args.clone()),
            None if !self.args.is_empty() => (self.command.clone().into(), self.args.clone()),
            // Several agents put a whole shell line here. They write for bash, whatever the user's shell is.
            None if cfg!(unix) => {
                (find("bash").unwrap_or_else(|| "/bin/sh".into()), vec!["-c".into(), self.command.clone()])
            }
            // An argument's quotes would be escaped with backslashes, which cmd does not read.
            None => {
                environment.insert("TILLER_QUOTE".into(), "\"".into());
                ("cmd".into(), vec!["/C".into(), self.command.replace('"', "%TILLER_QUOTE%")])
            }
        };
        Invocation { program: program.into(), args, environment, cwd: self.cwd.clone() }
    }
}

fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).map_or_else(|_| word.into(), Into::into)
}
