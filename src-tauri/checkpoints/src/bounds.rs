//! What is never recorded or restored, whatever the ignore rules say.

use std::path::{Path, PathBuf};

use crate::path::ProjectPath;

/// Where version control keeps history beside the files. `.git` is not even a [`ProjectPath`].
const HISTORY_NAMES: [&str; 10] =
    [".git", ".hg", ".svn", ".jj", ".bzr", ".sl", ".pijul", "_darcs", ".fslckout", "_FOSSIL_"];
/// A folder with all the names of one row is a repository, whatever it is called: git's, bare; git's, with the newer
/// store for references; Subversion's, as a server has it; and a folder `CVS`.
const REPOSITORY_SHAPES: [&[&str]; 4] = [
    &["HEAD", "objects", "refs"],
    &["HEAD", "objects", "reftable"],
    &["format", "db", "locks", "hooks"],
    &["Root", "Repository", "Entries"],
];

/// What the caller knows of the folder.
#[derive(Debug, Default, Clone)]
pub struct Bounds {
    /// The real paths of Tiller's own files and folders. One that holds the project does not count.
    pub own: Vec<PathBuf>,
    /// Names under which agents keep their state. A `*` at the end stands for any rest. What git tracks is recorded.
    pub agent_state: &'static [&'static str],
    /// Records only the files that are named to it or that git tracks, for a folder that holds all of a user's data.
    pub named_only: bool,
}

impl Bounds {
    pub(crate) fn is_agent_state(&self, name: &[u8]) -> bool {
        self.agent_state.iter().any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start.as_bytes()),
            None => name == pattern.as_bytes(),
        })
    }

    /// Why the path must not be written, as a sentence. Lists of changes from earlier releases can name such paths.
    pub(crate) fn forbids(&self, root: &Path, path: &ProjectPath) -> Option<&'static str> {
        let real = path.under(root);
        if self.own.iter().any(|own| real.starts_with(own) && !root.starts_with(own)) {
            return Some("It is part of Tiller's own data.");
        }
        // A bare repository may hold work trees, whose files are ordinary again.
        let mut folders = real.ancestors().skip(1).take(path.names().count());
        let is_repository = |folder: &Path| has_repository_shape(|name| folder.join(name).exists());
        let nearest = folders.find(|folder| is_repository(folder) || folder.join(".git").exists());
        (path.names().any(is_history_name) || nearest.is_some_and(is_repository))
            .then_some("It is version-control data, which changing would corrupt.")
    }
}

pub(crate) fn is_history_name(name: &[u8]) -> bool {
    matches!(name.first(), Some(b'.' | b'_'))
        && HISTORY_NAMES.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

pub(crate) fn has_repository_shape(has: impl Fn(&str) -> bool) -> bool {
    REPOSITORY_SHAPES.iter().any(|names| names.iter().all(|name| has(name)))
}
