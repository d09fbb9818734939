//! Makes a worktree that is ready to work in, or leaves nothing behind.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tiller_checkpoints::{Git, GitDirectory, ProjectPath, read_content};
use ts_rs::TS;

use super::brought::{Brought, Crossing};
use super::copying::{copy_folder, mirror};
use super::git::{changed_since, top_of, untracked};
use super::layout::Layout;
use super::{branch_name, included, submodules};
use crate::config::note_project_of_worktree;
use crate::store::Worktree;
use crate::{Error, Home, Result, project_path};

/// What a new worktree starts from.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(rename = "WorktreeStart", optional_fields)]
pub struct Start {
    /// A branch, tag or commit. The default is the project's last commit.
    pub base: Option<String>,
    /// The name of the new branch.
    pub branch: Option<String>,
    /// Copies the project's uncommitted changes too.
    pub with_changes: Option<bool>,
}

/// What a worktree could start from.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Branches {
    /// Null if the project is on no branch.
    pub current: Option<String>,
    /// Local ones first, and in each group the latest first.
    pub all: Vec<String>,
}

impl Branches {
    pub(crate) fn of(git: &Git) -> Result<Self> {
        let mut all = Vec::new();
        for group in ["refs/heads", "refs/remotes"] {
            let format = "--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)";
            let names = git.run(&["for-each-ref", "--sort=-committerdate", "--count=500", format, group])?;
            all.extend(names.lines().filter(|name| !name.is_empty()).map(str::to_owned));
        }
        Ok(Self { current: git.find(&["symbolic-ref", "--quiet", "--short", "HEAD"])?, all })
    }
}

/// `git` is in the project's folder.
pub(crate) fn check_out(home: &Home, git: &Git, start: &Start) -> Result<Worktree> {
    let project = git.folder().to_string_lossy().into_owned();
    let head = git.commit_of("HEAD")?.ok_or_else(|| no_commit(git))?;
    let commit = match given(&start.base) {
        None => head.clone(),
        Some(base) => git.commit_of(base)?.ok_or_else(|| {
            Error::Usage(format!("There is no branch or commit called {base}. `git branch --all` lists the branches."))
        })?,
    };
    let with_changes = start.with_changes == Some(true);
    if with_changes && commit != head {
        return Err(Error::Usage("Uncommitted changes can only come along from the branch that they are on.".into()));
    }
    let top = top_of(git)?;
    let layout = Layout::fresh(home, top.folder());
    let branch = given(&start.branch).map_or_else(|| layout.own_branch(), str::to_owned);
    branch_name::check(git, &branch)?;
    // The project may be a folder that no commit has yet.
    let path = layout.root.join(git.run(&["rev-parse", "--show-prefix"])?);
    top.run(&["branch", "--no-track", &branch, &commit])?;
    let checkout = Checkout { project: &top, worktree: top.at(&layout.root), layout: &layout, branch: &branch };
    let made = checkout.fill(&commit, with_changes).and_then(|()| {
        std::fs::create_dir_all(&path).map_err(|error| Error::io("create", &path, error))?;
        let base = given(&start.base).unwrap_or("HEAD");
        if let Some(name) = git.find(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", base])? {
            layout.note_base_branch(&name).map_err(|error| Error::io("write to", &layout.state(), error))?;
        }
        let real = |path: &PathBuf| project_path(&path.to_string_lossy());
        let worktree = Worktree { path: real(&path)?, root: real(&layout.root)?, project, branch: branch.clone() };
        note_project_of_worktree(home, worktree.path.as_ref(), worktree.project.as_ref())?;
        Ok(worktree)
    });
    made.inspect_err(|_| checkout.take_back())
}

/// With the files of `source` as they are now. That is the project's folder, or the same in one of its worktrees.
pub(crate) fn check_out_copy(home: &Home, git: &Git, source: &Path) -> Result<Worktree> {
    if source == git.folder() {
        return check_out(home, git, &Start { with_changes: Some(true), ..Start::default() });
    }
    check_out_twin(home, git, source, None)
}

/// Several with the same commit and files, whatever happens in the project meanwhile. Either all are made, or none.
pub(crate) fn check_out_alike(home: &Home, git: &Git, start: &Start, count: usize) -> Result<Vec<Worktree>> {
    let project = top_of(git).map_err(|_| no_commit(git))?;
    let mut made: Vec<Worktree> = Vec::new();
    for number in 1..=count {
        let branch = given(&start.branch).map(|name| format!("{name}-{number}"));
        let next = match made.first() {
            None => check_out(home, git, &Start { branch, ..start.clone() }),
            Some(first) => check_out_twin(home, git, first.path.as_ref(), branch),
        };
        let take_back = |Worktree { root, branch, .. }: &Worktree| {
            Checkout { project: &project, worktree: project.at(root), layout: &Layout::of(root), branch }.take_back();
        };
        made.push(next.inspect_err(|_| made.iter().for_each(take_back))?);
        let layout = Layout::of(&made[number - 1].root);
        let noted = layout.note_borrows_changes().map_err(|error| Error::io("write to", &layout.state(), error));
        noted.inspect_err(|_| made.iter().for_each(take_back))?;
    }
    Ok(made)
}

