//! Looks up on disk what `approval` needs to know and cannot look up itself. Everything here blocks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use tiller_rules::{Mention, Usage};

use crate::Home;
use crate::approval::{Named, Place, Protected, Run, protected_names};
use crate::config::expand_tilde;
use crate::os::resolve;

const MAX_NAMED: usize = 2000;
const AS_IN_A_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

pub(crate) fn place_of(path: &Path, project: &Path) -> Place {
    resolve(path, project).map_or(Place::Unfollowable, Place::Here)
}

/// Adds where the command runs and which files it names. A relative `folder` counts from the project.
pub(crate) fn survey_command(run: Run, folder: &Path, project: &Path) -> Run {
    let place = place_of(folder, project);
    let Some(start) = place.target() else { return Run { folder: place, leaves_project: true, ..run } };
    let is_inside = |folder: &String| resolve(&from(&start.real, folder), project).is_ok_and(|to| !to.outside);
    let mut seen = HashSet::new();
    let named: Vec<_> = (run.parsed.mentions().iter())
        .flat_map(|mention| expand(mention, &start.real, project).map(|path| (path, mention.usage)))
        .filter(|(path, usage)| seen.insert((path.clone(), *usage)))
        .filter_map(|(path, usage)| named(&path, usage, project))
        .take(MAX_NAMED + 1)
        .collect();
    let leaves_project = start.outside || !run.parsed.folders().iter().all(is_inside);
    Run { names_more: named.len() > MAX_NAMED, folder: place, leaves_project, named, ..run }
}

pub(crate) fn named_files(paths: &[String], usage: Usage, project: &Path) -> Vec<Named> {
    paths.iter().filter_map(|path| named(path.as_ref(), usage, project)).collect()
}

pub(crate) fn protected_paths(home: &Home, project: &Path, added_folders: &[String]) -> Protected {
    let folders = [project].into_iter().chain(added_folders.iter().map(Path::new));
    let own = home.own_folders().into_iter().filter_map(|path| resolve(path, project).ok());
    Protected::new(own.map(|target| target.real).collect(), folders.flat_map(protected_links).collect())
}

/// A protected name may be a link, and `.git` a file that says where the repository is.
fn protected_links(folder: &Path) -> Vec<(PathBuf, &'static str)> {
    let real = |path: &Path| resolve(path, folder).ok().map(|target| target.real);
    let links = protected_names().filter(|name| folder.join(name).is_symlink());
    let mut links: Vec<_> = links.filter_map(|name| Some((real(name.as_ref())?, name))).collect();
    let git_file = Some(folder.join(".git")).filter(|path| path.is_file());
    let pointer = git_file.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let repository = pointer.strip_prefix("gitdir:").and_then(|path| real(path.trim().as_ref()));
    links.extend(repository.map(|repository| (repository, ".git")));
    links
}

fn named(path: &Path, usage: Usage, project: &Path) -> Option<Named> {
    let target = resolve(path, project).ok()?;
    Some(Named { is_folder: target.real.is_dir(), target, usage })
}

fn from(start: &Path, word: &str) -> PathBuf {
    start.join(expand_tilde(if word == "~" { "~/" } else { word }))
}

/// The word as it stands, and the files that a shell would put in its place. Only the project is searched for those.
fn expand(mention: &Mention, start: &Path, project: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = from(start, &mention.path);
    let within = path.strip_prefix(project).ok().filter(|_| mention.is_glob);
    let matches = within.and_then(|within| {
        let pattern = format!("{}/{}", Pattern::escape(project.to_str()?), within.to_str()?.replace("**", "*"));
        // A folder that cannot be listed here cannot be listed by the command either.
        let found = glob::glob(&pattern).ok()?.flatten();
        // Given these options, the walk would skip `.env` even for `.e*`.
        let pattern = Pattern::new(&pattern).ok()?;
        Some(found.filter(move |path| pattern.matches_path_with(path, AS_IN_A_SHELL)))
    });
    [path].into_iter().chain(matches.into_iter().flatten())
}
