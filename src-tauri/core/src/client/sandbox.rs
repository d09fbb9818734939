//! A thread's sandbox, as Tiller lays it out. Everything here blocks.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tiller_sandbox::{Guards, Layout, Plan};

use crate::agents::{ANY_KEY, Environment, Launch, Program, Reach, all_state};
use crate::approval::{Rules, protected_names};
use crate::config::{digest, looks_secret};
use crate::model::Workplace;
use crate::os::{BUILT_IN_AGENT, DEMO_AGENT, installed_program};
use crate::{Error, Home, Result};

/// Its time says when the folder around it was last used.
const STAMP: &str = "used";

pub(crate) struct Sandbox {
    pub home: Home,
    pub environment: Environment,
    pub workplace: Workplace,
    pub rules: Rules,
}

/// Where a command runs, and with which variables.
pub(crate) struct Surroundings {
    pub environment: Environment,
    pub sandbox: Option<Arc<Plan>>,
}

impl Surroundings {
    /// A command in the sandbox gets no key.
    pub fn new(mut environment: Environment, sandbox: Option<Arc<Plan>>) -> Self {
        if sandbox.is_some() {
            drop_secrets(&mut environment, &[]);
        }
        Self { environment, sandbox }
    }
}

impl Sandbox {
    pub fn for_commands(&self) -> Result<Arc<Plan>> {
        self.layout()?.plan().map(Arc::new).map_err(cannot_start)
    }

    pub fn confine(&self, launch: Launch) -> Result<Launch> {
        let own = installed_program("tiller")?;
        let mut program = match launch.reach.clone() {
            Reach::Process(program) if program.remote_cwd.is_none() => program,
            Reach::BuiltIn(agent) => agent.into_program(&own)?,
            _ => return Err(not_here(&launch.title)),
        };
        let also_writable = match program.args.first().map(String::as_str) {
            Some(BUILT_IN_AGENT) => Some(self.home.histories()),
            Some(DEMO_AGENT) => Some(self.home.demo_sessions()),
            _ => None,
        };
        if let Some(folder) = &also_writable {
            std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
            // The link to the running program is another one inside.
            program.path = own;
        }
        drop_secrets(&mut program.inherited, launch.profile.map_or(ANY_KEY, |profile| profile.key_variables));
        let environment = Launch { reach: Reach::Process(program.clone()), ..launch.clone() }.environment();
        let mut layout = Layout {
            environment: &environment,
            state: launch.profile.map_or(&[], |profile| profile.state),
            guessed_state: if launch.profile.is_none() { guessed_state(&launch.model, &program) } else { Vec::new() },
            also_writable: also_writable.as_deref().map(real),
            ..self.layout()?
        };
        let named = program.args.iter().map(Path::new).filter(|path| path.starts_with("/tmp"));
        layout.needed.extend(named.chain([&*program.path]).map(PathBuf::from).chain([real(&program.path)]));
        program.sandbox = Some(Arc::new(layout.plan().map_err(cannot_start)?));
        Ok(Launch { reach: Reach::Process(program), ..launch })
    }

    fn layout(&self) -> Result<Layout<'_>> {
        let variable = |name: &str| self.environment.get(OsStr::new(name));
        let home = variable("HOME").map(PathBuf::from).or_else(dirs::home_dir).unwrap_or_else(|| "/nonexistent".into());
        let searched = variable("PATH").into_iter().flat_map(std::env::split_paths);
        Ok(Layout {
            bubblewrap: bubblewrap(&self.environment)?,
            home: real(&home),
            environment: &self.environment,
            folders: folders_of(&self.workplace),
            project: self.workplace.project.clone().into(),
            guards: Guards {
                denied_reads: self.rules.denied_reads(),
                denied_edits: self.rules.denied_edits(),
                ..guards()
            },
            private: self.folder("project", &self.workplace.project)?,
            temporary: self.folder("temporary", &self.workplace.cwd)?.join("tmp"),
            state: &[],
            guessed_state: Vec::new(),
            others_state: all_state(),
            hidden: self.home.own_folders().map(real).into(),
            needed: searched.chain([real(&self.home.installed_agents())]).collect(),
            also_writable: None,
        })
    }

    fn folder(&self, kind: &str, of: &str) -> Result<PathBuf> {
        let folder = real(&self.home.sandboxes()).join(format!("{kind}-{}", &digest(of)[..16]));
        let made = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(folder.join(STAMP), of));
        made.map_err(|error| Error::io("create", &folder, error)).map(|()| folder)
    }
}

