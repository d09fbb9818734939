//! Git's ignore rules, read without git and applied with or without a repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::git::GitDirectory;

/// The rules in force in one folder, weakest first.
///
/// As in git, a file or pattern that cannot be read does not apply. The worst that follows is that more is recorded.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    /// What a repository around the project says of it.
    pub fn around(root: &Path) -> Self {
        let alone = || Self::default().with(root, gitconfig_excludes_path());
        let Some(height) = root.ancestors().position(|folder| folder.join(".git").exists()) else { return alone() };
        let folders: Vec<_> = root.ancestors().take(height + 1).collect();
        let mut ignores = Self::default();
        for pair in folders.windows(2).rev() {
            ignores = ignores.entering(pair[1], pair[1] == folders[height], true);
            // A repository that ignores the whole project, as one for a home folder may, has no say in it.
            if ignores.hide(pair[0], true) {
                return alone();
            }
        }
        ignores
    }

    /// The rules within `folder`. Those from outside a repository stop at its edge.
    pub fn entering(&self, folder: &Path, is_repository: bool, has_gitignore: bool) -> Self {
        let outer = if is_repository {
            let exclude = GitDirectory::of(folder).common.join("info/exclude");
            Self::default().with(folder, gitconfig_excludes_path()).with(folder, Some(exclude))
        } else {
            self.clone()
        };
        outer.with(folder, has_gitignore.then(|| folder.join(".gitignore")))
    }

    pub fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn with(mut self, folder: &Path, file: Option<PathBuf>) -> Self {
        if let Some(file) = file.filter(|file| file.is_file()) {
            let mut builder = GitignoreBuilder::new(folder);
            let _patterns_left_out = builder.add(file);
            self.0.extend(builder.build().into_iter().filter(|rules| !rules.is_empty()).map(Arc::new));
        }
        self
    }
}
