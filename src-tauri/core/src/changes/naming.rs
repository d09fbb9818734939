//! How one folder's changes are named among those of all a thread's folders.

use std::collections::HashMap;

use super::listing::short_id;
use crate::model::Mark;

/// In an added folder a path is absolute, and an id begins with the folder's.
#[derive(Clone, Default)]
pub(crate) struct Naming(Option<Added>);

#[derive(Clone)]
struct Added {
    folder: String,
    id_prefix: String,
}

impl Naming {
    pub(super) fn of_added(folder: String) -> Self {
        Self(Some(Added { id_prefix: format!("{}:", short_id(&folder)), folder }))
    }

    pub fn added_folder(&self) -> Option<&str> {
        self.0.as_ref().map(|added| added.folder.as_str())
    }

    pub fn path(&self, path: impl std::fmt::Display) -> String {
        self.added_folder().map_or_else(|| path.to_string(), |folder| format!("{folder}/{path}"))
    }

    pub(super) fn id(&self, id: &str) -> String {
        format!("{}{id}", self.0.as_ref().map_or("", |added| &added.id_prefix))
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.bare(id).is_some()
    }

    pub(super) fn own_marks(&self, marks: &HashMap<String, Mark>) -> HashMap<String, Mark> {
        marks.iter().filter_map(|(id, mark)| Some((self.bare(id)?.into(), *mark))).collect()
    }

    fn bare<'a>(&self, id: &'a str) -> Option<&'a str> {
        match &self.0 {
            Some(added) => id.strip_prefix(&added.id_prefix),
            None => Some(id).filter(|id| !id.contains(':')),
        }
    }
}
