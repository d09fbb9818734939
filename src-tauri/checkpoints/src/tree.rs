//! A folder as a checkpoint knows it.

use serde::{Deserialize, Serialize};

use crate::store::{Batch, Store};
use crate::version::Hash;
use crate::{CheckpointId, Checkpoints, ProjectPath, Result, Version};

const USUAL_ENTRY_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Node {
    File(Version),
    Folder(Hash),
    Absent,
    /// Something other than a folder was there, and was not looked at.
    UnseenFile,
    /// A folder was there, and was not looked into.
    UnseenFolder,
    /// Within an unseen folder: anything or nothing may have been there.
    Unknown,
}

/// One that is only to be saved may borrow its names.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree<Name = Vec<u8>> {
    /// Sorted by name.
    pub entries: Vec<(Name, Node)>,
    /// What every other name stands for: `Absent` or `Unknown`.
    pub rest: Node,
}

impl Tree {
    /// What is known of the paths below `node`.
    pub fn below(store: &Store, node: Node) -> Result<Self> {
        let rest = match node {
            Node::Folder(hash) => return Ok(postcard::from_bytes(&store.get(hash)?)?),
            Node::UnseenFolder | Node::Unknown => Node::Unknown,
            Node::File(_) | Node::UnseenFile | Node::Absent => Node::Absent,
        };
        Ok(Self { entries: Vec::new(), rest })
    }

    pub fn at(store: &Store, checkpoint: CheckpointId, folder: &ProjectPath) -> Result<Self> {
        let root = Self::below(store, Node::Folder(checkpoint.0))?;
        folder.names().try_fold(root, |tree, name| Self::below(store, tree.get(name)))
    }

    pub fn get(&self, name: &[u8]) -> Node {
        self.position(name).map_or(self.rest, |index| self.entries[index].1)
    }

    /// Calls `each` for all that is below this tree, which is that of `path`, but for the folders that were read.
    pub fn visit(&self, store: &Store, path: &ProjectPath, each: &mut impl FnMut(&ProjectPath, Node)) -> Result<()> {
        for (name, node) in &self.entries {
            match node {
                Node::Folder(_) => Self::below(store, *node)?.visit(store, &path.join(name), each)?,
                _ => each(&path.join(name), *node),
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.rest == Node::Absent
    }

    fn position(&self, name: &[u8]) -> Result<usize, usize> {
        self.entries.binary_search_by(|(other, _)| other[..].cmp(name))
    }

    fn set(&mut self, name: &[u8], node: Node) {
        match self.position(name) {
            Ok(index) => self.entries[index].1 = node,
            Err(index) => self.entries.insert(index, (name.to_vec(), node)),
        }
    }
}

impl<Name: Serialize> Tree<Name> {
    /// Stores the tree, unless it is the one known to be `stored`.
    pub fn save(&self, batch: &Batch, stored: Option<Hash>) -> Result<Hash> {
        let bytes = postcard::to_extend(self, Vec::with_capacity(self.entries.len() * USUAL_ENTRY_BYTES))?;
        let hash = Hash::of(&bytes);
        if stored != Some(hash) {
            batch.put(hash, &bytes)?;
        }
        Ok(hash)
    }
}

type Filling<'a> = (Vec<&'a [u8]>, Node);

impl Checkpoints {
    /// `checkpoint` with captured versions laid in where it did not look. What it does know of a path stands, being
    /// older than any capture; for the same reason the first version given for a path wins.
    pub fn fill_in(
        &self,
        checkpoint: CheckpointId,
        versions: &[(ProjectPath, Option<Version>)],
    ) -> Result<CheckpointId> {
        let mut fillings: Vec<Filling> = versions
            .iter()
            .map(|(path, version)| (path.names().collect(), version.map_or(Node::Absent, Node::File)))
            .collect();
        fillings.sort_by(|a, b| a.0.cmp(&b.0));
        self.storing(|batch| {
            let hash = self.fill(batch, Node::Folder(checkpoint.0), &fillings, 0)?;
            batch.shield(hash, true)?;
            Ok(CheckpointId(hash))
        })
    }

    fn fill(&self, batch: &Batch, folder: Node, fillings: &[Filling], depth: usize) -> Result<Hash> {
        let mut tree = Tree::below(&self.store, folder)?;
        for group in fillings.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
            let name = group[0].0[depth];
            let (here, deeper) = group.split_at(group.partition_point(|(names, _)| names.len() == depth + 1));
            match (tree.get(name), here.first()) {
                (node @ (Node::Folder(_) | Node::UnseenFolder | Node::Unknown), _) if !deeper.is_empty() => {
                    tree.set(name, Node::Folder(self.fill(batch, node, deeper, depth + 1)?));
                }
                // A capture finds no file where a folder is, which must not pass for the folder being absent.
                (Node::Unknown, Some((_, Node::Absent))) => tree.set(name, Node::UnseenFolder),
                (Node::Unknown | Node::UnseenFile, Some((_, node @ Node::File(_)))) => tree.set(name, *node),
                _ => {}
            }
        }
        tree.save(batch, None)
    }
}
