//! A commit's files as a checkout would write them, so that they can be held against those on disk.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tiller_checkpoints::{
    Blobs, Change, Checkpoints, Content, Git, Item, Kind, ProjectPath, TreeEntry, as_text, read_content,
};

use super::git::{changed_since, is_work_tree, untracked};
use crate::{Error, Result};

pub(super) const MAX_COMPARED_FILES: usize = 5000;

/// Paths count from git's folder, which may lie deep in the repository.
pub(crate) struct Snapshot {
    git: Git,
    tree: String,
    entries: BTreeMap<ProjectPath, TreeEntry>,
    blobs: Blobs,
    /// Git stores these in another form, as LFS and git-crypt do.
    filtered: HashSet<Vec<u8>>,
}

impl Snapshot {
    /// With no `commit` it is empty.
    pub fn of(git: &Git, commit: Option<String>) -> Result<Self> {
        let tree = commit.map_or_else(|| git.empty_tree(), Ok)?;
        let entries = TreeEntry::list(git, &tree)?;
        Ok(Self { git: git.clone(), blobs: Blobs::open(git)?, filtered: HashSet::new(), tree, entries })
    }

    /// Call it for all paths that will be read.
    pub fn prepare(&mut self, paths: &[ProjectPath]) -> Result<()> {
        let input: Vec<u8> = paths.iter().flat_map(|path| [path.bytes(), b"\0"].concat()).collect();
        let printed =
            self.git.bytes(&["check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding"], &input)?;
        let fields: Vec<_> = printed.split(|byte| *byte == 0).collect();
        let is_set = |[_, _, value]: &&[&[u8]; 3]| !matches!(*value, b"unspecified" | b"unset");
        self.filtered.extend(fields.as_chunks().0.iter().filter(is_set).map(|[path, ..]| path.to_vec()));
        Ok(())
    }

    /// Whether the path is in a repository of its own.
    pub fn is_elsewhere(&self, path: &ProjectPath) -> bool {
        path.folders().iter().any(|folder| is_work_tree(&folder.under(self.git.folder())))
    }

    pub fn read(&mut self, path: &ProjectPath) -> Result<Option<Content>> {
        let Some(entry) = self.entries.get(path).filter(|entry| !entry.is_submodule()) else { return Ok(None) };
        let unread = || Error::Failed("Its committed version is too large, or is missing from the repository.".into());
        let mut content = self.blobs.read(entry)?.ok_or_else(unread)?;
        if content.kind != Kind::File {
            return Ok(Some(content));
        }
        if self.filtered.contains(path.bytes()) {
            content.bytes = self.git.bytes(&["cat-file", "--filters", &format!("{}:./{path}", self.tree)], &[])?;
        } else if let Some(text) = as_text(&content.bytes).filter(|text| !text.contains('\r') && self.has_crlf(path)) {
            let converted = text.replace('\n', "\r\n").into_bytes();
            let id = self.git.bytes(&["hash-object", "--stdin", &format!("--path={path}")], &converted)?;
            if id.trim_ascii() == entry.id.as_bytes() {
                content.bytes = converted;
            }
        }
        Ok(Some(content))
    }

    /// From here to the disk, with both sides stored. `only` narrows it to one path.
    pub fn changes(mut self, checkpoints: &Checkpoints, only: Option<&str>) -> Result<Vec<Change>> {
        let paths: Vec<_> = match only {
            Some(path) => vec![ProjectPath::new(path)?],
            None => BTreeSet::from_iter([changed_since(&self.git, &self.tree)?, untracked(&self.git)?].concat())
                .into_iter()
                .collect(),
        };
        if paths.len() > MAX_COMPARED_FILES {
            return Err(Error::Usage(format!(
                "More than {MAX_COMPARED_FILES} files differ, which is too many to show. Is a folder missing from .gitignore?"
            )));
        }
        self.prepare(&paths)?;
        let mut changes = Vec::new();
        let mut unread = Vec::new();
        checkpoints.store_many(|store| {
            for path in paths {
                let (Ok(old), Ok(new)) = (self.read(&path), read_content(self.git.folder(), &path)) else {
                    unread.push(path);
                    continue;
                };
                let old = old.map(|old| old.with_permissions_of(new.as_ref().map(|new| new.mode)));
                if old != new {
                    let item =
                        Item::new(path, new.as_ref().map(store).transpose()?, old.as_ref().map(store).transpose()?);
                    changes.push(Change::undone_by(&item));
                }
            }
            Ok::<_, Error>(())
        })?;
        // These are listed with no text, which the review explains.
        for path in unread {
            let Ok(Some(now)) = checkpoints.capture(&path) else { continue };
            let before = self.entries.contains_key(&path).then(|| now.too_large());
            changes.push(Change::undone_by(&Item::new(path, Some(now), before)));
        }
        Ok(changes)
    }

    fn has_crlf(&self, path: &ProjectPath) -> bool {
        let content = read_content(self.git.folder(), path).ok().flatten();
        content.is_some_and(|content| memchr::memmem::find(&content.bytes, b"\r\n").is_some())
    }
}
