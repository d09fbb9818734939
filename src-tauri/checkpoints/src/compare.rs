//! What differs between two checkpoints.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::tree::{Node, Tree};
use crate::{CheckpointId, Checkpoints, Item, ProjectPath, Result, Version};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: ProjectPath,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// How many of the folders that lead to the path existed before and after.
    pub(crate) folders: [usize; 2],
}

impl Change {
    /// The change that `item` undoes.
    pub fn undone_by(item: &Item) -> Self {
        let all = item.path.folders().len();
        Self {
            path: item.path.clone(),
            before: item.to,
            after: item.from,
            folders: [item.keep_folders.unwrap_or(all), all],
        }
    }

    /// The folders on the way to the path that did not exist before, outermost first.
    pub fn new_folders(&self) -> Vec<ProjectPath> {
        self.path.folders().into_iter().skip(self.folders[0]).collect()
    }

    pub fn undo(&self) -> Item {
        Item { keep_folders: Some(self.folders[0]), ..Item::new(self.path.clone(), self.after, self.before) }
    }
}

impl Checkpoints {
    /// Sorted by path. A path that either checkpoint did not look at is no change.
    pub fn compare(&self, before: CheckpointId, after: CheckpointId) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare_nodes(&ProjectPath::ROOT, [before, after].map(|id| Node::Folder(id.0)), [0, 0], &mut changes)?;
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    fn compare_nodes(
        &self,
        path: &ProjectPath,
        nodes: [Node; 2],
        folders: [usize; 2],
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        if nodes[0] == nodes[1] || nodes.contains(&Node::Unknown) {
            return Ok(());
        }
        let trees = [Tree::below(&self.store, nodes[0])?, Tree::below(&self.store, nodes[1])?];
        let is_folder = nodes.map(|node| matches!(node, Node::Folder(_) | Node::UnseenFolder));
        let [before, after] = [0, 1].map(|side| match nodes[side] {
            Node::File(version) => Some(version),
            Node::Folder(_) if trees[side].is_empty() && !is_folder[1 - side] => Some(Version::FOLDER),
            _ => None,
        });
        if before != after && !nodes.contains(&Node::UnseenFile) {
            changes.push(Change { path: path.clone(), before, after, folders });
        }
        let folders = [0, 1].map(|side| if is_folder[side] { path.names().count() } else { folders[side] });
        let names: BTreeSet<_> = trees.iter().flat_map(|tree| &tree.entries).map(|(name, _)| name).collect();
        for name in names {
            self.compare_nodes(&path.join(name), [trees[0].get(name), trees[1].get(name)], folders, changes)?;
        }
        Ok(())
    }
}
