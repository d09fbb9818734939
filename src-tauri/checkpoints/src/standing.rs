//! What is left of a change on disk, whoever has taken parts of it back.

use crate::checkpoints::Checkpoints;
use crate::compare::Change;
use crate::disk::{self, Found};
use crate::error::{Error, Result};
use crate::merge::merge_files;
use crate::version::{Content, Kind, Version};

impl Checkpoints {
    /// The change without the parts that the file no longer has. Edits to other lines make no difference to it.
    /// `None` if the file has changed again in the same places, or cannot be read.
    pub fn standing(&self, change: &Change) -> Result<Option<Change>> {
        let ending_at = |after| Ok(Some(Change { after, ..change.clone() }));
        let is_about_folder = [change.before, change.after].contains(&Some(Version::FOLDER));
        let mut bytes = None;
        let current = match disk::find(&self.root, &change.path) {
            Ok(Found::File(version, content)) => {
                bytes = content;
                Some(version)
            }
            Ok(Found::Folder) => is_about_folder.then_some(Version::FOLDER),
            Ok(Found::Nothing | Found::Behind) => None,
            Ok(Found::Special) | Err(_) => return Ok(None),
        };
        if current == change.after || current == change.before {
            return ending_at(current);
        }
        let Some((Version { kind, mode, .. }, bytes)) = current.zip(bytes) else { return Ok(None) };
        let current = Content { kind, mode, bytes };
        let Some(before) = self.file_content(change.before)? else { return Ok(None) };
        let Some(after) = self.file_content(change.after)? else { return Ok(None) };
        // What a revert would take out of the file now is what still stands.
        let standing = merge_files(Some(&after), Some(&current), Some(&before))
            .and_then(|reverted| merge_files(reverted.as_ref(), Some(&before), Some(&current)));
        match standing {
            Ok(Some(standing)) if standing == after => ending_at(change.after),
            Ok(Some(standing)) => ending_at(Some(self.store(&standing.bytes, Some(&standing.version()))?)),
            Ok(None) | Err(_) => Ok(None),
        }
    }

    /// `None` for what is no regular file, or has expired.
    fn file_content(&self, version: Option<Version>) -> Result<Option<Content>> {
        match version.filter(|version| version.kind == Kind::File).map(|version| self.content(&version)) {
            Some(Err(Error::Pruned)) => Ok(None),
            content => content.transpose(),
        }
    }
}
