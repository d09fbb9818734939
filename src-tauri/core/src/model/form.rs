//! A form that an agent wants filled in, or a page that it wants visited.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use ts_rs::TS;

use super::json::readable;
use super::session_info::Choice;

/// By field name.
pub(crate) type FormValues = Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Form {
    pub message: String,
    /// A web page that the agent wants the user to open. Such a form has no fields.
    pub url: Option<String>,
    pub fields: Vec<FormField>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FormField {
    pub name: String,
    pub title: String,
    pub description: Option<String>,
    pub kind: FieldKind,
    pub required: bool,
    /// Empty where any value will do.
    pub choices: Vec<Choice>,
    pub default: Value,
    /// Bounds on a number, on the length of a text, or on how many are chosen.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// `email`, `uri`, `date` or `date-time`.
    pub format: Option<String>,
    pub pattern: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    String,
    Number,
    Integer,
    Boolean,
    Array,
}

impl Form {
    /// The values for this form's fields, or what is wrong with one of them.
    pub(crate) fn check(&self, mut values: FormValues) -> Result<FormValues, String> {
        let mut checked = Map::new();
        for field in &self.fields {
            match values.remove(&field.name).filter(|value| !value.is_null() && value != "") {
                Some(value) => {
                    field.check(&value).map_err(|wanted| format!("“{}” must be {wanted}.", field.title))?;
                    checked.insert(field.name.clone(), value);
                }
                None if field.required => return Err(format!("“{}” needs an answer.", field.title)),
                None => {}
            }
        }
        Ok(checked)
    }
}

impl FormField {
    /// An answer in the words that the form showed.
    pub(crate) fn spell(&self, value: &Value) -> String {
        match value {
            Value::Bool(is_ticked) => if *is_ticked { "Yes" } else { "No" }.into(),
            Value::Array(items) => items.iter().map(|item| self.spell(item)).collect::<Vec<_>>().join(", "),
            _ => {
                let text = readable(value);
                self.choices.iter().find(|choice| choice.value == text).map_or(text, |choice| choice.name.clone())
            }
        }
    }

    fn check_format(&self, text: &str) -> Result<(), String> {
        let is_moment = |text: &str| OffsetDateTime::parse(text, &Rfc3339).is_ok();
        let (fits, wanted) = match self.format.as_deref() {
            Some("date") => (is_moment(&format!("{text}T00:00:00Z")), "a date such as 2030-01-31"),
            Some("date-time") => (is_moment(text), "a date and time such as 2030-01-31T14:00:00Z"),
            Some("uri") => (url::Url::parse(text).is_ok(), "an address such as https://example.com"),
            Some("email") => {
                let fits = text.rsplit_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
                (fits, "an email address")
            }
            _ => return Ok(()),
        };
        fits.then_some(()).ok_or_else(|| wanted.into())
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let is_offered =
            |value: &Value| self.choices.is_empty() || self.choices.iter().any(|choice| *value == *choice.value);
        let (size, unit) = match (self.kind, value) {
            (FieldKind::Boolean, Value::Bool(_)) => return Ok(()),
            (FieldKind::String, Value::String(text)) if is_offered(value) => {
                self.check_format(text)?;
                (text.chars().count() as f64, " characters")
            }
            (FieldKind::Array, Value::Array(items)) if items.iter().all(is_offered) => (items.len() as f64, " choices"),
            (FieldKind::Number, Value::Number(number)) => (number.as_f64().unwrap_or_default(), ""),
            (FieldKind::Integer, Value::Number(number)) if number.is_i64() => (number.as_f64().unwrap_or_default(), ""),
            (FieldKind::Number, _) => return Err("a number".into()),
            (FieldKind::Integer, _) => return Err("a whole number".into()),
            _ => return Err("one of the values offered".into()),
        };
        // A pattern in a dialect that we cannot read is left to the agent.
        let pattern = self.pattern.as_ref().and_then(|pattern| regex::Regex::new(pattern).ok());
        match (self.min, self.max, pattern.zip(value.as_str())) {
            (Some(min), ..) if size < min => Err(format!("at least {min}{unit}")),
            (_, Some(max), _) if size > max => Err(format!("at most {max}{unit}")),
            (.., Some((pattern, text))) if !pattern.is_match(text) => Err(format!("of the form {pattern}")),
            _ => Ok(()),
        }
    }
}
