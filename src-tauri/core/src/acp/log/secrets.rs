//! Takes secrets out of text: those that Tiller handed to the agent, and whatever looks like one.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::agents::Launch;
use crate::config::looks_secret;
use crate::model::Lenient;

const MASK: &str = "[redacted]";
/// A shorter value, such as `1` or `true`, would blot out ordinary text.
const SHORTEST: usize = 6;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A list of variables or headers, which may have been cut anywhere.
static PAIRS: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:env|headers)" ?: ?\[(?:[^\]"]|"(?:[^"\\]|\\.)*"?)*"#));
static PAIR_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"("value" ?: ?")(?:[^"\\]|\\.)*"#));
/// In each, the first group stays and the rest goes.
static SHAPES: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        r"((?i-u:\b(?:bearer|basic)) )[A-Za-z0-9._~+/=-]{16,}",
        r#"((?i-u:api[_-]?key|token|secret|password|authorization|[?&]key)\\?"?(?: ?[:=] ?|", ?")\\?"?(?:Bearer |Basic )?)[^\s"\\,&}\[]{8,}"#,
        r"((?-u:\b)(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|AIza))[A-Za-z0-9_-]{16,}",
        r#"(://[^\s/:@"]+:)[^\s/@"]+(?<after>@)"#,
        // Whoever has the id of a gateway's session can use the session.
        r"(sess_[0-9a-f]{4})[0-9a-f-]{28,}",
    ]
    .map(pattern)
});

/// Longest first, so that a secret which holds another goes whole.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn learn_launch(&mut self, launch: &Launch) {
        launch.secrets().iter().for_each(|secret| self.learn(secret));
    }

    pub fn learn_server(&mut self, server: &Value, known: &[String]) {
        for secret in known.iter().filter(|secret| !secret.is_empty()) {
            // One that is too short to hide everywhere goes with the argument or address that holds it.
            let words = server.items_at("args").iter().chain([&server["command"], &server["url"]]);
            let holders =
                words.filter(|word| secret.len() < SHORTEST && word.as_str().is_some_and(|it| it.contains(secret)));
            self.0.extend(holders.map(Value::to_string));
            self.learn(secret);
        }
        for pair in server.items_at("env").iter().chain(server.items_at("headers")) {
            let value = pair.str_at("value").unwrap_or_default();
            let value = value.strip_prefix("Bearer ").unwrap_or(value);
            if pair.str_at("name").is_some_and(looks_secret) {
                self.learn(value);
            }
        }
    }

    /// Line by line, as stderr is kept, and also as JSON spells it.
    fn learn(&mut self, secret: &str) {
        for line in secret.lines().map(str::trim).filter(|line| line.len() >= SHORTEST) {
            let quoted = Value::from(line).to_string();
            self.0.extend([line.to_owned(), quoted[1..quoted.len() - 1].to_owned()]);
        }
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    pub fn redact(&self, text: &str) -> String {
        let keep_first_group = format!("${{1}}{MASK}${{after}}");
        let mask_values = |pairs: &Captures| PAIR_VALUE.replace_all(&pairs[0], &keep_first_group).into_owned();
        let mut text = PAIRS.replace_all(text, mask_values).into_owned();
        for secret in &self.0 {
            if text.contains(secret) {
                text = text.replace(secret, MASK);
            }
        }
        for shape in SHAPES.iter() {
            if let Cow::Owned(masked) = shape.replace_all(&text, &keep_first_group) {
                text = masked;
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_looks_like_a_secret_goes_and_the_rest_stays() {
        for (text, shown) in [
            (
                r#"{"env":[{"name":"A]","value":"x\"y"}],"value":"v"}"#,
                r#"{"env":[{"name":"A]","value":"*"}],"value":"v"}"#,
            ),
            ("Authorization: Bearer abcd.1234", "Authorization: Bearer *"),
            ("GET /x?api_key=abcdefgh&b=1", "GET /x?api_key=*&b=1"),
            (r#"["--token","abcdefgh"]"#, r#"["--token","*"]"#),
            ("using sk-ant-0123456789abcdefgh.", "using sk-*."),
            ("postgres://me:hunter2@db/x", "postgres://me:*@db/x"),
            ("sess_123e4567-e89b-12d3-a456-426614174000", "sess_123e*"),
            (r#"{"inputTokens":123456789} a basic task-list"#, r#"{"inputTokens":123456789} a basic task-list"#),
        ] {
            assert_eq!(Secrets::default().redact(text), shown.replace('*', MASK));
        }
    }
}
