//! Puts streamed tool calls together. OpenAI numbers them, but other servers give all the same index or none, leave
//! out or repeat ids, and send arguments as an object.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::json::text;

#[derive(Default)]
pub(super) struct CallPieces(Vec<Call>);

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Gemini's signature.
    extra_content: Option<Value>,
}

impl Call {
    fn of(piece: &Value) -> Self {
        Self {
            index: piece["index"].as_u64(),
            id: text(&piece["id"]).into(),
            name: text(&piece["function"]["name"]).into(),
            arguments: match &piece["function"]["arguments"] {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                whole => whole.to_string(),
            },
            extra_content: piece.get("extra_content").filter(|extra| extra.is_object()).cloned(),
        }
    }

    fn has_all_arguments(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    /// Only a piece with a name can begin a call, but some servers repeat the name in every piece.
    fn is_followed_by(&self, piece: &Self) -> bool {
        if piece.name.is_empty() || self.name.is_empty() {
            false
        } else if piece.name != self.name || (!piece.id.is_empty() && !self.id.is_empty() && piece.id != self.id) {
            true
        } else {
            self.has_all_arguments()
                && (!piece.arguments.trim().is_empty() || (piece.id.is_empty() && self.id.is_empty()))
        }
    }

    fn extend(&mut self, piece: Self) {
        if self.id.is_empty() {
            self.id = piece.id;
        }
        if self.name.is_empty() {
            self.name = piece.name;
        }
        self.arguments.push_str(&piece.arguments);
        self.extra_content = piece.extra_content.or(self.extra_content.take());
    }
}

impl CallPieces {
    pub fn take(&mut self, piece: &Value) {
        let piece = Call::of(piece);
        let is_in_place = |call: &Call| piece.index.is_none() || call.index == piece.index;
        let is_anonymous = piece.id.is_empty() && piece.name.is_empty();
        let open = (self.0.iter().rposition(|call| is_in_place(call) && !piece.id.is_empty() && call.id == piece.id))
            .or_else(|| self.0.iter().rposition(is_in_place))
            .or_else(|| self.0.len().checked_sub(1).filter(|_| is_anonymous));
        match open.and_then(|open| self.0.get_mut(open)).filter(|call| !call.is_followed_by(&piece)) {
            Some(call) => call.extend(piece),
            None if is_anonymous && piece.arguments.is_empty() => {}
            None => self.0.push(piece),
        }
    }

    /// In OpenAI's form.
    pub fn finish(self) -> Vec<Value> {
        let calls = self.0.into_iter().map(|Call { id, name, arguments, extra_content, .. }| {
            let mut call =
                json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } });
            if let Some(extra) = extra_content {
                call["extra_content"] = extra;
            }
            call
        });
        calls.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each piece is `index id name arguments`, with `-` for what is left out.
    fn joined(pieces: &[&str]) -> Vec<String> {
        let mut calls = CallPieces::default();
        for piece in pieces {
            let fields: Vec<_> = piece.split(' ').map(|field| (field != "-").then_some(field)).collect();
            let index = fields[0].map(|index| index.parse::<u64>().unwrap());
            calls.take(
                &json!({ "index": index, "id": fields[1], "function": { "name": fields[2], "arguments": fields[3] } }),
            );
        }
        let shown = |it: &Value| [&it["id"], &it["function"]["name"], &it["function"]["arguments"]].map(text).join(" ");
        calls.finish().iter().map(shown).collect()
    }

    #[test]
    fn two_calls_are_told_apart_however_they_are_numbered() {
        let shapes: [&[&str]; 7] = [
            &["0 a f [", "1 b f {", "0 - - ]", "1 - - }"],
            &["0 a f -", "0 - - []", "0 b f -", "0 - - {", "0 - - }"],
            &["- a f []", "- b f {", "- - - }"],
            &["- a f [", "- b f {", "- a - ]", "- b - }"],
            &["0 a f [", "0 a f ]", "1 b f {", "1 b f }", "1 b f -"],
            &["0 a f [", "1 - - ]", "2 b f {", "3 - - }"],
            &["0 a - -", "0 - f []", "1 b f {", "1 new - }"],
        ];
        for pieces in shapes {
            assert_eq!(joined(pieces), ["a f []", "b f {}"], "{pieces:?}");
        }
    }

    #[test]
    fn calls_with_one_id_or_none_are_told_apart() {
        assert_eq!(joined(&["0 a f {}", "0 a f {}", "1 a f {}"]), ["a f {}"; 3]);
        assert_eq!(joined(&["- - f {}", "- - f -", "- - - {}", "- - g -"]), [" f {}", " f {}", " g "]);
    }
}
