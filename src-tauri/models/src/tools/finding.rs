//! `list_files` and `search`. They ask nobody, so they never leave the project or follow a link.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ignore::overrides::OverrideBuilder;
use ignore::{DirEntry, WalkBuilder};
use regex::Regex;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::failure::{Failure, OUTPUT_BYTES};
use crate::denied_reads::DeniedReads;
use crate::project::Project;
use crate::text::clip;

const MAX_LINES: usize = 500;
const LINE_BYTES: usize = 300;
const MAX_FILE_BYTES: u64 = 4_000_000;

#[derive(Deserialize)]
pub(super) struct Scope {
    path: Option<PathBuf>,
    glob: Option<String>,
    depth: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Search {
    pattern: String,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Default)]
struct Findings {
    text: String,
    lines: usize,
    overflowed: bool,
    skipped: usize,
}

pub(super) fn list_files(project: &Project, scope: Scope, stop: &CancellationToken) -> Result<String, Failure> {
    scope.visit(project, stop, |entry, findings| {
        let path = project.relative(entry.path()).display();
        if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            findings.add(&path.to_string());
        } else if Some(entry.depth()) == scope.depth() {
            findings.add(&format!("{path}/"));
        }
        Ok(())
    })
}

pub(super) fn search(
    project: &Project,
    search: Search,
    denied: &DeniedReads,
    stop: &CancellationToken,
) -> Result<String, Failure> {
    let pattern = Regex::new(&search.pattern).map_err(|error| Failure::Malformed(format!("{error}.")))?;
    let found = search.scope.visit(project, stop, |entry, findings| {
        if !entry.file_type().is_some_and(|kind| kind.is_file()) {
            return Ok(());
        }
        if entry.path().metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let bytes = fs::read(entry.path())?;
        let path = project.relative(entry.path()).to_string_lossy();
        if !bytes.contains(&0) {
            let text = String::from_utf8_lossy(&bytes);
            let mut matches = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line)).peekable();
            let is_denied = || project.within_folders(entry.path()).any(|path| denied.cover(&path.to_string_lossy()));
            if matches.peek().is_some() && !is_denied() {
                matches
                    .for_each(|(line, number)| findings.add(&format!("{path}:{number}: {}", clip(line, LINE_BYTES))));
            }
        }
        Ok(())
    })?;
    // Added whether or not a denied file matched. Otherwise the note would reveal what such a file holds.
    Ok(if denied.patterns.is_empty() { found } else { found + "[Files that the user's rules deny are left out.]\n" })
}

impl Scope {
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn depth(&self) -> Option<usize> {
        self.depth.filter(|depth| *depth > 0)
    }

    fn visit(
        &self,
        project: &Project,
        stop: &CancellationToken,
        mut look: impl FnMut(&DirEntry, &mut Findings) -> io::Result<()>,
    ) -> Result<String, Failure> {
        let asked = project.absolute(self.path.clone().unwrap_or_default());
        let unusable = |error: io::Error| Failure::Failed(format!("{} cannot be looked in: {error}.", asked.display()));
        let root = project.confine(&asked).and_then(|root| root.metadata().map(|_| root)).map_err(unusable)?;
        // Matched here rather than by the walker, where a glob would bring ignored files back.
        let mut globs = OverrideBuilder::new(&root);
        let globs = (self.glob.iter().filter(|glob| !glob.is_empty()))
            .try_for_each(|glob| globs.add(glob).map(drop))
            .and_then(|()| globs.build())
            .map_err(|error| Failure::Malformed(format!("{error}.")))?;
        let walk = WalkBuilder::new(&root)
            .hidden(false)
            .require_git(false)
            .max_depth(self.depth())
            .filter_entry(|entry| entry.file_name() != ".git")
            .sort_by_file_name(Ord::cmp)
            .build();
        let mut findings = Findings::default();
        for entry in walk.take_while(|_| !stop.is_cancelled()) {
            let is_unwanted = |entry: &DirEntry| {
                // Models write a glob from the project's root as often as from the folder that they name.
                [entry.path(), project.relative(entry.path())].iter().all(|path| globs.matched(path, false).is_ignore())
            };
            let seen = entry.is_ok_and(|entry| is_unwanted(&entry) || look(&entry, &mut findings).is_ok());
            findings.skipped += usize::from(!seen);
            if findings.overflowed {
                break;
            }
        }
        Ok(findings.report())
    }
}

impl Findings {
    fn add(&mut self, line: &str) {
        self.overflowed |= self.lines == MAX_LINES || self.text.len() + line.len() > OUTPUT_BYTES;
        if !self.overflowed {
            self.text.extend([line, "\n"]);
            self.lines += 1;
        }
    }

    fn report(mut self) -> String {
        if self.lines == 0 {
            self.text.push_str("Nothing was found.\n");
        }
        if self.overflowed {
            self.text.push_str("[There is more. Ask for less to see it.]\n");
        }
        if self.skipped > 0 {
            self.text.push_str(&format!("[Skipped as too large or unreadable: {}.]\n", self.skipped));
        }
        self.text
    }
}
