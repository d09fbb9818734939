//! From what a sandbox is for to its mounts.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::Environment;
use crate::guarded::{Guarded, Guards, identity};
use crate::places::{CACHES, CREDENTIAL_VARIABLES, CREDENTIALS, Places, SETTINGS_WITH_LOGINS};
use crate::plan::{Access, Mount, Plan};

const TEMPORARY: &str = "/tmp";
/// Each is a mount, and the plan travels in one variable.
const MAX_GUARDED: usize = 400;
const MAX_SHOWN: usize = 30;

/// A folder in which an agent keeps its state. Inside, a private one stands in its place, so that no hook or setting
/// that is written there runs outside later.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StateFolder {
    /// From the home folder. If it is a file, the agent gets a copy.
    pub path: &'static str,
    /// The path counts from the folder to work in instead.
    pub is_in_project: bool,
    /// The variable that moves it.
    pub variable: Option<&'static str>,
    /// The user's own that can be read: settings and programs.
    pub read: &'static [&'static str],
    /// The user's own that can be written: conversations and the login. A folder ends in `/`.
    pub shared: &'static [&'static str],
}

/// All paths are real.
pub struct Layout<'a> {
    pub bubblewrap: PathBuf,
    pub home: PathBuf,
    pub environment: &'a Environment,
    /// They can be written. The first is the one to work in.
    pub folders: Vec<PathBuf>,
    /// The project, which is not among the folders if the work is in its worktree.
    pub project: PathBuf,
    pub guards: Guards,
    /// Where its caches and the agents' private state are kept.
    pub private: PathBuf,
    pub temporary: PathBuf,
    /// The agent's own, if it is an agent that runs.
    pub state: &'a [StateFolder],
    /// Of an agent of which only the name is known. It gets a private folder for each, and can read the files on top.
    pub guessed_state: Vec<String>,
    pub others_state: Vec<&'a StateFolder>,
    /// Tiller's own.
    pub hidden: Vec<PathBuf>,
    /// They can be read wherever they are, as the program itself must be.
    pub needed: Vec<PathBuf>,
    /// The state of one of Tiller's own agents.
    pub also_writable: Option<PathBuf>,
}

