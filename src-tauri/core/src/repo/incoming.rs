//! Works out what the worktree has that the project lacks, from both as they are on disk now.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use tiller_checkpoints::{
    Blobs, Checkpoints, Content, Git, Item, Kind, Likeness, MAX_FILE_BYTES, ProjectPath, TreeEntry, Version,
    merge_files, read_content,
};

use super::brought::Brought;
use super::git::{changed_since, is_work_tree, untracked};
use super::layout::Layout;
use super::plan::{Left, Obstacle, Plan, PlannedWrite};
use super::sides::{Merged, Remains, Side, Sides};
use super::{included, picked, submodules};
use crate::Result;

const OWN_HISTORY: &str = "It is a repository of its own, with commits or files that the project lacks.";
const OTHER_COMMIT: &str = "This submodule is at another commit than the project's.";
const EDITED_BY_HAND: &str = "Git ignores it, and no tool call named it when it was edited in the worktree.";

type Store<'a> = &'a dyn Fn(&Content) -> tiller_checkpoints::Result<Version>;

pub(crate) struct Incoming<'a> {
    /// At the top of the project's repository.
    pub git: &'a Git,
    pub project: &'a Checkpoints,
    pub layout: &'a Layout,
    /// The files that turns changed in the worktree, each as it was at first. Git does not list the ignored ones.
    pub recorded: BTreeMap<ProjectPath, Option<Version>>,
    /// Holds those versions.
    pub worktree: &'a Checkpoints,
}

impl Incoming<'_> {
    pub fn plan(&self) -> Result<Plan> {
        let base = base_tree(self.git, self.layout)?;
        let mut planner = Planner {
            incoming: self,
            brought: Brought::load(self.layout)?,
            repositories: Vec::new(),
            listed: BTreeSet::new(),
            plan: Plan::default(),
        };
        planner.list(ProjectPath::ROOT, &base)?;
        self.project.store_many(|store| planner.merge_all(&base, store))?;
        planner.leave_included()?;
        planner.plan.drop_refused(self.project)?;
        Ok(planner.plan)
    }
}

/// The latest past that the two sides have in common: where the worktree began, and what either has merged since.
fn base_tree(project: &Git, layout: &Layout) -> Result<String> {
    let worktree = project.at(&layout.root);
    let head = worktree.commit_of("HEAD")?;
    let shared = match project.commit_of("HEAD")?.zip(head.as_ref()) {
        Some((ours, theirs)) => project.find(&["merge-base", &ours, theirs])?,
        None => None,
    };
    let began = project.commit_of(&layout.base_reference())?;
    let (Some(began), Some(shared)) = (&began, &shared) else {
        return Ok(began.or(shared).or(head).unwrap_or_else(|| "HEAD".into()));
    };
    Ok(if project.is_ancestor(shared, began)? {
        began.clone()
    } else if project.is_ancestor(began, shared)? {
        shared.clone()
    } else {
        // It began on another branch than the project's, and has merged that one.
        project.find(&["merge-tree", "--write-tree", began, shared])?.unwrap_or_else(|| shared.clone())
    })
}

/// The worktree's repository, or a submodule's.
struct Repository {
    prefix: ProjectPath,
    git: Git,
    base: BTreeMap<ProjectPath, TreeEntry>,
    blobs: Blobs,
}

struct Planner<'a> {
    incoming: &'a Incoming<'a>,
    brought: Brought,
    /// A submodule comes after the repository that it is in.
    repositories: Vec<Repository>,
    /// What git says may have changed in the worktree.
    listed: BTreeSet<ProjectPath>,
    plan: Plan,
}