fn check_out_twin(home: &Home, git: &Git, source: &Path, branch: Option<String>) -> Result<Worktree> {
    let source = top_of(&git.at(source))?;
    let (project, original) = (top_of(git)?, Layout::of(source.folder()));
    // It starts where the original did, so that bringing it back brings the original's commits and changes too.
    let base = project.commit_of(&original.base_reference())?;
    let worktree = check_out(home, git, &Start { base, branch, with_changes: None })?;
    let layout = Layout::of(&worktree.root);
    let checkout =
        Checkout { project: &project, worktree: project.at(&layout.root), layout: &layout, branch: &worktree.branch };
    checkout.catch_up_with(&source, &original).map(|()| worktree.clone()).inspect_err(|_| checkout.take_back())
}

fn no_commit(git: &Git) -> Error {
    Error::Usage(format!("A worktree needs a git repository with a commit, and {} has none.", git.folder().display()))
}

fn given(name: &Option<String>) -> Option<&str> {
    name.as_deref().map(str::trim).filter(|name| !name.is_empty())
}

struct Checkout<'a> {
    project: &'a Git,
    worktree: Git,
    layout: &'a Layout,
    branch: &'a str,
}

impl Checkout<'_> {
    fn fill(&self, commit: &str, with_changes: bool) -> Result<()> {
        self.project.run(&["worktree", "add", "--no-checkout", &self.layout.root.to_string_lossy(), self.branch])?;
        self.project.run(&["update-ref", &self.layout.base_reference(), commit])?;
        self.copy_encryption_keys()?;
        self.worktree.run(&["reset", "--hard", "--quiet", "--no-recurse-submodules"])?;
        submodules::check_out(self.project, &self.worktree)?;
        if with_changes {
            self.copy_changes()?;
        }
        included::copy(self.project, self.layout)
    }

    /// git-crypt looks for its keys among the worktree's own data, and its filter fails without them.
    fn copy_encryption_keys(&self) -> Result<()> {
        let keys = GitDirectory::of(self.project.folder()).own.join("git-crypt");
        if !keys.is_dir() {
            return Ok(());
        }
        let copy = GitDirectory::of(&self.layout.root).own.join("git-crypt");
        copy_folder(&keys, &copy).map_err(|error| Error::io("copy", &keys, error))
    }

    /// Both sides then have these changes, so they must not count as the worktree's when it comes back.
    fn copy_changes(&self) -> Result<()> {
        let crossings = self.mirror_changes(self.project)?.into_iter().filter_map(|path| {
            let content = read_content(&self.layout.root, &path).ok()?;
            Some(Ok(Crossing { path, content, arrival: None }))
        });
        Brought::load(self.layout)?.add(crossings)
    }

    /// Returns their paths.
    fn mirror_changes(&self, source: &Git) -> Result<Vec<ProjectPath>> {
        let mut paths = [changed_since(source, "HEAD")?, untracked(source)?].concat();
        paths.sort();
        paths.iter().try_for_each(|path| mirror(source.folder(), &self.layout.root, path))?;
        Ok(paths)
    }

    /// Takes on another worktree's commits and changes, and its record of what has been brought back.
    fn catch_up_with(&self, source: &Git, original: &Layout) -> Result<()> {
        let head = source.run(&["rev-parse", "--verify", "HEAD"])?;
        self.worktree.run(&["reset", "--hard", "--quiet", "--no-recurse-submodules", &head])?;
        self.mirror_changes(source)?;
        if let Some(base) = original.base_branch() {
            self.layout.note_base_branch(&base).map_err(|error| Error::io("write to", &self.layout.state(), error))?;
        }
        Brought::load(self.layout)?.add(Brought::load(original)?.all())
    }

    /// Nobody has worked in it yet, so nothing is lost. A step fails where there is nothing for it to take back.
    fn take_back(&self) {
        for folder in [self.layout.holder(), &self.layout.state()] {
            if let Err(error) = tiller_checkpoints::remove_folder(folder) {
                tracing::debug!(%error, ?folder, "part of a failed worktree was not deleted");
            }
        }
        let root = self.layout.root.to_string_lossy();
        for step in [
            &["worktree", "remove", "--force", &root][..],
            &["update-ref", "-d", &self.layout.base_reference()],
            &["branch", "--delete", "--force", self.branch],
        ] {
            if let Err(error) = self.project.run(step) {
                tracing::debug!(%error, ?step, "part of a failed worktree was not taken back");
            }
        }
    }
}
