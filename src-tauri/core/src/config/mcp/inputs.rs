//! VS Code's `inputs`: values that a file leaves for the user to give.

use jsonc_parser::ast::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::document::Fields;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "McpInput")]
pub struct Input {
    pub id: String,
    pub description: Option<String>,
    pub password: bool,
    /// Empty unless the answer is one of these.
    pub options: Vec<InputOption>,
    /// It may be a password, so only the review of a project's file shows it.
    #[serde(skip)]
    pub default: Option<String>,
    /// The environment variable that stands in for an answer.
    pub variable: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "McpInputOption")]
pub struct InputOption {
    pub label: String,
    pub value: String,
}

impl Input {
    /// Nothing says that it is harmless, so it counts as a password.
    pub(super) fn undeclared(id: &str) -> Self {
        let variable = id.to_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        Self { id: id.into(), password: true, variable, ..Self::default() }
    }

    /// A mistake in a field costs only that field: the question can still be put.
    pub(super) fn read(declaration: &Value) -> Option<Self> {
        let fields = Fields(declaration.as_object()?);
        Some(Self {
            description: fields.word("description").ok().flatten(),
            password: fields.switch("password").map_or(true, |password| password == Some(true)),
            options: fields.items("options").unwrap_or_default().iter().filter_map(InputOption::read).collect(),
            default: fields.text("default").ok().flatten(),
            ..Self::undeclared(&fields.word("id").ok()??)
        })
    }
}

impl InputOption {
    fn read(option: &Value) -> Option<Self> {
        let (label, value) = match option {
            Value::StringLit(text) => (None, text.value.to_string()),
            Value::NumberLit(number) => (None, number.value.to_owned()),
            other => {
                let fields = Fields(other.as_object()?);
                (fields.word("label").ok().flatten(), fields.text("value").ok()??)
            }
        };
        Some(Self { label: label.unwrap_or_else(|| value.clone()), value })
    }
}
