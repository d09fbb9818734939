//! What must stay as it is, or out of sight, within a folder that can be written.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use tiller_rules::DeniedPaths;

/// What is set aside gets this after its name, so that nothing takes it for settings or hooks.
const SET_ASIDE: &str = ".set-aside";

/// Where a protected path goes when it is set aside.
pub fn aside_of(path: &Path) -> PathBuf {
    path.with_added_extension(&SET_ASIDE[1..])
}

#[derive(Debug, Clone, Default)]
pub struct Guards {
    /// Names at any depth, with `/` between their parts.
    pub protected: Vec<&'static str>,
    /// The patterns of rules.
    pub denied_reads: Vec<String>,
    pub denied_edits: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Guarded {
    pub protected: BTreeSet<PathBuf>,
    pub read_only: BTreeSet<PathBuf>,
    pub hidden: BTreeSet<PathBuf>,
    /// By the paths that they had.
    pub set_aside: BTreeSet<PathBuf>,
}

/// By which a protected path is known. A link cannot be guarded, so one that leads elsewhere now is another.
pub fn identity(path: &Path) -> String {
    match path.canonicalize() {
        Ok(real) if real == path => path.to_string_lossy().into(),
        real => format!("{} -> {}", path.display(), real.unwrap_or_default().display()),
    }
}

impl Guards {
    /// Adds what is in `folder`. Protected names count where git would look, so not in `node_modules` or a build.
    pub(crate) fn survey(&self, folder: &Path, found: &mut Guarded) {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(true).require_git(false);
        let own = self.clone();
        walk.filter_entry(move |entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && !own.is_protected(entry.path())
                && own.set_aside_from(entry.path()).is_none()
        });
        // What cannot be listed here cannot be listed inside.
        for folder in walk.build().flatten() {
            for path in folder.path().read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
                // The folder that begins a longer name may be ignored, or a link.
                let longer = self.protected.iter().filter_map(|name| name.split_once('/'));
                let inner = longer.filter(|(first, _)| path.ends_with(first)).map(|(_, rest)| path.join(rest));
                found.protected.extend(inner.filter(|path| path.symlink_metadata().is_ok()));
                if self.is_protected(&path) {
                    found.protected.insert(path);
                } else {
                    found.set_aside.extend(self.set_aside_from(&path));
                }
            }
        }
        self.survey_rules(folder, found);
    }

    /// Rules are mostly about ignored files, so this looks everywhere but in what tools have fetched or built.
    pub(crate) fn survey_rules(&self, folder: &Path, found: &mut Guarded) {
        if self.denied_reads.is_empty() && self.denied_edits.is_empty() {
            return;
        }
        let (reads, edits) = (DeniedPaths::new(&self.denied_reads), DeniedPaths::new(&self.denied_edits));
        let mut waiting = vec![folder.to_owned()];
        while let Some(next) = waiting.pop() {
            for entry in next.read_dir().into_iter().flatten().flatten() {
                let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let relative = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
                // `secrets/**` matches what is in the folder, and not the folder's own name.
                let denies =
                    |rules: &DeniedPaths| rules.has(&relative) || (is_folder && rules.has(&format!("{relative}/-")));
                if denies(&reads) {
                    found.hidden.insert(path);
                    continue;
                }
                if denies(&edits) && !found.read_only.iter().any(|other| path.starts_with(other)) {
                    found.read_only.insert(path.clone());
                }
                let is_made = || {
                    [".git", "node_modules"].iter().any(|name| path.ends_with(name))
                        || path.join("CACHEDIR.TAG").exists()
                };
                if is_folder && !is_made() {
                    waiting.push(path);
                }
            }
        }
    }

    /// The protected paths in the folders that are not `known`.
    pub fn new_in(&self, folders: &[PathBuf], known: &BTreeSet<String>) -> Vec<PathBuf> {
        self.protected_in(folders).protected.into_iter().filter(|path| !known.contains(&identity(path))).collect()
    }

    /// With no look at the rules.
    pub fn protected_in(&self, folders: &[PathBuf]) -> Guarded {
        let (names, mut found) = (Self { protected: self.protected.clone(), ..Self::default() }, Guarded::default());
        folders.iter().for_each(|folder| names.survey(folder, &mut found));
        found
    }

    /// Returns the new path.
    pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
        let aside = aside_of(path);
        if aside.symlink_metadata().is_ok() {
            Self::leave_aside(path)?;
        }
        std::fs::rename(path, &aside).map(|()| aside)
    }

    /// Gives what was set aside from `path` a number, after which it is no longer listed.
    pub fn leave_aside(path: &Path) -> io::Result<()> {
        let aside = aside_of(path);
        let free = (1..)
            .map(|count| aside.with_added_extension(count.to_string()))
            .find(|name| name.symlink_metadata().is_err());
        std::fs::rename(&aside, free.ok_or(io::ErrorKind::AlreadyExists)?)
    }

    fn set_aside_from(&self, path: &Path) -> Option<PathBuf> {
        Some(PathBuf::from(path.to_str()?.strip_suffix(SET_ASIDE)?)).filter(|path| self.is_protected(path))
    }

    /// On some disks the letter case does not count.
    fn is_protected(&self, path: &Path) -> bool {
        let ends_in = |name: &&str| {
            let mut parts = path.iter().rev();
            name.rsplit('/').all(|wanted| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(wanted)))
        };
        self.protected.iter().any(ends_in)
    }
}
