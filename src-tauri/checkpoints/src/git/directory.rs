//! Where a work tree's repository is, found without running git.

use std::fs;
use std::path::{Path, PathBuf};

pub struct GitDirectory {
    /// Holds this work tree's `HEAD` and index.
    pub own: PathBuf,
    /// Holds what all of the repository's work trees share.
    pub common: PathBuf,
}

impl GitDirectory {
    /// In a linked work tree or a submodule, `.git` is a file that leads to the repository.
    pub fn of(work_tree: &Path) -> Self {
        let pointer = |file: &Path| file.is_file().then(|| fs::read_to_string(file).ok()).flatten();
        let mut own = work_tree.join(".git");
        if let Some(text) = pointer(&own) {
            own = work_tree.join(text.trim_start_matches("gitdir:").trim());
        }
        let common = pointer(&own.join("commondir")).map_or_else(|| own.clone(), |text| own.join(text.trim()));
        Self { own, common }
    }

    /// The top of the work tree that `folder` is in.
    pub fn top_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| folder.join(".git").exists())
    }
}
