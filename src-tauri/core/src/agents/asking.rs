//! Variables that make an agent ask before it uses a tool. The user may have a value of their own in one.

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

const ASK: &str = "ask";
const DENY: &str = "deny";
const EVERYTHING: &str = "*";

/// It holds JSON with tables of permissions. A table gives each tool `allow`, `ask` or `deny`, or one of those for
/// each of several patterns. The last match wins.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct AskingVariable {
    pub name: &'static str,
    /// The keys that lead to the table for all modes.
    pub table: &'static [&'static str],
    /// Those that lead to each mode's own table, which wins over the one for all.
    pub mode_tables: &'static [&'static [&'static str]],
    pub tools: &'static [&'static str],
}

impl AskingVariable {
    /// The user's own value, changed so that the tools ask. What it denies them stays denied.
    pub fn laid_over(&self, own: &str) -> Result<String, String> {
        let unusable = |why: String| format!("your value of {} cannot be read ({why}). Correct or unset it", self.name);
        let own = jsonc_parser::parse_to_serde_value(own.trim_start_matches('\u{feff}'), &ParseOptions::default());
        let mut root: Value = own.map_err(|error| unusable(error.kind().to_string()))?;
        for tool in self.tools {
            let for_all = make_ask(table_at(&mut root, self.table).map_err(unusable)?, tool, Vec::new());
            for keys in self.mode_tables {
                make_ask(table_at(&mut root, keys).map_err(unusable)?, tool, for_all.clone());
            }
        }
        Ok(root.to_string())
    }
}

fn table_at<'a>(root: &'a mut Value, keys: &[&str]) -> Result<&'a mut Map<String, Value>, String> {
    let mut place = root;
    for key in keys {
        if !place.is_object() && !place.is_null() {
            return Err(format!("what should hold \"{key}\" is not an object"));
        }
        place = &mut place[key];
    }
    match place {
        Value::Null => *place = Value::Object(Map::new()),
        // One word stands for all tools.
        Value::String(_) => *place = Value::Object(Map::from_iter([(EVERYTHING.into(), place.take())])),
        _ => {}
    }
    place.as_object_mut().ok_or_else(|| "its permissions are not an object".into())
}

/// Puts the tool last, so that no wider entry overrides it. Returns `denied` and the patterns that the table denies it.
fn make_ask(table: &mut Map<String, Value>, tool: &str, mut denied: Vec<String>) -> Vec<String> {
    let own = table.shift_remove(tool).filter(|own| !own.is_null());
    match own.as_ref().or(table.get(EVERYTHING)) {
        Some(Value::Object(patterns)) => {
            denied.extend(patterns.iter().filter(|(_, effect)| *effect == DENY).map(|(pattern, _)| pattern.clone()));
        }
        Some(effect) if effect == DENY => denied.push(EVERYTHING.into()),
        _ => {}
    }
    let permission = if denied.is_empty() {
        ASK.into()
    } else {
        let denials = denied.iter().map(|pattern| (pattern.clone(), DENY.into()));
        Value::Object([(EVERYTHING.into(), ASK.into())].into_iter().chain(denials).collect())
    };
    table.insert(tool.into(), permission);
    denied
}

#[cfg(test)]
mod tests {
    use super::AskingVariable;

    const FLAT: AskingVariable = AskingVariable { name: "V", table: &[], mode_tables: &[], tools: &["edit"] };
    const NESTED: AskingVariable = AskingVariable { table: &["all"], mode_tables: &[&["mode", "own"]], ..FLAT };

    #[test]
    fn the_tool_asks_whatever_was_allowed_and_the_rest_is_kept() {
        for (own, expected) in [
            ("", r#"{"edit":"ask"}"#),
            (r#""allow""#, r#"{"*":"allow","edit":"ask"}"#),
            (r#"{"edit":"allow","*":"allow","web":"deny"}"#, r#"{"*":"allow","web":"deny","edit":"ask"}"#),
            ("\u{feff}{ // mine\r\n \"web\": \"ask\", }", r#"{"web":"ask","edit":"ask"}"#),
        ] {
            assert_eq!(FLAT.laid_over(own).unwrap(), expected);
        }
    }

    #[test]
    fn what_was_denied_stays_denied_in_every_mode() {
        assert_eq!(FLAT.laid_over(r#"{"edit":"deny"}"#).unwrap(), r#"{"edit":{"*":"deny"}}"#);
        assert_eq!(FLAT.laid_over(r#""deny""#).unwrap(), r#"{"*":"deny","edit":{"*":"deny"}}"#);
        let own = r#"{"model":"m","all":{"edit":{"a":"deny","b":"allow"}},"mode":{"own":{"edit":{"c":"deny"}}}}"#;
        let expected = concat!(
            r#"{"model":"m","all":{"edit":{"*":"ask","a":"deny"}},"#,
            r#""mode":{"own":{"edit":{"*":"ask","a":"deny","c":"deny"}}}}"#
        );
        assert_eq!(NESTED.laid_over(own).unwrap(), expected);
    }

    #[test]
    fn a_value_that_cannot_be_merged_is_refused_by_name() {
        for own in ["{", "[]", "7", r#"{"all":[]}"#, r#"{"mode":true}"#] {
            assert!(NESTED.laid_over(own).unwrap_err().contains("your value of V cannot be read"), "{own}");
        }
    }
}
