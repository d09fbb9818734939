//! Walks the project and stores it as a checkpoint.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::bounds::{has_repository_shape, is_history_name};
use crate::disk::{self, if_present};
use crate::error::Context;
use crate::git::{GitDirectory, Tracked};
use crate::ignores::Ignores;
use crate::path::{is_allowed_name, os_name};
use crate::stat_cache::{CachedFolder, Files, Stat, StatCache};
use crate::store::{Batch, locked};
use crate::survey::{History, Moment, Survey};
use crate::tree::{Node, Tree};
use crate::version::Hash;
use crate::{CheckpointId, Checkpoints, Kind, Progress, ProjectPath, Result, Version};

/// Keeps every recursion over a checkpoint within the stack.
const MAX_DEPTH: usize = 100;

#[derive(Debug, Default, Clone, Copy)]
pub struct RecordOptions<'a> {
    /// Files to cover though they are ignored. Naming a folder does not cover what is in it.
    pub extra: &'a [ProjectPath],
    /// Also covers what this checkpoint covered, so that a new ignore rule cannot hide a change.
    pub since: Option<CheckpointId>,
    pub progress: Option<&'a Progress>,
}

#[derive(Debug)]
pub struct Recorded {
    pub id: CheckpointId,
    /// Files and folders that could not be read, each with the reason.
    pub unreadable: Vec<(ProjectPath, String)>,
    pub survey: Survey,
}

impl Checkpoints {
    pub fn record(&self, options: RecordOptions) -> Result<Recorded> {
        let unwatched = Progress::default();
        self.storing_watched(options.progress, |batch| {
            let walk = Walk {
                checkpoints: self,
                batch,
                cache: StatCache::load(&self.store)?,
                extra_files: options.extra.iter().collect(),
                extra_folders: options.extra.iter().flat_map(ProjectPath::folders).collect(),
                since: options.since,
                progress: options.progress.unwrap_or(&unwatched),
                started: disk::now(),
                unreadable: Mutex::default(),
                survey: Mutex::default(),
            };
            let listing = walk.list(&self.root)?.to("read", &self.root)?;
            let top = GitDirectory::top_above(&self.root);
            let scope = Scope {
                ignores: (!self.bounds.named_only).then(|| Ignores::around(&self.root)),
                tracked: top.map(|top| self.tracked.get(top, &self.root, &ProjectPath::ROOT)),
                is_sealed: false,
            };
            let hash = walk.folder(&ProjectPath::ROOT, &self.root, listing, &scope)?;
            batch.shield(hash, true)?;
            let mut unreadable = std::mem::take(&mut *locked(&walk.unreadable));
            unreadable.sort();
            let survey = Survey { ended: Moment::now(&self.folder), ..std::mem::take(&mut *locked(&walk.survey)) };
            Ok(Recorded { id: CheckpointId(hash), unreadable, survey })
        })
    }
}

struct Walk<'a> {
    checkpoints: &'a Checkpoints,
    batch: &'a Batch<'a>,
    cache: StatCache,
    extra_files: HashSet<&'a ProjectPath>,
    extra_folders: HashSet<ProjectPath>,
    since: Option<CheckpointId>,
    progress: &'a Progress,
    started: i64,
    unreadable: Mutex<Vec<(ProjectPath, String)>>,
    survey: Mutex<Survey>,
}

/// What decides which of a folder's entries are recorded.
#[derive(Clone)]
struct Scope {
    /// `None` in an ignored folder, which is entered only for the sake of single files.
    ignores: Option<Ignores>,
    tracked: Option<Arc<Tracked>>,
    /// Within a repository's data or an agent's state.
    is_sealed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Always,
    /// It is ignored. It is recorded if git tracks it, if it is named, or if the earlier checkpoint has it.
    IfWanted,
    IfTracked,
    Never,
}

struct Entry {
    name: Vec<u8>,
    /// `None` for a folder.
    metadata: Option<Metadata>,
    cover: Cover,
}

