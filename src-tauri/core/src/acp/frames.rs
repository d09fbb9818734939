//! From an agent's stdout to lines that the SDK can take. It has no size cap, ends on bad UTF-8, loses a message with
//! half a surrogate pair, and answers junk with a parse error.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

pub(super) use super::outline::DROPPED;
use super::outline::Outline;
use super::series::Spelling;
use crate::model::Lenient;

pub(super) const MAX_FRAME_BYTES: usize = 64 << 20;
/// serde_json gives up at 128 levels.
const SAFE_NESTING: usize = 120;

#[derive(Debug, PartialEq)]
pub(super) enum Frame {
    Message(String),
    Junk(String),
}

/// `None` at the end of the stream. A line that differs from the `last` only in its text needs no further look.
pub(super) async fn read_frame(
    reader: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
    last: &mut Option<Spelling>,
) -> std::io::Result<Option<Frame>> {
    let mut line = Vec::new();
    let mut outline: Option<Outline> = None;
    loop {
        let buffer = reader.fill_buf().await?;
        let end = memchr::memchr(b'\n', buffer);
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
            Some(outline) => {
                let problem = format!("is larger than the limit of {} MiB", limit >> 20);
                Some(outline.stand_in(&problem).map_or(Frame::Junk(format!("A line {problem}.")), Frame::Message))
            }
            None if at_end && line.is_empty() => None,
            None => {
                let line = encoding_rs::UTF_8.decode_without_bom_handling(&line).0.into_owned();
                if last.as_ref().is_some_and(|last| last.text_of(&line).is_some()) {
                    return Ok(Some(Frame::Message(line)));
                }
                let frame = classify(line);
                *last = if let Frame::Message(message) = &frame { Spelling::of_any(message) } else { None };
                Some(frame)
            }
        });
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Cow<'a, str>,
    method: Option<IgnoredAny>,
    id: Option<IgnoredAny>,
}

pub(super) fn classify(mut line: String) -> Frame {
    if line.contains("\\ud") || line.contains("\\uD") {
        line = repair_surrogates(&line);
    }
    // A prompt or a BOM printed without a line end runs into the first message.
    let start = line.find('{').unwrap_or(0);
    let text = &line[start..];
    let (has_method, has_id) = match serde_json::from_str::<Envelope>(text) {
        Ok(Envelope { jsonrpc, method, id }) if jsonrpc == "2.0" => (method.is_some(), id.is_some()),
        // Python writes NaN, for one.
        Err(_) if line[..start].trim().is_empty() && text.contains("\"jsonrpc\"") => {
            return Outline::of(text.as_bytes())
                .stand_in("is not valid JSON")
                .map_or(Frame::Junk(line), Frame::Message);
        }
        _ => (false, false),
    };
    if !has_method && !has_id {
        return Frame::Junk(line);
    }
    line.drain(..start);
    // Updates come by the thousand, and nobody waits for one.
    if !has_id && memchr::memchr2_iter(b'[', b'{', line.as_bytes()).count() <= SAFE_NESTING {
        return Frame::Message(line);
    }
    let problem = match serde_json::from_str::<Value>(&line) {
        Ok(answer) if !has_method => return Frame::Message(tidy_answer(answer)),
        Ok(call) if is_well_formed(&call) => return Frame::Message(line),
        Ok(_) => "is not a valid JSON-RPC request",
        Err(error) if error.to_string().starts_with("recursion") => "is nested more than 128 levels deep",
        Err(_) => "holds a number that is too large",
    };
    Outline::of(line.as_bytes()).stand_in(problem).map_or(Frame::Junk(line), Frame::Message)
}

/// The members of a JSON-RPC batch. Each is then answered by itself.
pub(super) fn unbatch(junk: &str) -> Option<Vec<Frame>> {
    let members: Vec<&RawValue> = serde_json::from_str(junk).ok()?;
    let is_batch = junk.contains("\"jsonrpc\"") && members.iter().all(|member| member.get().starts_with('{'));
    is_batch.then(|| members.iter().map(|member| classify(member.get().into())).collect())
}

/// The SDK refuses any other request without naming its id, and the agent would wait for ever.
fn is_well_formed(call: &Value) -> bool {
    call["method"].is_string() && matches!(call["params"], Value::Null | Value::Object(_) | Value::Array(_))
}

