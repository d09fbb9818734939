//! The chunks of a streamed reply differ only in their text, so only the first of those that arrive together is parsed whole.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::update::{Chunk, Content, Update};

/// A longer message stands alone, which keeps a full inbox small.
const LONGEST_BYTES: usize = 512;

/// The `update` of a `session/update`, and the texts of the ones after it that are otherwise the same.
pub(crate) struct Series {
    pub(super) first: Value,
    pub(super) later_texts: Vec<String>,
    /// The session that they came under, if that is a subagent's.
    pub(super) subagent: Option<String>,
}

impl Series {
    /// The others are of its kind.
    pub fn first(&self) -> Update {
        self.subagent.iter().fold(Update::read(&self.first), |update, id| update.of_subagent(id))
    }

    pub fn for_each(self, mut take: impl FnMut(&Update)) {
        let mut take = |update: &Update| match &self.subagent {
            Some(id) => take(&update.clone().of_subagent(id)),
            None => take(update),
        };
        let mut wire = self.first;
        let mut update = Update::read(&wire);
        take(&update);
        for text in self.later_texts {
            if let Update::Chunk(Chunk { content: Content::Text(earlier), .. }) = &mut update {
                *earlier = text;
            } else {
                wire["content"]["text"] = Value::String(text);
                update = Update::read(&wire);
            }
            take(&update);
        }
    }
}

/// How a chunk is spelled on either side of its text.
pub(super) struct Spelling {
    before: String,
    after: String,
}

impl Spelling {
    pub fn of(message: &str, params: &Value) -> Option<Self> {
        params["update"]["content"]["text"].as_str().and_then(|_| Self::of_any(message))
    }

    /// Also of a message that is only shaped like a chunk.
    pub fn of_any(message: &str) -> Option<Self> {
        /// One level of `params.update.content.text`. An object with two of these names fails to parse.
        #[derive(Deserialize)]
        struct Step<T> {
            #[serde(rename = "params", alias = "update", alias = "content", alias = "text")]
            inner: T,
        }
        if message.len() > LONGEST_BYTES {
            return None;
        }
        let path: Step<Step<Step<Step<&RawValue>>>> = serde_json::from_str(message).ok()?;
        let literal = path.inner.inner.inner.inner.get();
        let start = literal.as_ptr().addr() - message.as_ptr().addr();
        Some(Self { before: message[..start].into(), after: message[start + literal.len()..].into() })
    }

    /// `None` unless the message is spelled this way.
    pub fn text_of(&self, message: &str) -> Option<String> {
        let literal = message.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        (message.len() <= LONGEST_BYTES).then(|| serde_json::from_str(literal).ok())?
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn chunk(more: &str, literal: &str) -> String {
        format!(r#"{{"method":"m","params":{{"update":{{{more}"content":{{"text":{literal},"type":"text"}}}}}}}}"#)
    }

    fn params(message: &str) -> Value {
        message.parse::<Value>().unwrap()["params"].take()
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_series_gives_the_updates_that_parsing_each_message_gives(
            kind in r#"|"sessionUpdate":"(agent_message|compaction_summary)_chunk","#,
            more in r#"|"messageId":"(a|b)",|"_meta":\{"text":"a"\},"#,
            other in r#"|"messageId":"(a|b)",|"_meta":\{"text":"a"\},"#,
            literal in r#" ?"(a|é|\\n|\\"|\\u00e9){0,3}"|"a","text":"b"|"a"\},"x":\{"y":"b"|null|1"#,
        ) {
            let first = chunk(&format!("{kind}{more}"), r#""a""#);
            let second = chunk(&format!("{kind}{other}"), &literal);
            let text = Spelling::of(&first, &params(&first)).unwrap().text_of(&second);
            prop_assert_eq!(text.is_some(), more == other && serde_json::from_str::<String>(&literal).is_ok());
            let mut given = Vec::new();
            let series = Series { first: params(&first)["update"].take(), later_texts: text.into_iter().collect(), subagent: None };
            series.for_each(|update| given.push(update.clone()));
            for (update, message) in given.iter().zip([first, second]) {
                prop_assert_eq!(update, &Update::read(&params(&message)["update"]));
            }
        }
    }
}
