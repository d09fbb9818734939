//! The top two levels of a message that cannot be read whole, with strings cut short: enough to tell who waits for it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

/// Stands in for the method of a request or notification that was dropped. `params.why` is a sentence.
pub(super) const DROPPED: &str = "_tiller/dropped";
const MAX_BYTES: usize = 64 << 10;
const MAX_STRING: usize = 256;

#[derive(Default)]
pub(super) struct Outline {
    kept: Vec<u8>,
    depth: usize,
    /// The length so far of the string we are in.
    string: Option<usize>,
    escaped: bool,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(bytes);
        outline
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            let mut keep = true;
            match (&mut self.string, byte) {
                (Some(_), _) if self.escaped || byte == b'\\' => (self.escaped, keep) = (!self.escaped, false),
                (Some(_), b'"') => self.string = None,
                (Some(length), _) => (*length, keep) = (*length + 1, *length < MAX_STRING),
                (None, b'"') => self.string = Some(0),
                (None, b'{' | b'[') => self.depth += 1,
                (None, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
            if keep && before.min(self.depth) <= 2 && self.kept.len() < MAX_BYTES {
                self.kept.push(byte);
            }
        }
    }

    /// A message that fails whichever request waits, on either side, and tells the session. `None` if it was no message.
    pub fn stand_in(self, problem: &str) -> Option<String> {
        let why = format!("A message from the agent {problem}, and was dropped.");
        let outline: Value = without_odd_values(&String::from_utf8_lossy(&self.kept)).parse().ok()?;
        let mut message = json!({ "jsonrpc": "2.0" });
        if let Some(id) = outline.get("id") {
            message["id"] = id.clone();
        }
        match (outline["method"].is_null(), outline["id"].is_null()) {
            (true, true) => return None,
            (true, false) => message["error"] = json!({ "code": -32603, "message": why }),
            (false, _) => {
                message["method"] = DROPPED.into();
                message["params"] = json!({ "sessionId": outline.pointer("/params/sessionId"), "why": why });
            }
        }
        Some(message.to_string())
    }
}

/// Makes `null` of each bare word that could not be an id, such as `NaN`. An outline's strings have no escapes.
fn without_odd_values(outline: &str) -> String {
    static VALUES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|([-+.0-9A-Za-z]+)"#).expect("a valid pattern"));
    let keep_unless_odd = |found: &Captures| match found.get(1) {
        Some(word) if word.as_str().parse::<i64>().is_err() => "null".to_owned(),
        _ => found[0].to_owned(),
    };
    VALUES.replace_all(outline, keep_unless_odd).into_owned()
}
