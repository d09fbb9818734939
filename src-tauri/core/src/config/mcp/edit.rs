//! Changes to the servers of a file, in the place and under the keys that the file has them.

use std::collections::BTreeSet;

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp};

use super::layout::{INPUTS, SECTION, TABLES};
use super::variables::uses_of_inputs;
use super::written::{is_server_key, same_key};
use crate::config::document::same_name;
use crate::config::edit::{Editor, Patch, apply, field, input, rename};
use crate::{Error, Result};

pub(crate) struct ServerList {
    /// The object that has the tables of servers, or else the servers themselves.
    section: CstObject,
    /// The file's top, if that is not `section`. It may have servers too.
    outer: Option<CstObject>,
}

impl ServerList {
    pub fn of(editor: &Editor) -> Self {
        let root = editor.root();
        match field(&root, SECTION, same_name).and_then(|it| it.object_value()) {
            Some(section) => Self { section, outer: Some(root) },
            None => Self { section: root, outer: None },
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn add(&self, name: &str, entry: &Patch) -> Result<()> {
        let table = match tables(&self.section).next() {
            Some(table)
                if table.value().is_some_and(|it| it.as_object().is_none() && it.as_null_keyword().is_none()) =>
            {
                return Err(Error::Usage(
                    "The list of servers must be an object in { }. Correct the file first.".into(),
                ));
            }
            Some(table) => table.object_value_or_set(),
            None if entries(&self.section).is_empty() => {
                self.section.append(TABLES[0], CstInputValue::Null).object_value_or_set()
            }
            None => self.section.clone(),
        };
        table.append(name, input(&entry.clone().into()));
        Ok(())
    }

    pub fn change(&self, name: &str, new_name: &str, patch: &Patch) -> Result<()> {
        let gone = || Error::Usage("This server has just been removed from the file. Add it again.".into());
        let entry = self.find(name).ok_or_else(gone)?;
        apply(&entry.object_value_or_set(), patch, same_key);
        if name != new_name {
            rename(&entry, new_name);
        }
        Ok(())
    }

    pub fn remove(&self, name: &str) {
        while let Some(entry) = self.find(name) {
            entry.remove();
        }
    }

    /// The ids of the inputs that anything in the file may use, even an entry with a mistake.
    pub fn used_inputs(&self) -> BTreeSet<String> {
        uses_of_inputs(&self.root().to_string()).map(|(id, _)| id.into()).collect()
    }

    pub fn declare_input(&self, declaration: &Patch) -> Result<()> {
        let root = self.root();
        let list = field(root, INPUTS, same_name).unwrap_or_else(|| root.append(INPUTS, CstInputValue::Null));
        if list.value().is_some_and(|it| it.as_array().is_none() && it.as_null_keyword().is_none()) {
            return Err(Error::Usage("\"inputs\" must be a list in [ ]. Correct the file first.".into()));
        }
        list.array_value_or_set().append(input(&declaration.clone().into()));
        Ok(())
    }

    pub fn remove_input(&self, id: &str) {
        let places = self.outer.iter().chain([&self.section]);
        let lists = places.filter_map(|place| field(place, INPUTS, same_name)?.array_value());
        for declaration in lists.flat_map(|list| list.elements()) {
            let own = declaration.as_object().and_then(|it| field(&it, "id", same_name)?.value()?.to_serde_value());
            if own.is_some_and(|own| crate::model::readable(&own).trim() == id) {
                declaration.remove();
            }
        }
    }

    fn root(&self) -> &CstObject {
        self.outer.as_ref().unwrap_or(&self.section)
    }

    fn find(&self, name: &str) -> Option<CstObjectProp> {
        self.outer
            .iter()
            .chain([&self.section])
            .flat_map(entries)
            .find(|entry| entry.decoded_name().is_some_and(|own| own.trim() == name))
    }
}

fn tables(place: &CstObject) -> impl Iterator<Item = CstObjectProp> {
    TABLES.into_iter().filter_map(|name| field(place, name, same_name))
}

fn entries(place: &CstObject) -> Vec<CstObjectProp> {
    if tables(place).next().is_some() {
        return tables(place).filter_map(|table| table.object_value()).flat_map(|it| it.properties()).collect();
    }
    let is_server = |entry: &CstObjectProp| {
        let keys = entry.object_value().map(|object| object.properties()).unwrap_or_default();
        keys.iter().filter_map(CstObjectProp::decoded_name).any(|key| is_server_key(&key))
    };
    place.properties().into_iter().filter(is_server).collect()
}
