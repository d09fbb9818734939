//! From an agent's stdout to lines that the SDK can take. It has no size cap, ends on bad UTF-8, loses a message with
//! half a surrogate pair, and answers junk with a parse error.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

use crate::json::Lenient;

pub(super) const MAX_FRAME_BYTES: usize = 64 << 20;
/// Stands in for the method of a request or notification that was dropped. `params.why` is a sentence.
pub(super) const DROPPED: &str = "_tiller/dropped";
/// serde_json gives up at 128 levels.
const SAFE_NESTING: usize = 120;

#[derive(Debug, PartialEq)]
pub(super) enum Frame {
    Message(String),
    Junk(String),
}

/// `None` at the end of the stream.
pub(super) async fn read_frame(
    reader: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> std::io::Result<Option<Frame>> {
    let mut line = Vec::new();
    let mut outline: Option<Outline> = None;
    loop {
        let buffer = reader.fill_buf().await?;
        let end = buffer.iter().position(|byte| *byte == b'\n');
        let piece = &buffer[..end.unwrap_or(buffer.len())];
        let at_end = buffer.is_empty();
        if outline.is_none() && line.len() + piece.len() > limit {
            outline = Some(Outline::of(&std::mem::take(&mut line)));
        }
        match &mut outline {
            Some(outline) => outline.extend(piece),
            None => line.extend_from_slice(piece),
        }
        let used = piece.len() + usize::from(end.is_some());
        reader.consume(used);
        if end.is_none() && !at_end {
            continue;
        }
        return Ok(match outline {
            Some(outline) => Some(outline.stand_in(&format!("is larger than the limit of {} MiB", limit >> 20))),
            None if at_end && line.is_empty() => None,
            None => Some(classify(String::from_utf8_lossy(&line).into_owned())),
        });
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Cow<'a, str>,
    method: Option<IgnoredAny>,
    id: Option<Value>,
    error: Option<Value>,
}

pub(super) fn classify(mut line: String) -> Frame {
    if line.contains("\\ud") || line.contains("\\uD") {
        line = repair_surrogates(&line);
    }
    // A prompt or a BOM printed without a line end runs into the first message.
    let start = line.find('{').unwrap_or(0);
    match serde_json::from_str::<Envelope>(&line[start..]).ok().filter(|envelope| envelope.jsonrpc == "2.0") {
        None | Some(Envelope { method: None, id: None, .. }) => return Frame::Junk(line),
        Some(Envelope { method: None, id: Some(id), error: Some(error), .. }) => return failure(id, error),
        Some(_) => drop(line.drain(..start)),
    }
    let could_be_deep = line.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() > SAFE_NESTING;
    if could_be_deep && serde_json::from_str::<Value>(&line).is_err() {
        return Outline::of(line.as_bytes()).stand_in("is nested more than 128 levels deep");
    }
    Frame::Message(line)
}

/// The SDK drops an error of the wrong shape, such as one with Node's `"code": "ENOENT"`, and its request would wait
/// for ever.
fn failure(id: Value, error: Value) -> Frame {
    let error = match (error.parse_at::<i32>("code"), error.str_at("message")) {
        (Some(_), Some(_)) => error,
        (code, message) => {
            json!({ "code": code.unwrap_or(-32603), "message": message.unwrap_or("Internal error"), "data": error })
        }
    };
    Frame::Message(json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string())
}

/// Agents written in JavaScript cut strings in the middle of an emoji.
fn repair_surrogates(line: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a valid pattern")
    });
    let keep_unless_lone =
        |found: &Captures| if found.get(1).is_some() { "\u{fffd}".into() } else { found[0].to_owned() };
    ESCAPES.replace_all(line, keep_unless_lone).into_owned()
}

/// The top two levels of a message too large to keep, with strings cut short: enough to tell who waits for it.
#[derive(Default)]
struct Outline {
    kept: Vec<u8>,
    depth: usize,
    /// The length so far of the string we are in.
    string: Option<usize>,
    escaped: bool,
}

impl Outline {
    const MAX_BYTES: usize = 64 << 10;
    const MAX_STRING: usize = 256;

    fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(bytes);
        outline
    }

    fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            let mut keep = true;
            match (&mut self.string, byte) {
                (Some(_), _) if self.escaped || byte == b'\\' => (self.escaped, keep) = (!self.escaped, false),
                (Some(_), b'"') => self.string = None,
                (Some(length), _) => (*length, keep) = (*length + 1, *length < Self::MAX_STRING),
                (None, b'"') => self.string = Some(0),
                (None, b'{' | b'[') => self.depth += 1,
                (None, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
            if keep && before.min(self.depth) <= 2 && self.kept.len() < Self::MAX_BYTES {
                self.kept.push(byte);
            }
        }
    }

    /// A message that fails whichever request waits, on either side, and tells the session.
    fn stand_in(self, problem: &str) -> Frame {
        let why = format!("A message from the agent {problem}, and was dropped.");
        let outline: Value = serde_json::from_str(&String::from_utf8_lossy(&self.kept)).unwrap_or_default();
        let mut message = json!({ "jsonrpc": "2.0" });
        if let Some(id) = outline.get("id") {
            message["id"] = id.clone();
        }
        match (outline.get("method"), outline.get("id")) {
            (None, None) => return Frame::Junk(why),
            (None, Some(_)) => message["error"] = json!({ "code": -32603, "message": why }),
            (Some(_), _) => {
                message["method"] = DROPPED.into();
                message["params"] = json!({ "sessionId": outline.pointer("/params/sessionId"), "why": why });
            }
        }
        Frame::Message(message.to_string())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Reads in pieces of three bytes, which splits characters and escapes.
    fn frames(bytes: &[u8], limit: usize) -> Vec<Frame> {
        let mut reader = tokio::io::BufReader::with_capacity(3, bytes);
        std::iter::from_fn(|| futures::executor::block_on(read_frame(&mut reader, limit)).unwrap()).collect()
    }

    fn message(line: &str, limit: usize) -> Value {
        let [Frame::Message(message)] = &frames(line.as_bytes(), limit)[..] else { panic!("not one message: {line}") };
        serde_json::from_str(message).unwrap()
    }

    #[test]
    fn junk_is_set_apart_and_the_message_after_it_is_whole() {
        let read = frames(b"hello\r\n\n42\n\xFF\xFE\n{\"level\":1}\n$ {\"jsonrpc\":\"2.0\",\"id\":\"\xC3\xA9\"}", 100);
        assert!(read[..5].iter().all(|frame| matches!(frame, Frame::Junk(_))));
        assert_eq!(read[5..], [Frame::Message("{\"jsonrpc\":\"2.0\",\"id\":\"é\"}".into())]);
    }

    #[test]
    fn half_a_surrogate_pair_costs_one_character() {
        let read = message(r#"{"jsonrpc":"2.0","method":"a\ud83d b\ud83d\ude00 \\ud83d \uDE00"}"#, 100);
        assert_eq!(read["method"], "a\u{fffd} b😀 \\ud83d \u{fffd}");
    }

    #[test]
    fn a_message_past_a_limit_leaves_no_request_waiting() {
        let big = "x\\\"{".repeat(300);
        let response = message(&format!(r#"{{"jsonrpc":"2.0","result":{{"a":{{"id":"{big}"}}}},"id":"p"}}"#), 100);
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!("p"), &json!(-32603)));

        let deep = "[".repeat(500) + &"]".repeat(500);
        let request = format!(r#"{{"jsonrpc":"2.0","id":4,"method":"m","params":{{"a":{deep},"sessionId":"s"}}}}"#);
        let request = message(&request, 10_000);
        assert_eq!((&request["id"], &request["method"]), (&json!(4), &json!(DROPPED)));
        assert_eq!(request["params"]["sessionId"], "s");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn whatever_passes_as_a_message_parses(text in r#"([\[\]{}",:a0\\]|\\ud83d|\\ude00|\\u00e9){0,12}"#, limit in 20..80usize) {
            for line in [format!(r#"{{"jsonrpc":"2.0","id":1,"result":"{text}"}}"#), format!(r#"{{"jsonrpc":"2.0","id":{text}}}"#)] {
                for frame in frames(line.as_bytes(), limit) {
                    if let Frame::Message(message) = frame {
                        prop_assert!(serde_json::from_str::<Value>(&message).is_ok(), "{message}");
                    }
                }
            }
        }
    }
}