impl Walk<'_> {
    /// Sorted by name. The inner error is the folder's own, and need not end the record.
    fn list(&self, folder: &Path) -> Result<io::Result<Vec<Entry>>> {
        self.progress.check()?;
        Ok(fs::read_dir(folder).and_then(|listing| {
            let mut entries = Vec::new();
            for entry in listing {
                let entry = entry?;
                let metadata = match if_present(entry.file_type())? {
                    Some(kind) if kind.is_dir() => None,
                    _ => match if_present(entry.metadata())? {
                        None => continue,
                        metadata => metadata,
                    },
                };
                entries.push(Entry { name: entry.file_name().into_encoded_bytes(), metadata, cover: Cover::Always });
            }
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            Ok(entries)
        }))
    }

    fn folder(&self, path: &ProjectPath, real: &Path, mut entries: Vec<Entry>, outer: &Scope) -> Result<Hash> {
        let scope = self.enter(path, real, &entries, outer);
        entries.retain(|entry| is_allowed_name(&entry.name));
        let own = self.checkpoints.bounds.own.iter().filter(|own| own.parent() == Some(real));
        let own: Vec<_> = own.filter_map(|own| Some(own.file_name()?.as_encoded_bytes())).collect();
        let mut real_entry = PathBuf::new();
        for entry in &mut entries {
            real.clone_into(&mut real_entry);
            real_entry.push(os_name(&entry.name));
            entry.cover =
                if own.contains(&&entry.name[..]) { Cover::Never } else { self.cover(&real_entry, entry, &scope) };
        }
        let since = self.since.filter(|_| entries.iter().any(|entry| entry.cover == Cover::IfWanted));
        let earlier = since.map(|since| Tree::at(&self.checkpoints.store, since, path)).transpose()?;
        let cached = self.cache.get(path);
        let known = cached.map(CachedFolder::files).transpose()?.unwrap_or_default();

        let visit = |entry: &Entry| match &entry.metadata {
            None if scope.is_ignored_submodule(path, entry) => {
                self.subfolder(&path.join(&entry.name), &scope.for_subfolder(Cover::Always))
            }
            Some(_) if !self.covers(path, entry, earlier.as_ref(), &scope) => Ok(Node::UnseenFile),
            None if !self.covers(path, entry, earlier.as_ref(), &scope) => Ok(Node::UnseenFolder),
            Some(metadata) => self.file(path, real, &entry.name, metadata, &known),
            None => self.subfolder(&path.join(&entry.name), &scope.for_subfolder(entry.cover)),
        };
        let visit_all = || entries.par_iter().map(visit).collect::<Result<Vec<Node>>>();
        let needs_git = entries.iter().any(|entry| matches!(entry.cover, Cover::IfWanted | Cover::IfTracked));
        let nodes = match scope.tracked.as_ref().filter(|_| needs_git) {
            // Git takes a while, and the rest of the walk need not wait for it.
            Some(tracked) => rayon::join(|| tracked.ask_git(), visit_all).1?,
            None => visit_all()?,
        };
        let is_ignored = |(entry, node): &(&Entry, &Node)| {
            entry.cover == Cover::IfWanted && matches!(node, Node::UnseenFile | Node::UnseenFolder)
        };
        // In a home folder that is everything, and other programs are at work there.
        if !self.checkpoints.bounds.named_only {
            for (entry, _) in entries.iter().zip(&nodes).filter(is_ignored) {
                locked(&self.survey).ignored.push(path.join(&entry.name));
            }
        }
        if let Some(why) = scope.tracked.filter(|tracked| tracked.begins_at(path)).and_then(|tracked| tracked.failure())
        {
            locked(&self.unreadable).push((path.clone(), format!("Ignored files that git tracks are left out. {why}")));
        }

        let mut files = Files::with_capacity(entries.len());
        files.extend(entries.iter().zip(&nodes).filter_map(|(entry, node)| self.cacheable(entry, *node)));
        let stored = cached.map(|cached| cached.tree);
        let named_nodes = entries.iter().map(|entry| &entry.name).zip(nodes.iter().copied()).collect();
        let hash = Tree { entries: named_nodes, rest: Node::Absent }.save(self.batch, stored)?;
        if stored != Some(hash) || files != known {
            self.batch.put_stats(path.clone(), hash, postcard::to_stdvec(&files)?)?;
        }
        if self.since.is_none() {
            let files = entries.into_iter().zip(nodes).filter(|(_, node)| matches!(node, Node::File(_)));
            let inodes = files.filter_map(|(entry, _)| Some((entry.name, disk::inode(&entry.metadata?)?))).collect();
            locked(&self.survey).inodes.add_folder(path.clone(), inodes);
        }
        Ok(hash)
    }

    /// The scope within a folder. Also notes the version-control data that is there.
    fn enter(&self, path: &ProjectPath, real: &Path, entries: &[Entry], outer: &Scope) -> Scope {
        let has = |name: &str| entries.binary_search_by(|entry| entry.name[..].cmp(name.as_bytes())).is_ok();
        let mut scope = outer.clone();
        scope.ignores = outer.ignores.as_ref().map(|ignores| ignores.entering(real, has(".git"), has(".gitignore")));
        let note_history = |real: &Path| {
            let inode = real.symlink_metadata().ok().as_ref().and_then(disk::inode);
            let from_root = real.strip_prefix(&self.checkpoints.root).unwrap_or(real).into();
            locked(&self.survey).histories.push(History { path: from_root, folder: path.clone(), inode });
        };
        if has_repository_shape(has) {
            scope.is_sealed = true;
            note_history(real);
        }
        // A repository in an ignored folder stays ignored, though one of its files is wanted.
        if outer.ignores.is_some() || *path == ProjectPath::ROOT {
            let histories = entries.iter().filter(|entry| is_history_name(&entry.name));
            histories.for_each(|entry| note_history(&real.join(os_name(&entry.name))));
            if has(".git") {
                scope.tracked = Some(self.checkpoints.tracked.get(real, real, path));
                locked(&self.survey).work_trees.push(path.clone());
            }
        }
        scope
    }

    /// `real` is the entry's own path.
    fn cover(&self, real: &Path, entry: &Entry, scope: &Scope) -> Cover {
        let is_folder = entry.metadata.is_none();
        let is_work_tree = || is_folder && real.join(".git").exists();
        if is_history_name(&entry.name) {
            return Cover::Never;
        }
        // A bare repository may hold its work trees.
        if self.checkpoints.bounds.is_agent_state(&entry.name) || (scope.is_sealed && !is_work_tree()) {
            return Cover::IfTracked;
        }
        match &scope.ignores {
            Some(ignores) if !ignores.hide(real, is_folder) => Cover::Always,
            _ => Cover::IfWanted,
        }
    }

    fn covers(&self, folder: &ProjectPath, entry: &Entry, earlier: Option<&Tree>, scope: &Scope) -> bool {
        if matches!(entry.cover, Cover::Always | Cover::Never) {
            return entry.cover == Cover::Always;
        }
        let path = folder.join(&entry.name);
        let earlier = earlier.map(|tree| tree.get(&entry.name));
        let is_wanted = match entry.metadata {
            Some(_) => self.extra_files.contains(&path) || matches!(earlier, Some(Node::File(_))),
            None => self.extra_folders.contains(&path) || matches!(earlier, Some(Node::Folder(_))),
        };
        let is_tracked = |tracked: &Arc<Tracked>| match entry.metadata {
            Some(_) => tracked.has(&path),
            None => tracked.has_any_in(&path),
        };
        (entry.cover == Cover::IfWanted && is_wanted) || scope.tracked.as_ref().is_some_and(is_tracked)
    }

    fn subfolder(&self, path: &ProjectPath, scope: &Scope) -> Result<Node> {
        let real = path.under(&self.checkpoints.root);
        let listing = match path.names().count() {
            ..=MAX_DEPTH => if_present(self.list(&real)?),
            _ => Err(io::Error::other(format!("it is more than {MAX_DEPTH} folders deep"))),
        };
        match listing {
            Ok(Some(entries)) => self.folder(path, &real, entries, scope).map(Node::Folder),
            Ok(None) => Ok(Node::Absent),
            Err(error) => {
                self.report(path.clone(), &error);
                Ok(Node::UnseenFolder)
            }
        }
    }

    fn file(&self, folder: &ProjectPath, real: &Path, name: &[u8], metadata: &Metadata, known: &Files) -> Result<Node> {
        if !metadata.is_file() && !metadata.is_symlink() {
            return Ok(Node::UnseenFile);
        }
        self.progress.count_file();
        if let Ok(index) = known.binary_search_by_key(&name, |file| file.0)
            && known[index].1 == Stat::of(metadata)
        {
            return Ok(Node::File(known[index].2));
        }
        self.progress.check()?;
        match if_present(disk::read(&real.join(os_name(name)), metadata)) {
            Ok(Some((version, content))) => {
                if let Some(content) = content {
                    self.batch.put(version.hash, &content)?;
                }
                Ok(Node::File(version))
            }
            // It was there a moment ago, and may be in the middle of being saved.
            Ok(None) => Ok(Node::UnseenFile),
            Err(error) => {
                self.report(folder.join(name), &error);
                Ok(Node::File(disk::outline(Kind::Unreadable, metadata)))
            }
        }
    }

    fn cacheable<'e>(&self, entry: &'e Entry, node: Node) -> Option<(&'e [u8], Stat, Version)> {
        let Node::File(version) = node else { return None };
        let stat = Stat::of(entry.metadata.as_ref()?);
        (version.kind != Kind::Unreadable && stat.is_settled(self.started)).then_some((&entry.name, stat, version))
    }

    fn report(&self, path: ProjectPath, error: &io::Error) {
        let why = format!("Could not read {path}: {error}.");
        locked(&self.unreadable).push((path, why));
    }
}

impl Scope {
    /// A submodule is recorded as if no pattern matched it.
    fn is_ignored_submodule(&self, folder: &ProjectPath, entry: &Entry) -> bool {
        entry.cover == Cover::IfWanted
            && self.ignores.is_some()
            && self.tracked.as_ref().is_some_and(|tracked| tracked.has(&folder.join(&entry.name)))
    }

    fn for_subfolder(&self, cover: Cover) -> Self {
        Self {
            ignores: self.ignores.clone().filter(|_| cover == Cover::Always),
            tracked: self.tracked.clone(),
            is_sealed: cover == Cover::IfTracked,
        }
    }
}