pub(crate) fn guards() -> Guards {
    Guards { protected: protected_names().collect(), ..Guards::default() }
}

pub(crate) fn folders_of(Workplace { cwd, added_folders, .. }: &Workplace) -> Vec<PathBuf> {
    [cwd].into_iter().chain(added_folders).map(PathBuf::from).collect()
}

pub(crate) fn not_here(agent: &str) -> Error {
    Error::Usage(format!(
        "{agent} works on another machine, where no sandbox here can confine it. Turn the sandbox off."
    ))
}

/// The error says how to get one that works.
#[cfg(target_os = "linux")]
pub(crate) fn bubblewrap(environment: &Environment) -> Result<PathBuf> {
    static WORKS: parking_lot::Mutex<Option<PathBuf>> = parking_lot::Mutex::new(None);
    // The system's own comes first, since PATH may lead into a folder that an agent can write.
    let searched = environment.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths);
    let found = searched.map(|folder| folder.join("bwrap")).filter(|path| path.is_absolute() && path.is_file());
    let program = found.min_by_key(|path| !path.starts_with("/usr/bin")).ok_or_else(|| {
        cannot_start(
            "bubblewrap was not found. Install it, as with `sudo apt install bubblewrap`, or turn the sandbox off",
        )
    })?;
    if WORKS.lock().as_ref() != Some(&program) {
        tiller_sandbox::try_out(&program).map_err(|why| {
            cannot_start(format!(
                "{}. It needs user namespaces. On Ubuntu 24.04 and later, allow them for {} in an AppArmor profile, as \
                 “Sandbox” in Tiller's manual shows; a container must allow them too. Or turn the sandbox off",
                why.trim_end_matches('.'),
                program.display()
            ))
        })?;
        *WORKS.lock() = Some(program.clone());
    }
    Ok(program)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn bubblewrap(_: &Environment) -> Result<PathBuf> {
    Err(Error::Usage("Tiller has no sandbox on this system, only on Linux. Turn the sandbox off.".into()))
}

/// Deletes the caches, private state and temporary files of sandboxes that have not been used for this long.
pub(crate) fn clear_unused_sandboxes(home: &Home, time: Duration) {
    let age = |folder: &PathBuf| folder.join(STAMP).metadata().ok()?.modified().ok()?.elapsed().ok();
    let folders = home.sandboxes().read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in folders.filter(|folder| age(folder).is_some_and(|age| age > time)) {
        if let Err(error) = std::fs::remove_dir_all(&folder) {
            tracing::warn!(%error, ?folder, "a sandbox's files were left");
        }
    }
}

fn drop_secrets(environment: &mut Environment, kept: &[&str]) {
    environment.retain(|name, _| {
        let name = name.to_string_lossy();
        !looks_secret(&name) || kept.iter().any(|part| name.contains(part))
    });
}

/// By custom, a program's state is in a folder named after it.
fn guessed_state(model: &str, program: &Program) -> Vec<String> {
    let is_plain = |name: &&str| name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let names = model.strip_prefix("acp:").into_iter().chain(program.path.file_name().and_then(OsStr::to_str));
    names
        .filter(is_plain)
        .flat_map(|name| [".", ".config/", ".local/share/"].map(|place| format!("{place}{name}")))
        .collect()
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn cannot_start(why: impl std::fmt::Display) -> Error {
    Error::Failed(format!("The sandbox cannot start: {why}."))
}