/// The SDK drops an answer of the wrong shape, such as one with `"error": null` or Node's `"code": "ENOENT"`, and its
/// request would wait for ever.
fn tidy_answer(mut answer: Value) -> String {
    let id = answer["id"].take();
    let error = answer["error"].take();
    let (key, value) = match (error.parse_at::<i32>("code"), error.str_at("message")) {
        _ if error.is_null() => ("result", answer["result"].take()),
        (Some(_), Some(_)) => ("error", error),
        (code, message) => (
            "error",
            json!({ "code": code.unwrap_or(-32603), "message": message.unwrap_or("Internal error"), "data": error }),
        ),
    };
    json!({ "jsonrpc": "2.0", "id": id, key: value }).to_string()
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

#[cfg(test)]
mod tests {
    use agent_client_protocol::{RawJsonRpcMessage, TransportFrame};
    use proptest::prelude::*;

    use super::*;

    /// Reads in pieces of three bytes, which splits characters and escapes.
    fn frames(bytes: &[u8], limit: usize) -> Vec<Frame> {
        let mut reader = tokio::io::BufReader::with_capacity(3, bytes);
        let mut last = None;
        std::iter::from_fn(|| futures::executor::block_on(read_frame(&mut reader, limit, &mut last)).unwrap()).collect()
    }

    fn message(line: &str, limit: usize) -> Value {
        let [Frame::Message(message)] = &frames(line.as_bytes(), limit)[..] else { panic!("not one message: {line}") };
        serde_json::from_str(message).unwrap()
    }

    #[test]
    fn junk_is_set_apart_and_the_message_after_it_is_whole() {
        let read = frames(b"hello\r\n\n42\n\xFF\xFE\n{\"level\":1}\n$ {\"jsonrpc\":\"2.0\",\"id\":\"\xC3\xA9\"}", 100);
        assert!(read[..5].iter().all(|frame| matches!(frame, Frame::Junk(_))));
        assert_eq!(read[5..], [Frame::Message(r#"{"jsonrpc":"2.0","id":"é","result":null}"#.into())]);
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

    /// What hand-written agents put where a value belongs.
    const VALUE: &str = r#"null|true|-1|1e999|NaN|-Infinity|"p"|"\\ud83d"|"é\\""|\[\]|\{\}|\{"code":(1|"E"|1e999),"message":(null|"m")\}"#;
    /// What a cut, or a mix of two writers, leaves.
    const DEBRIS: &str = r#"([\[\]{}",:a0\\]|\\ud83d|\\ude00){0,6}"#;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]
        #[test]
        fn whatever_passes_as_a_message_parses_and_the_next_line_is_whole(
            fields in prop::collection::vec(("id|method|params|result|error|jsonrpc", prop_oneof![VALUE, DEBRIS]), 0..4),
            noise in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..2),
            limit in 40..120usize,
        ) {
            const NEXT: &str = r#"{"jsonrpc":"2.0","method":"next"}"#;
            let fields: String = fields.iter().map(|(name, value)| format!(r#","{name}":{value}"#)).collect();
            let mut bytes = format!(r#"{{"jsonrpc":"2.0"{fields}}}"#).into_bytes();
            noise.iter().for_each(|(at, byte)| bytes.insert(at.index(bytes.len()), *byte));
            let mut read = frames(&[&bytes, &b"\n"[..], NEXT.as_bytes()].concat(), limit);
            prop_assert_eq!(read.pop(), Some(Frame::Message(NEXT.into())));
            for frame in read {
                // An update with a number past f64 is left to the SDK, which drops it.
                if let Frame::Message(message) = frame {
                    prop_assert!(serde_json::from_str::<IgnoredAny>(&message).is_ok(), "{message}");
                }
            }
        }

        #[test]
        fn a_chunk_is_read_alike_whether_or_not_it_follows_another(text in prop_oneof![VALUE, DEBRIS]) {
            let chunk = |text| format!(r#"{{"jsonrpc":"2.0","method":"m","params":{{"update":{{"content":{{"text":{text}}}}}}}}}"#);
            let (first, second) = (chunk(r#""a""#), chunk(&text));
            prop_assert_eq!(&frames(format!("{first}\n{second}").as_bytes(), 999)[1..], &frames(second.as_bytes(), 999)[..]);
        }

        #[test]
        fn a_request_with_any_values_can_be_answered(method in r#""m"|-1|\[\]|\{\}"#, params in VALUE) {
            let request = message(&format!(r#"{{"jsonrpc":"2.0","id":7,"method":{method},"params":{params}}}"#), 200);
            let frame = TransportFrame::parse_json(&request.to_string());
            prop_assert!(matches!(frame, TransportFrame::Single(RawJsonRpcMessage::Request(_))), "{request}");
            prop_assert_eq!(&request["id"], 7);
        }

        #[test]
        fn an_answer_with_any_values_reaches_its_request(
            fields in prop::collection::btree_map("result|error|extra", VALUE, 0..3),
            limit in 20..120usize,
        ) {
            let fields: String = fields.iter().map(|(name, value)| format!(r#","{name}":{value}"#)).collect();
            let answer = message(&format!(r#"{{"jsonrpc":"2.0"{fields},"id":"ours"}}"#), limit);
            let frame = TransportFrame::parse_json(&answer.to_string());
            prop_assert!(matches!(frame, TransportFrame::Single(RawJsonRpcMessage::Response(_))), "{answer}");
            prop_assert_eq!(&answer["id"], "ours");
        }
    }
}
