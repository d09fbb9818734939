//! Paths that always ask before a write, because they run code later or widen what is allowed.

use std::path::{Path, PathBuf};

use crate::agents::AGENT_SETTINGS;
use crate::model::{Target, is_same_name, may_be_in};

const NAMES: [(&[&str], &str); 5] = [
    (&[".git", ".hg", ".svn", ".jj"], "is version-control data, where a hook or a setting can run code later"),
    (&[".githooks", ".husky", ".gitconfig"], "holds hooks or settings with which git can run code later"),
    (&[".tiller", ".mcp.json"], "says what Tiller runs in this project"),
    (AGENT_SETTINGS, "holds an agent's settings, which can run code or let it act unasked"),
    (
        &[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".ssh"],
        "can run code when you next open a shell or log in",
    ),
];

#[derive(Debug, Clone, Default)]
pub(crate) struct Protected {
    /// Real paths.
    own_folders: Vec<PathBuf>,
    /// Where the protected names of the project really lead, each with its name.
    links: Vec<(PathBuf, &'static str)>,
}

/// Each is a path with `/` between its parts.
pub(crate) fn protected_names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().flat_map(|(names, _)| names.iter().copied())
}

impl Protected {
    pub fn new(own_folders: Vec<PathBuf>, links: Vec<(PathBuf, &'static str)>) -> Self {
        Self { own_folders, links }
    }

    /// A sentence, if `target` is protected.
    pub(super) fn reason(&self, target: &Target) -> Option<String> {
        if self.is_own(target) {
            return Some("This is in Tiller's own folder, which holds its settings and your threads.".into());
        }
        let leads_here = |name: &str| self.links.iter().any(|(real, of)| *of == name && may_be_in(&target.real, real));
        NAMES.iter().find_map(|(names, what)| {
            let name = names.iter().find(|name| has_parts(&target.shown, name) || leads_here(name))?;
            Some(format!("{name} {what}."))
        })
    }

    /// Worktrees and the demo lie in the data folder, and are not Tiller's own to the thread that works there.
    fn is_own(&self, target: &Target) -> bool {
        let depth_in_project = Path::new(&target.shown).components().count();
        let project = target.real.ancestors().nth(depth_in_project).filter(|_| !target.outside);
        let holds_project = |own: &PathBuf| project.is_some_and(|project| project != own && project.starts_with(own));
        self.own_folders.iter().any(|own| may_be_in(&target.real, own) && !holds_project(own))
    }
}

/// At any depth, since nested repositories and packages have their own. On some disks the letter case does not count.
fn has_parts(path: &str, name: &str) -> bool {
    let parts: Vec<_> = Path::new(path).iter().collect();
    let wanted: Vec<_> = name.split('/').collect();
    parts.windows(wanted.len()).any(|run| run.iter().zip(&wanted).all(|(part, name)| is_same_name(part, name.as_ref())))
}
