//! Reads a call's arguments, and tells the model what is wrong with them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::failure::Failure;
use crate::text::clip;

const PROBLEM_BYTES: usize = 300;

pub(super) fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Failure> {
    let problem = match arguments {
        Value::Object(_) => match T::deserialize(arguments) {
            Ok(arguments) => return Ok(arguments),
            Err(error) => format!("The arguments do not fit the tool: {error}."),
        },
        Value::String(text) => format!("The arguments are not a JSON object: {text}"),
        other => format!("The arguments are not a JSON object: {other}"),
    };
    Err(Failure::Malformed(clip(&problem, PROBLEM_BYTES).into()))
}