impl Planner<'_> {
    fn list(&mut self, prefix: ProjectPath, base: &str) -> Result<()> {
        let Incoming { git: project, layout, .. } = self.incoming;
        let git = project.at(prefix.under(&layout.root));
        self.listed.extend(changed_since(&git, base)?.iter().map(|path| path.within(&prefix)));
        for path in untracked(&git)?.iter().map(|path| path.within(&prefix)) {
            let real = path.under(&layout.root);
            if !real.is_symlink() && is_work_tree(&real) {
                self.leave(path, Obstacle::Other(OWN_HISTORY.into()));
            } else if !self.incoming.project.is_agent_state(&path) {
                self.listed.insert(path);
            }
        }
        let entries = TreeEntry::list(&git, base)?;
        let submodules = submodules::checked_out(&git)?.into_iter();
        let pins: Vec<_> = submodules.map(|path| (path.within(&prefix), entries.get(&path).cloned())).collect();
        self.repositories.push(Repository { prefix, base: entries, blobs: Blobs::open(&git)?, git });
        pins.into_iter().try_for_each(|(path, pin)| self.list_submodule(path, pin))
    }

    /// Its uncommitted edits come back as any others do. Its commits do not.
    fn list_submodule(&mut self, path: ProjectPath, pin: Option<TreeEntry>) -> Result<()> {
        let Incoming { git, layout, .. } = self.incoming;
        let submodule = git.at(path.under(&layout.root));
        let in_project = Some(git.at(path.under(git.folder()))).filter(|git| is_work_tree(git.folder()));
        let head = submodule.commit_of("HEAD")?;
        let projects_head = in_project.as_ref().map(|git| git.commit_of("HEAD")).transpose()?.flatten();
        let is_edited = || Ok::<_, crate::Error>(!submodule.run(&["status", "--porcelain"])?.is_empty());
        if head.is_none()
            || submodules::has_own_commits(&submodule, in_project.as_ref())?
            || (in_project.is_none() && is_edited()?)
        {
            self.leave(path, Obstacle::Other(OWN_HISTORY.into()));
        } else if head != pin.map(|pin| pin.id) && head != projects_head {
            self.leave(path, Obstacle::Other(OTHER_COMMIT.into()));
        } else if in_project.is_some() {
            self.list(path, "HEAD")?;
        }
        Ok(())
    }

    fn merge_all(&mut self, base: &str, store: Store) -> Result<()> {
        let known = self.listed.iter().chain(self.brought.paths()).chain(self.incoming.recorded.keys());
        let is_left = |path: &&ProjectPath| self.plan.left.iter().any(|left| path.is_in(&left.path));
        let paths: BTreeSet<_> = known.filter(|path| !is_left(path)).cloned().collect();
        let mut deleted_on_one_side = Vec::new();
        let mut deleted = Vec::new();
        for path in paths {
            let Some(mut sides) = self.sides(&path)? else { continue };
            let mut merged = sides.merge();
            if !matches!(merged, Merged::Clean(_))
                && let Some(picked) = picked::crossing(self.incoming.git, self.incoming.layout, &sides)?
                && sides.crossings.iter().all(|crossing| crossing.content != picked.content)
            {
                sides.crossings.insert(0, picked);
                merged = sides.merge();
            }
            match merged {
                Merged::Impossible if sides.project.content.is_none() || sides.worktree.content.is_none() => {
                    deleted_on_one_side.push(sides);
                }
                Merged::Impossible | Merged::WithMarkers(_) if self.is_in_the_way(&sides)? => {
                    self.leave(path, Obstacle::IgnoredInProject);
                }
                Merged::Clean(None) if sides.project.content.is_some() => {
                    self.add(&sides, merged, store)?;
                    deleted.push(sides);
                }
                merged => self.add(&sides, merged, store)?,
            }
        }
        if !deleted_on_one_side.is_empty() {
            self.follow_renames(deleted_on_one_side, base, store)?;
        }
        self.pair_renames(&deleted);
        Ok(())
    }

    /// Ties each of the files that are simply deleted to its new name, if it has one that the project lacks.
    fn pair_renames(&mut self, deleted: &[Sides]) {
        let written = self.plan.writes.iter().filter(|write| write.base.is_none()).map(|write| &write.item.path);
        let candidates = written.chain(self.plan.left.iter().map(|left| &left.path)).cloned().collect();
        let root = &self.incoming.layout.root;
        let new_names = new_names(deleted.iter(), root, candidates);
        for write in self.plan.writes.iter_mut().filter(|write| write.renamed_to.is_none()) {
            write.renamed_to = new_names.get(&write.item.path).map(|side| side.path.clone());
        }
    }

    /// No checkpoint has what an ignored file was before an edit by hand, so there is nothing to merge it with.
    fn leave_included(&mut self) -> Result<()> {
        let Incoming { git, layout, recorded, .. } = self.incoming;
        for path in included::edited(git, layout)? {
            let is_merged = recorded.contains_key(&path) || self.listed.contains(&path) || self.brought.has(&path);
            let is_same = || {
                let ours = read_content(git.folder(), &path);
                (ours.is_ok() && ours == read_content(&layout.root, &path))
                    || have_same_bytes(&path.under(git.folder()), &path.under(&layout.root))
            };
            if !is_merged && !is_same() {
                self.leave(path, Obstacle::Other(EDITED_BY_HAND.into()));
            }
        }
        Ok(())
    }

    /// `None` if there is nothing to bring back, or it is left behind.
    fn sides(&mut self, path: &ProjectPath) -> Result<Option<Sides>> {
        let Incoming { git, layout, .. } = self.incoming;
        let (ours, theirs) = match (read_content(git.folder(), path), read_content(&layout.root, path)) {
            (Ok(ours), Ok(theirs)) if ours == theirs => return Ok(None),
            (Ok(ours), Ok(theirs)) => (ours, theirs),
            (Err(why), _) | (_, Err(why)) => {
                if !have_same_bytes(&path.under(git.folder()), &path.under(&layout.root)) {
                    self.leave(path.clone(), Obstacle::Other(why));
                }
                return Ok(None);
            }
        };
        let base = match self.committed(path, [&ours, &theirs])? {
            Some(base) => Some(base),
            None if self.listed.contains(path) || self.brought.has(path) => None,
            // Git ignores it, so the project's is the only copy that would be left.
            None if theirs.is_none() => return Ok(None),
            None => self.first_recorded(path),
        };
        let project = Side { path: path.clone(), content: ours };
        let crossings = self.brought.of(path, project.version())?;
        let borrowed = crossings.iter().find(|crossing| crossing.arrival.is_none() && layout.borrows_changes());
        let base = borrowed.map_or(base, |crossing| crossing.content.clone());
        Ok(Some(Sides { project, worktree: Side { path: path.clone(), content: theirs }, base, crossings }))
    }

    /// The base commit's file, as a checkout would write it.
    fn committed(&mut self, path: &ProjectPath, on_disk: [&Option<Content>; 2]) -> Result<Option<Content>> {
        let found = self.repositories.iter_mut().rev().find_map(|it| Some((path.below(&it.prefix)?, it)));
        let Some((path, repository)) = found else { return Ok(None) };
        let Some(entry) = repository.base.get(&path) else { return Ok(None) };
        let Some(mut content) = repository.blobs.read(entry)? else { return Ok(None) };
        // If a side has these very bytes, no filter applies, and a process for this one file is saved.
        if content.kind == Kind::File && !on_disk.into_iter().flatten().any(|side| side.bytes == content.bytes) {
            let mut name = OsString::from("--path=");
            name.push(path.under(Path::new("")));
            let arguments = ["cat-file".into(), "--filters".into(), name, entry.id.clone().into()];
            content.bytes = repository.git.bytes(&arguments, &[])?;
        }
        Ok(Some(content))
    }

    /// A copy that has expired counts as no file, which at worst gives a conflict.
    fn first_recorded(&self, path: &ProjectPath) -> Option<Content> {
        let version = (*self.incoming.recorded.get(path)?)?;
        self.incoming.worktree.content(&version).ok().map(Content::as_git_sees)
    }

    /// Git holds no copy of an ignored file, so one that merely has the same name is not written over.
    fn is_in_the_way(&self, sides: &Sides) -> Result<bool> {
        let is_unrelated = sides.base.is_none() && sides.crossings.is_empty();
        Ok(is_unrelated && !self.incoming.git.ignored(std::slice::from_ref(&sides.project.path))?.is_empty())
    }

    /// Where one side edited a file that the other renamed, the edit goes to the new name.
    fn follow_renames(&mut self, orphans: Vec<Sides>, base: &str, store: Store) -> Result<()> {
        let Incoming { git, layout, .. } = self.incoming;
        let added = self.plan.writes.iter().filter(|write| write.item.from.is_none());
        let added: Vec<_> = added.map(|write| write.item.path.clone()).collect();
        let mut in_project = untracked(git)?;
        in_project.extend(git.paths(&[
            "diff-index",
            "--name-only",
            "-z",
            "--no-renames",
            "--diff-filter=A",
            base,
            "--",
        ])?);
        let deleted_in_worktree = orphans.iter().filter(|sides| sides.worktree.content.is_none());
        let mut new_in_worktree = new_names(deleted_in_worktree.clone(), &layout.root, added);
        let mut brought = new_names(deleted_in_worktree, &layout.root, self.brought.paths().cloned().collect());
        let deleted_in_project = orphans.iter().filter(|sides| sides.project.content.is_none());
        let mut new_in_project = new_names(deleted_in_project, git.folder(), in_project);

        for sides in orphans {
            let path = sides.project.path.clone();
            let is_free = |side: &Side| self.plan.writes.iter().all(|write| write.item.path != side.path);
            if let Some(project) = new_in_project.remove(&path).filter(is_free) {
                let crossings = self.brought.of(&path, project.version())?;
                let renamed = Sides { project, crossings, ..sides };
                self.add(&renamed, renamed.merge(), store)?;
            } else if let Some(worktree) = new_in_worktree.remove(&path) {
                let renamed =
                    Sides { worktree, project: sides.project.clone(), base: sides.base.clone(), crossings: vec![] };
                let merged = renamed.merge();
                if matches!(merged, Merged::Impossible) {
                    self.leave(path, Obstacle::BothChanged);
                    continue;
                }
                let project = Side { path: renamed.worktree.path.clone(), content: None };
                self.plan.writes.retain(|write| write.item.path != project.path);
                let new_name = project.path.clone();
                self.add(&Sides { project, base: None, ..renamed }, merged, store)?;
                self.add(&sides, Merged::Clean(None), store)?;
                if let Some(deletion) = self.plan.writes.last_mut().filter(|write| write.item.path == path) {
                    deletion.renamed_to = Some(new_name);
                }
            } else if brought.remove(&path).is_some_and(|new| has_edits_of(&sides, git.folder(), &new.path)) {
                self.add(&sides, Merged::Clean(None), store)?;
            } else {
                self.leave(path, Obstacle::BothChanged);
            }
        }
        Ok(())
    }

    fn add(&mut self, sides: &Sides, merged: Merged, store: Store) -> Result<()> {
        let path = sides.project.path.clone();
        let has_markers = matches!(merged, Merged::WithMarkers(_));
        let result = match merged {
            Merged::Clean(result) if result == sides.project.content => {
                self.plan.edited_since.extend((sides.remains() != Remains::All).then_some(path));
                return Ok(());
            }
            Merged::Clean(result) => result,
            Merged::WithMarkers(result) => Some(result),
            Merged::Impossible => {
                self.leave(path, Obstacle::BothChanged);
                return Ok(());
            }
        };
        if result.as_ref().is_some_and(|result| result.bytes.len() as u64 > MAX_FILE_BYTES) {
            self.leave(path, Obstacle::Other(format!("It would be over {} MiB.", MAX_FILE_BYTES >> 20)));
            return Ok(());
        }
        let keep = |content: &Option<Content>| content.as_ref().map(store).transpose();
        let folders = path.folders().into_iter();
        let keep_folders = folders.take_while(|folder| folder.under(&self.incoming.layout.root).is_dir()).count();
        let item = Item::new(path, keep(&sides.project.content)?, keep(&result)?);
        self.plan.writes.push(PlannedWrite {
            item: Item { keep_folders: Some(keep_folders), ..item },
            has_markers,
            renamed_to: None,
            source: sides.worktree.path.clone(),
            source_version: keep(&sides.worktree.content)?,
            base: sides.base.as_ref().map(Content::version),
        });
        Ok(())
    }

    fn leave(&mut self, path: ProjectPath, why: Obstacle) {
        self.plan.left.push(Left { path, why });
    }
}

