//! Walks the project and stores it as a checkpoint.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::disk::{self, if_present};
use crate::error::Context;
use crate::ignores::Ignores;
use crate::path::{is_allowed_name, os_name};
use crate::stat_cache::{CachedFolder, Files, Stat, StatCache};
use crate::store::{Batch, locked};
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

#[derive(Debug, Clone, PartialEq)]
pub struct Recorded {
    pub id: CheckpointId,
    /// Files and folders that could not be read, each with the reason.
    pub unreadable: Vec<(ProjectPath, String)>,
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
            };
            let listing = walk.list(&self.root)?.to("read", &self.root)?;
            let hash = walk.folder(&ProjectPath::ROOT, &self.root, listing, Some(&Ignores::around(&self.root)))?;
            batch.shield(hash, true)?;
            let mut unreadable = std::mem::take(&mut *locked(&walk.unreadable));
            unreadable.sort();
            Ok(Recorded { id: CheckpointId(hash), unreadable })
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
}

struct Entry {
    name: Vec<u8>,
    /// `None` for a folder.
    metadata: Option<Metadata>,
    ignored: bool,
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
                entries.push(Entry { name: entry.file_name().into_encoded_bytes(), metadata, ignored: false });
            }
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            Ok(entries)
        }))
    }

    /// `ignores` is `None` in an ignored folder, which is entered only for the sake of single files.
    fn folder(
        &self,
        path: &ProjectPath,
        real: &Path,
        mut entries: Vec<Entry>,
        ignores: Option<&Ignores>,
    ) -> Result<Hash> {
        let has = |name: &[u8]| entries.binary_search_by(|entry| entry.name[..].cmp(name)).is_ok();
        let ignores = ignores.map(|ignores| ignores.entering(real, has(b".git"), has(b".gitignore")));
        entries.retain(|entry| is_allowed_name(&entry.name));
        mark_ignored(real, &mut entries, ignores.as_ref());
        let since = self.since.filter(|_| entries.iter().any(|entry| entry.ignored));
        let earlier = since.map(|since| Tree::at(&self.checkpoints.store, since, path)).transpose()?;
        let cached = self.cache.get(path);
        let known = cached.map(CachedFolder::files).transpose()?.unwrap_or_default();

        let visit = |entry: &Entry| match &entry.metadata {
            Some(_) if !self.covers(path, entry, earlier.as_ref()) => Ok(Node::UnseenFile),
            None if !self.covers(path, entry, earlier.as_ref()) => Ok(Node::UnseenFolder),
            Some(metadata) => self.file(path, real, &entry.name, metadata, &known),
            None => self.subfolder(&path.join(&entry.name), ignores.as_ref().filter(|_| !entry.ignored)),
        };
        let nodes: Vec<Node> = entries.par_iter().map(visit).collect::<Result<_>>()?;

        let files: Files =
            entries.iter().zip(&nodes).filter_map(|(entry, node)| self.cacheable(entry, *node)).collect();
        let names = entries.iter().map(|entry| entry.name.clone());
        let stored = cached.map(|cached| cached.tree);
        let hash = Tree { entries: names.zip(nodes).collect(), rest: Node::Absent }.save(self.batch, stored)?;
        if stored != Some(hash) || files != known {
            self.batch.put_stats(path.clone(), hash, postcard::to_stdvec(&files)?)?;
        }
        Ok(hash)
    }

    fn covers(&self, folder: &ProjectPath, entry: &Entry, earlier: Option<&Tree>) -> bool {
        if !entry.ignored {
            return true;
        }
        let path = folder.join(&entry.name);
        let earlier = earlier.map(|tree| tree.get(&entry.name));
        match entry.metadata {
            Some(_) => self.extra_files.contains(&path) || matches!(earlier, Some(Node::File(_))),
            None => self.extra_folders.contains(&path) || matches!(earlier, Some(Node::Folder(_))),
        }
    }

    fn subfolder(&self, path: &ProjectPath, ignores: Option<&Ignores>) -> Result<Node> {
        let real = path.under(&self.checkpoints.root);
        if real == self.checkpoints.storage || real == self.checkpoints.folder {
            return Ok(Node::UnseenFolder);
        }
        let listing = match path.names().count() {
            ..=MAX_DEPTH => if_present(self.list(&real)?),
            _ => Err(io::Error::other(format!("it is more than {MAX_DEPTH} folders deep"))),
        };
        match listing {
            Ok(Some(entries)) => self.folder(path, &real, entries, ignores).map(Node::Folder),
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

fn mark_ignored(folder: &Path, entries: &mut [Entry], ignores: Option<&Ignores>) {
    for entry in entries {
        entry.ignored = ignores.is_none_or(|ignores| {
            !ignores.is_empty() && ignores.hide(&folder.join(os_name(&entry.name)), entry.metadata.is_none())
        });
    }
}
