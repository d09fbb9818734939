//! A command that Tiller runs in a terminal.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::NOT_PERMITTED;
use super::pty::{Invocation, KEPT_BYTES, Pty};
use super::sandbox::Surroundings;
use super::survey::survey_command;
use crate::acp::{RunRequest, SignInProgram};
use crate::approval::{Action, Permit, Run};
use crate::model::{shell_assignments, shell_words};
use crate::{Error, Result};

/// Nothing may wait for a key that the agent cannot press.
pub(super) const NO_WAITING: [(&str, &str); 7] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
];
const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];
/// A file called `bash` anywhere else may be the agent's own work.
const SHELL_FOLDERS: [&str; 5] = ["", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

#[derive(Debug, Clone)]
pub(crate) struct Command {
    request: RunRequest,
    run: Run,
    folder: PathBuf,
}

impl Command {
    /// This blocks.
    pub fn survey(request: RunRequest, project: &Path) -> Self {
        let line = shell_assignments(&request.variables) + &bare_line(&request);
        let asked = project.join(request.folder.as_deref().unwrap_or(project));
        let run = survey_command(Run { script: script(&request), ..Run::new(line) }, &asked, project);
        let folder = run.folder.target().map_or(asked, |target| target.real.clone());
        Self { request, run, folder }
    }

    pub fn action(&self) -> Action {
        Action::Run(Box::new(self.run.clone()))
    }

    /// As a shell would take it, with the variables that the agent sets.
    pub fn line(&self) -> &str {
        &self.run.line
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn output_limit(&self) -> usize {
        self.request.output_limit.unwrap_or(KEPT_BYTES).min(KEPT_BYTES)
    }

    /// Whether a card that shows `line` is about this command. That permits nothing.
    pub fn is_announced_as(&self, line: &str) -> bool {
        let mut spellings = [self.run.line.clone(), bare_line(&self.request)].into_iter().chain(script(&self.request));
        spellings.any(|own| own.trim() == line.trim())
    }

    /// `executable` is Tiller's own, which supervises the command. This blocks.
    pub fn start(&self, permit: Permit, executable: &Path, surroundings: Surroundings) -> Result<Pty> {
        if !permit.spend_on(&self.action()) {
            return Err(Error::Failed(NOT_PERMITTED.into()));
        }
        Pty::spawn(executable, self.invocation(surroundings))
    }

    fn invocation(&self, Surroundings { mut environment, sandbox }: Surroundings) -> Invocation {
        let RunRequest { command, args, variables, .. } = &self.request;
        environment.extend(NO_WAITING.map(|(name, value)| (name.into(), value.into())));
        // An agent has no say in where its command is started.
        let variables = variables.iter().filter(|(name, _)| *name != crate::os::ADOPTER);
        environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
        let find = |name: &str| which::which_in(name, environment.get(OsStr::new("PATH")), &self.folder).ok();
        // The card shows `ls ./x` as a line, so it must not run the file `x` in a folder called `ls .`.
        let is_line = args.is_empty() && command.contains(char::is_whitespace) && Path::new(command).is_relative();
        let (program, args) = match find(command).filter(|_| !is_line) {
            Some(program) => (program, args.clone()),
            None if !args.is_empty() => (command.into(), args.clone()),
            // Several agents put a whole shell line here. They write for bash, whatever the user's shell is.
            None if cfg!(unix) => {
                (find("bash").unwrap_or_else(|| "/bin/sh".into()), vec!["-c".into(), command.clone()])
            }
            None => ("cmd".into(), vec!["/C".into(), command.clone()]),
        };
        if cfg!(windows) {
            // For `git`, cmd would run a `git.cmd` that the agent has written.
            environment.insert("NoDefaultCurrentDirectoryInExePath".into(), "1".into());
        }
        Invocation { program: program.into(), args, environment, cwd: self.folder.clone(), sandbox }
    }
}

/// It takes no permit, since the user starts it.
pub(crate) fn sign_in_terminal(executable: &Path, program: SignInProgram, cwd: PathBuf) -> Result<Pty> {
    let SignInProgram { program, args, environment } = program;
    Pty::spawn(executable, Invocation { program, args, environment, cwd, sandbox: None })
}

fn bare_line(RunRequest { command, args, .. }: &RunRequest) -> String {
    if args.is_empty() { command.clone() } else { shell_words([command].into_iter().chain(args)) }
}

fn script(RunRequest { command, args, variables, .. }: &RunRequest) -> Option<String> {
    let is_shell = |folder: &&str| SHELLS.iter().any(|shell| Path::new(folder).join(shell).as_os_str() == &**command);
    match &args[..] {
        [flag, script] if ["-c", "-lc"].contains(&flag.as_str()) && variables.is_empty() => {
            SHELL_FOLDERS.iter().any(is_shell).then(|| script.clone())
        }
        _ => None,
    }
}
