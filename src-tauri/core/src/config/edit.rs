//! Changes to a settings file that leave the rest of the file, comments and all, as the user wrote it.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode, ObjectPropName};
use serde_json::{Map, Value};

use super::document::{Document, same_name};
use super::settings::ZED_AGENTS;
use super::{Settings, files, id_from};
use crate::{Error, Result};

/// Fields to set. `null` removes one, and an object changes only the fields that it names.
pub(crate) type Patch = Map<String, Value>;

pub(crate) struct Editor {
    document: Document,
    tree: CstRootNode,
}

impl Editor {
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |problem| Error::Usage(format!("{problem} Correct the file, then try again."));
        let document = Document::read(path).map_err(refuse)?;
        document.root().map_err(refuse)?;
        let text = if document.text.trim().is_empty() { "{}\n" } else { &document.text };
        let tree = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| refuse(error.to_string()))?;
        Ok(Self { document, tree })
    }

    pub fn patch(&self, patch: &Patch) {
        apply(&self.root(), patch, same_name);
    }

    pub(super) fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    /// As it would be saved now.
    pub fn text(&self) -> String {
        self.tree.to_string()
    }

    /// Adds the entry if there is none.
    pub fn patch_agent(&self, id: &str, patch: &Patch) -> Result<()> {
        if let Some(entry) = self.agent(id) {
            apply(&entry, patch, same_name);
            return Ok(());
        }
        let root = self.root();
        let list = field(&root, "agents", same_name).unwrap_or_else(|| root.append("agents", CstInputValue::Null));
        if list.value().is_some_and(|value| value.as_array().is_none() && value.as_null_keyword().is_none()) {
            return Err(Error::Usage(
                "\"agents\" in the settings file must be a list in [ ]. Correct it first.".into(),
            ));
        }
        let mut entry = Patch::from_iter([("id".into(), id.into())]);
        entry.extend(patch.clone());
        list.array_value_or_set().append(input(&entry.into()));
        Ok(())
    }

    pub fn remove_agent(&self, id: &str) {
        if let Some(entry) = self.agent(id) {
            match entry.parent().and_then(|parent| parent.as_object_prop()) {
                Some(named) => named.remove(),
                None => entry.remove(),
            }
        }
    }

    pub fn has_agent(&self, id: &str) -> bool {
        self.agent(id).is_some()
    }

    /// What the file would mean if it were saved now.
    pub fn settings(&self, is_usual: &dyn Fn(&str) -> bool) -> Settings {
        Settings::parse(Ok(Document { text: self.text(), ..self.document.clone() }), is_usual)
    }

    pub fn save(self) -> Result<()> {
        let mark = if self.document.has_bom { "\u{feff}" } else { "" };
        files::replace(&self.document.path, format!("{mark}{}", self.tree).as_bytes())
    }

    fn agent(&self, id: &str) -> Option<CstObject> {
        let root = self.tree.object_value()?;
        let listed = field(&root, "agents", same_name).and_then(|it| it.array_value()).map(|it| it.elements());
        let listed = listed.into_iter().flatten().filter_map(|entry| Some((entry.as_object()?, None)));
        let named = field(&root, ZED_AGENTS, same_name).and_then(|it| it.object_value()).map(|it| it.properties());
        let named = named.into_iter().flatten().filter_map(|entry| Some((entry.object_value()?, entry.decoded_name())));
        listed.chain(named).find_map(|(entry, name)| {
            let own = field(&entry, "id", same_name).and_then(|field| field.value()?.to_serde_value());
            let own = own.map(|own| crate::model::readable(&own)).or_else(|| Some(id_from(&name?)))?;
            own.trim().eq_ignore_ascii_case(id).then_some(entry)
        })
    }
}

pub(super) fn rename(field: &CstObjectProp, name: &str) {
    let quoted = Value::from(name).to_string();
    match field.name() {
        Some(ObjectPropName::String(old)) => old.set_raw_value(quoted),
        Some(ObjectPropName::Word(old)) => old.set_raw_value(quoted),
        None => {}
    }
}

pub(super) fn field(object: &CstObject, name: &str, same: fn(&str, &str) -> bool) -> Option<CstObjectProp> {
    object.properties().into_iter().find(|field| field.decoded_name().is_some_and(|own| same(&own, name)))
}

pub(super) fn apply(object: &CstObject, patch: &Patch, same: fn(&str, &str) -> bool) {
    for (name, value) in patch {
        let Some(field) = field(object, name, same) else {
            if !is_void(value) {
                object.append(name, input(value));
            }
            continue;
        };
        match (value, field.object_value(), field.array_value()) {
            (Value::Null, ..) => field.remove(),
            // The names of variables and headers are exact.
            (Value::Object(patch), Some(inner), _) if name == "env" || name == "headers" => {
                apply(&inner, patch, str::eq)
            }
            (Value::Object(patch), Some(inner), _) => apply(&inner, patch, same),
            (Value::Array(items), _, Some(list)) => {
                // Items that stay keep their comments.
                let mut old = list.elements();
                for (index, item) in items.iter().enumerate() {
                    match old.iter().position(|node| node.to_serde_value().as_ref() == Some(item)) {
                        Some(at) => old.drain(..=at).take(at).for_each(CstNode::remove),
                        None => drop(list.insert(index, input(item))),
                    }
                }
                old.into_iter().for_each(CstNode::remove);
            }
            _ => field.set_value(input(value)),
        }
    }
}

fn is_void(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|fields| fields.values().all(is_void))
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| !is_void(value));
            CstInputValue::Object(given.map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