/// For each file of `deleted` that lives on as one of `candidates` in `root`, that one.
fn new_names<'a>(
    deleted: impl Iterator<Item = &'a Sides>,
    root: &Path,
    candidates: Vec<ProjectPath>,
) -> BTreeMap<ProjectPath, Side> {
    let mut likeness = Likeness::default();
    for sides in deleted {
        // A file that no commit has is known by what it was when it crossed.
        let crossed = sides.crossings.iter().find_map(|crossing| crossing.content.as_ref());
        sides.base.as_ref().or(crossed).iter().for_each(|old| likeness.add(sides.project.path.clone(), &old.bytes));
    }
    let renamed = candidates.into_iter().filter(|_| !likeness.is_empty()).filter_map(|path| {
        let content = read_content(root, &path).ok()??;
        Some((likeness.source_of(&content.bytes)?.clone(), Side { path, content: Some(content) }))
    });
    renamed.collect()
}

/// Whether the file at `new_name` in the project has all that the project did to the one that `old` is about.
fn has_edits_of(old: &Sides, project: &Path, new_name: &ProjectPath) -> bool {
    let ours = old.project.content.clone().map(Content::as_git_sees);
    let new = read_content(project, new_name).ok().flatten().map(Content::as_git_sees);
    if new.is_none() {
        return false;
    }
    merge_files(old.base.as_ref(), ours.as_ref(), new.as_ref()) == Ok(new)
}

/// For files that are too large to hold in memory.
fn have_same_bytes(a: &Path, b: &Path) -> bool {
    let digest =
        |path: &Path| Some(blake3::Hasher::new().update_reader(std::fs::File::open(path).ok()?).ok()?.finalize());
    let size = |path: &Path| path.symlink_metadata().ok().filter(std::fs::Metadata::is_file).map(|found| found.len());
    size(a).is_some() && size(a) == size(b) && digest(a).is_some_and(|first| Some(first) == digest(b))
}
