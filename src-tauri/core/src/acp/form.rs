//! An `elicitation/create`: a form to fill in, or a page to visit.

use serde_json::Value;

use crate::model::{Choice, FieldKind, Form, FormField, Lenient, readable};

const MAX_FIELDS: usize = 100;

/// The error is for the agent.
pub(super) fn read_form(params: &Value) -> Result<Form, &'static str> {
    let form = Form { message: params.string_at("message").unwrap_or_default(), url: None, fields: Vec::new() };
    match params.str_at("mode") {
        Some("url") => {
            // Parsing spells a look-alike host in punycode.
            let url = params.str_at("url").and_then(|url| url::Url::parse(url).ok());
            let url = url.filter(|url| ["http", "https"].contains(&url.scheme()));
            Ok(Form { url: Some(url.ok_or("The URL must be http or https.")?.into()), ..form })
        }
        Some("form") => {
            let schema = &params["requestedSchema"];
            let properties = schema["properties"].as_object().into_iter().flatten();
            if properties.clone().count() > MAX_FIELDS {
                return Err("The form has more than 100 fields.");
            }
            let fields = properties.map(|(name, wire)| field(name, wire, schema.items_at("required")));
            let fields = fields.collect::<Option<_>>().ok_or("A field has a type that Tiller cannot ask for.")?;
            Ok(Form { fields, ..form })
        }
        _ => Err("Tiller knows the modes \"form\" and \"url\"."),
    }
}

fn field(name: &str, wire: &Value, required: &[Value]) -> Option<FormField> {
    let bound = |keys: [&str; 3]| keys.iter().find_map(|key| wire.parse_at(key));
    let items = wire.get("items").unwrap_or(wire);
    let choices = ["enum", "oneOf", "anyOf"].iter().flat_map(|key| items.items_at(key)).map(|choice| {
        let value = readable(choice.get("const").unwrap_or(choice));
        let name = choice.string_at("title").unwrap_or_else(|| value.clone());
        Choice { value, name, description: choice.string_at("description"), group: None }
    });
    Some(FormField {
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