impl Layout<'_> {
    /// It makes the folders that the plan needs.
    pub fn plan(&self) -> io::Result<Plan> {
        if let Some(wide) = self.folders.iter().find(|folder| self.home.starts_with(folder)) {
            return Err(io::Error::other(format!(
                "{} holds your home folder, so it would guard nothing. Work in a folder of the project's own",
                wide.display()
            )));
        }
        let places = Places { home: self.home.clone(), environment: self.environment };
        let mut plan = Plan {
            bubblewrap: self.bubblewrap.clone(),
            home: self.home.clone(),
            empty_file: self.private.join("empty"),
            mounts: Vec::new(),
            protected: BTreeSet::new(),
            variables: vec![("TMPDIR".into(), TEMPORARY.into())],
        };
        fs::create_dir_all(&self.temporary)?;
        fs::create_dir_all(&self.private)?;
        fs::write(&plan.empty_file, "")?;
        ["/dev", "/proc"].into_iter().for_each(|path| plan.add(path.into(), Mount::System));
        plan.add(TEMPORARY.into(), Mount::Private(self.temporary.clone()));
        // Codex masks its socket at every path that leads to it, and fails if it cannot reach one.
        plan.add(self.temporary.clone(), Mount::Writable);
        self.hide_credentials(&places, &mut plan);
        self.lay_caches(&places, &mut plan)?;
        self.state.iter().try_for_each(|state| self.lay_state(state, &places, &mut plan))?;
        self.guessed_state.iter().try_for_each(|path| self.lay_guessed_state(path, &places, &mut plan))?;
        self.folders.iter().for_each(|folder| plan.add(folder.clone(), Mount::Writable));
        self.hidden.iter().for_each(|path| plan.add(path.clone(), Mount::Hidden));
        self.also_writable.iter().for_each(|path| plan.add(path.clone(), Mount::Writable));
        self.show_needed(&mut plan);
        self.guard(&mut plan)?;
        Ok(plan)
    }

    fn hide_credentials(&self, places: &Places, plan: &mut Plan) {
        let usual = CREDENTIALS.iter().flat_map(|path| places.possible(path, None));
        let moved = CREDENTIAL_VARIABLES.iter().filter_map(|name| places.named_by(name)?.canonicalize().ok());
        let agents = self.others_state.iter().flat_map(|state| places.possible(state.path, state.variable));
        // A variable may name /dev/null.
        for path in
            usual.chain(moved).chain(agents).filter(|path| !path.starts_with("/dev") && !self.home.starts_with(path))
        {
            plan.add(path, Mount::Hidden);
        }
        for name in SETTINGS_WITH_LOGINS {
            let copy = Mount::Copy { to: self.private.join("copies").join(name), without_logins: true };
            places.every(name, None).for_each(|path| plan.add(path, copy.clone()));
        }
    }

    fn lay_caches(&self, places: &Places, plan: &mut Plan) -> io::Result<()> {
        for cache in CACHES {
            match (places.locate(cache.path, cache.variable).canonicalize(), cache.variable) {
                (Ok(real), _) if !self.home.starts_with(&real) => {
                    self.lay_private(&real, &Path::new("caches").join(cache.path), plan)?;
                    show(&real, cache.kept, &Mount::ReadOnly, plan);
                }
                // There is no place to mount it, and none is made in the user's home.
                (_, Some(variable)) => plan.variables.push((variable.into(), Path::new(TEMPORARY).join(cache.path))),
                (_, None) => {}
            }
        }
        Ok(())
    }

    fn lay_state(&self, state: &StateFolder, places: &Places, plan: &mut Plan) -> io::Result<()> {
        let in_project = self.folders.first().filter(|_| state.is_in_project).map(|folder| folder.join(state.path));
        let path = in_project.unwrap_or_else(|| places.locate(state.path, state.variable));
        let name = Path::new("state").join(state.path);
        if state.is_in_project && path.is_symlink() {
            // It could lead anywhere, so it stays as protected as any other path.
        } else if path.is_file() {
            plan.add(path.canonicalize()?, Mount::Copy { to: self.private.join(name), without_logins: false });
        } else if path.extension().is_none() {
            // The agent would make them at its first start.
            fs::create_dir_all(&path)?;
            state
                .shared
                .iter()
                .filter(|name| name.ends_with('/'))
                .try_for_each(|name| fs::create_dir_all(path.join(name)))?;
            let real = path.canonicalize()?;
            self.lay_private(&real, &name, plan)?;
            show(&real, state.read, &Mount::ReadOnly, plan);
            show(&real, state.shared, &Mount::Writable, plan);
        }
        Ok(())
    }

    fn lay_guessed_state(&self, path: &str, places: &Places, plan: &mut Plan) -> io::Result<()> {
        let Some(real) = places.every(path, None).find(|real| real.is_dir() && !self.home.starts_with(real)) else {
            return Ok(());
        };
        // An agent that is called `aws` or `gh` has no claim to those logins.
        if !CREDENTIALS.contains(&path) {
            self.lay_private(&real, &Path::new("state").join(path), plan)?;
            let files = real.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
            files.take(MAX_SHOWN).for_each(|file| plan.add(file, Mount::ReadOnly));
        }
        Ok(())
    }

    fn lay_private(&self, at: &Path, name: &Path, plan: &mut Plan) -> io::Result<()> {
        // One name each, so that none lies in another, where a link could be put in its place.
        let folder = self.private.join(name.to_string_lossy().replace('/', "+"));
        fs::create_dir_all(&folder)?;
        plan.add(at.into(), Mount::Private(folder));
        Ok(())
    }

    /// A home, a project or a program can be in /tmp. All of that one's folder there shows, and can only be read.
    fn show_needed(&self, plan: &mut Plan) {
        let needed = || self.needed.iter().chain([&self.home, &self.project]).filter(|path| path.exists());
        let mounted: Vec<_> = plan.mounts.iter().map(|(at, _)| at.clone()).filter(|at| at.exists()).collect();
        for path in needed().chain(&mounted) {
            let top = path.ancestors().find(|folder| folder.parent() == Some(TEMPORARY.as_ref()));
            if let Some(top) = top.filter(|top| plan.mount_of(top).is_none_or(|(at, _)| at != top)) {
                plan.add(top.into(), Mount::ReadOnly);
            }
        }
        for path in needed() {
            if plan.access(path) == Access::None && plan.mount_of(path).is_some_and(|(at, _)| at != path) {
                plan.add(path.clone(), Mount::ReadOnly);
            }
        }
    }

    fn guard(&self, plan: &mut Plan) -> io::Result<()> {
        let mut found = Guarded::default();
        self.folders.iter().for_each(|folder| self.guards.survey(folder, &mut found));
        if !self.folders.contains(&self.project) {
            self.guards.survey_rules(&self.project, &mut found);
        }
        plan.protected = found.protected.iter().map(|path| identity(path)).collect();
        // A link cannot be a mount, so what it leads to is guarded.
        let kept = found.protected.iter().chain(&found.read_only).map(|path| (path, Mount::Guarded));
        let all = kept.chain(found.hidden.iter().map(|path| (path, Mount::Hidden)));
        let all: Vec<_> = all.filter_map(|(path, mount)| Some((path.canonicalize().ok()?, mount))).collect();
        if all.len() > MAX_GUARDED {
            return Err(io::Error::other(format!(
                "over {MAX_GUARDED} paths are protected or denied by your rules. Have the rules name folders, not files"
            )));
        }
        for (path, mount) in all {
            let is_needed = match plan.access(&path) {
                Access::Write => true,
                Access::Read | Access::Guarded => mount == Mount::Hidden,
                Access::None => false,
            };
            if is_needed && !self.folders.contains(&path) {
                // A mount cannot be renamed. Otherwise the path could be moved to where no guard looks for it.
                let around: Vec<_> =
                    path.ancestors().skip(1).take_while(|it| plan.access(it) == Access::Write).collect();
                around.into_iter().for_each(|folder| plan.add(folder.into(), Mount::Writable));
                plan.add(path, mount);
            }
        }
        Ok(())
    }
}

fn show(folder: &Path, names: &[&str], mount: &Mount, plan: &mut Plan) {
    let paths = names.iter().map(|name| folder.join(name.trim_end_matches('/')));
    paths.filter(|path| path.exists()).for_each(|path| plan.add(path, mount.clone()));
}
