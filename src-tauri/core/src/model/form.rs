//! An `elicitation/create`: a form to fill in, or a page to visit.

use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use super::{Choice, Lenient, readable};

const MAX_FIELDS: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Form {
    pub message: String,
    /// A web page that the agent wants the user to open. Such a form has no fields.
    pub url: Option<String>,
    pub fields: Vec<FormField>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    String,
    Number,
    Integer,
    Boolean,
    Array,
}

impl Form {
    /// The error is for the agent.
    pub(crate) fn from_wire(params: &Value) -> Result<Self, &'static str> {
        let form = Self { message: params.string_at("message").unwrap_or_default(), url: None, fields: Vec::new() };
        match params.str_at("mode") {
            Some("url") => {
                // Parsing spells a look-alike host in punycode.
                let url = params.str_at("url").and_then(|url| url::Url::parse(url).ok());
                let url = url
                    .filter(|url| ["http", "https"].contains(&url.scheme()))
                    .ok_or("The URL must be http or https.")?;
                Ok(Self { url: Some(url.into()), ..form })
            }
            Some("form") => {
                let schema = &params["requestedSchema"];
                let properties = schema["properties"].as_object().into_iter().flatten();
                if properties.clone().count() > MAX_FIELDS {
                    return Err("The form has more than 100 fields.");
                }
                let fields =
                    properties.map(|(name, wire)| FormField::from_wire(name, wire, schema.items_at("required")));
                let fields = fields.collect::<Option<_>>().ok_or("A field has a type that Tiller cannot ask for.")?;
                Ok(Self { fields, ..form })
            }
            _ => Err("Tiller knows the modes \"form\" and \"url\"."),
        }
    }

    /// The values for this form's fields, or what is wrong with one of them.
    pub(crate) fn check(&self, mut values: Map<String, Value>) -> Result<Map<String, Value>, String> {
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
    fn from_wire(name: &str, wire: &Value, required: &[Value]) -> Option<Self> {
        let bound = |keys: [&str; 3]| keys.iter().find_map(|key| wire.parse_at(key));
        let items = wire.get("items").unwrap_or(wire);
        let choices = ["enum", "oneOf", "anyOf"].iter().flat_map(|key| items.items_at(key)).map(|choice| {
            let value = readable(choice.get("const").unwrap_or(choice));
            let name = choice.string_at("title").unwrap_or_else(|| value.clone());
            Choice { value, name, description: choice.string_at("description"), group: None }
        });
        Some(Self {
            name: name.into(),
            title: wire.string_at("title").unwrap_or_else(|| name.into()),
            description: wire.string_at("description"),
            kind: if wire["type"].is_null() { FieldKind::String } else { wire.parse_at("type")? },
            required: required.iter().any(|each| each == name),
            choices: choices.collect(),
            default: wire["default"].clone(),
            min: bound(["minimum", "minLength", "minItems"]),
            max: bound(["maximum", "maxLength", "maxItems"]),
            format: wire.string_at("format"),
            pattern: wire.string_at("pattern"),
        })
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let is_offered =
            |value: &Value| self.choices.is_empty() || self.choices.iter().any(|choice| *value == *choice.value);
        let (size, unit) = match (self.kind, value) {
            (FieldKind::Boolean, Value::Bool(_)) => return Ok(()),
            (FieldKind::String, Value::String(text)) if is_offered(value) => {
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
