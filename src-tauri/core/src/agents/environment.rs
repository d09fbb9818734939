//! The environment of every child process. A desktop launcher gives Tiller a bare one, so the login shell is asked.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::OnceCell;

use crate::os::Environment;

/// Names the variables that Tiller set for its own webview, which children must not inherit.
const WEBVIEW_MARK: &str = "TILLER_WEBVIEW_VARIABLES";

/// Where version managers and user installs put programs, for when the shell tells us nothing.
const USUAL_FOLDERS: &[&str] = &[
    ".local/bin",
    ".volta/bin",
    ".bun/bin",
    ".npm-global/bin",
    ".opencode/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/fnm/aliases/default/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
];

/// A caller's environment. The first use waits for the login shell.
#[derive(Clone)]
pub(super) struct UserEnvironment {
    executable: PathBuf,
    given: Arc<Environment>,
    loaded: Arc<OnceCell<Environment>>,
}

impl UserEnvironment {
    pub fn new(executable: PathBuf, given: Environment) -> Self {
        Self { executable, given: given.into(), loaded: Arc::default() }
    }

    pub fn given(&self) -> &Environment {
        &self.given
    }

    /// For what must not wait for the login shell.
    pub fn if_loaded(&self) -> Option<&Environment> {
        self.loaded.get()
    }

    pub async fn get(&self) -> &Environment {
        self.loaded.get_or_init(|| load(&self.executable, Environment::clone(&self.given))).await
    }
}

/// The variables to set in this process so that the webview has `name` and children do not.
pub fn set_for_webview<'a>(name: &'a str, value: &'a str) -> [(&'a str, &'a str); 2] {
    [(name, value), (WEBVIEW_MARK, name)]
}

/// This process's environment, less what only Tiller itself should see.
pub fn inherited_environment() -> BTreeMap<OsString, OsString> {
    without_our_own(std::env::vars_os().collect())
}

fn without_our_own(mut environment: Environment) -> Environment {
    if let Some(name) = environment.remove(OsStr::new(WEBVIEW_MARK)) {
        environment.remove(&name);
    }
    // An AppImage points PYTHONHOME, LD_LIBRARY_PATH and others into itself.
    let Some(bundle) = environment.remove(OsStr::new("APPDIR")).filter(|path| !path.is_empty()) else {
        return environment;
    };
    environment.retain(|_, value| {
        let (ours, theirs): (Vec<_>, Vec<_>) = split_paths(value).partition(|path| path.starts_with(&bundle));
        if !ours.is_empty() {
            *value = join_paths(theirs.iter().filter(|path| !path.as_os_str().is_empty())).unwrap_or_default();
        }
        ours.is_empty() || !value.is_empty()
    });
    environment
}

#[cfg_attr(not(unix), allow(unused_variables))]
async fn load(executable: &Path, own: Environment) -> Environment {
    #[cfg(unix)]
    let shell = super::login_shell::environment(&own, executable).await;
    #[cfg(not(unix))]
    let shell = None;
    merge(own, shell)
}

/// The caller's own variables win, since whoever started Tiller set them on purpose. PATHs are joined.
fn merge(own: Environment, shell: Option<Environment>) -> Environment {
    let mut ours = path_of(&own);
    let theirs = shell.as_ref().map(path_of);
    // From a terminal, our PATH is the shell's plus what the user activated since; from a launcher it is bare.
    let from_terminal = own.contains_key(OsStr::new("TERM")) && own.contains_key(OsStr::new("SHLVL"));
    let mut folders = match theirs {
        Some(mut theirs) if !from_terminal => {
            // Folders that the shell lacks were put first on purpose, or stay last.
            let chosen = ours.iter().take_while(|folder| !theirs.contains(folder) && !is_system(folder)).count();
            let rest = ours.split_off(chosen);
            ours.append(&mut theirs);
            [ours, rest].concat()
        }
        Some(theirs) => [ours, theirs].concat(),
        None => [ours, usual_folders()].concat(),
    };
    let mut seen = std::collections::HashSet::new();
    // A relative folder would let a project supply the program.
    folders.retain(|folder| folder.is_absolute() && seen.insert(folder.clone()));
    let mut merged = shell.unwrap_or_default();
    merged.extend(own);
    merged.retain(|name, _| !is_path(name));
    merged.insert("PATH".into(), join_paths(folders).unwrap_or_default());
    merged
}

fn is_system(folder: &Path) -> bool {
    ["/usr", "/bin", "/sbin"].iter().any(|root| folder.starts_with(root))
}

/// Windows spells it `Path`.
fn is_path(name: &OsStr) -> bool {
    name == "PATH" || (cfg!(windows) && name.eq_ignore_ascii_case("PATH"))
}

fn path_of(environment: &Environment) -> Vec<PathBuf> {
    environment.iter().filter(|(name, _)| is_path(name)).flat_map(|(_, value)| split_paths(value)).collect()
}

fn usual_folders() -> Vec<PathBuf> {
    let Some(home) = dirs::home_dir() else { return Vec::new() };
    let versions = std::fs::read_dir(home.join(".nvm/versions/node")).into_iter().flatten().flatten();
    let newest_nvm = versions.max_by_key(|version| version.metadata().and_then(|data| data.modified()).ok());
    let folders = USUAL_FOLDERS.iter().map(|folder| home.join(folder));
    newest_nvm.map(|version| version.path().join("bin")).into_iter().chain(folders).filter(|f| f.is_dir()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn environment(pairs: &[(&str, &str)]) -> Environment {
        pairs.iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn children_get_nothing_from_an_appimage_or_for_the_webview() {
        let mut own = environment(&[
            ("APPDIR", "/tmp/app"),
            ("PYTHONHOME", "/tmp/app/usr"),
            ("LD_LIBRARY_PATH", "/tmp/app/lib:/opt/lib:"),
            ("URL", "http://a:1/tmp/app"),
        ]);
        own.extend(environment(&set_for_webview("WEBKIT_X", "1")));
        assert_eq!(
            without_our_own(own),
            environment(&[("LD_LIBRARY_PATH", "/opt/lib"), ("URL", "http://a:1/tmp/app")])
        );
    }

    #[test]
    fn from_a_launcher_the_shells_node_beats_the_systems() {
        let own = environment(&[("PATH", "/usr/local/bin:/usr/bin"), ("KEY", "ours")]);
        let shell = environment(&[("PATH", "/nvm/bin:.:/usr/bin"), ("KEY", "theirs"), ("MORE", "1")]);
        let expected = [("PATH", "/nvm/bin:/usr/bin:/usr/local/bin"), ("KEY", "ours"), ("MORE", "1")];
        assert_eq!(merge(own, Some(shell)), environment(&expected));
    }

    #[test]
    fn a_folder_put_first_on_purpose_stays_first() {
        let own = environment(&[("PATH", "/venv/bin:/usr/bin")]);
        let merged = merge(own, Some(environment(&[("PATH", "/nvm/bin:/usr/bin")])));
        assert_eq!(merged, environment(&[("PATH", "/venv/bin:/nvm/bin:/usr/bin")]));
    }
}
