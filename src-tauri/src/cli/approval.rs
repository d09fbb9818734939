//! Answering an agent's questions without the window.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;
use tiller_core::{Answer, Body, Decision, EntryDetail, FileDiff, OptionKind, Page, Result, Section};

use super::client::Client;
use super::output::{one_line, say};

const CONTEXT_LINES: usize = 3;
/// More than this of a command may have scrolled out of sight.
const LINES_SEEN_AT_ONCE: usize = 10;
const CHARACTERS_SEEN_AT_ONCE: usize = 600;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Approve {
    /// Edits and commands, but no file outside the project
    All,
    /// Edits inside the project
    Edits,
    /// Nothing
    None,
}

impl From<Approve> for tiller_core::Approve {
    fn from(approve: Approve) -> Self {
        match approve {
            Approve::All => Self::All,
            Approve::Edits => Self::Edits,
            Approve::None => Self::Nothing,
        }
    }
}

/// Why a question that `--approve` left open is rejected.
pub fn why_rejected(decision: &Decision, approve: Option<Approve>) -> String {
    let why = match approve {
        _ if decision.form.is_some() => "Forms and web pages need Tiller's window.",
        _ if decision.outside => "It is outside the project, so only a person can allow it.",
        None => "There is no terminal to ask on; see --approve.",
        Some(_) => "--approve does not cover it.",
    };
    let reasons = decision.protected.iter().chain(&decision.why).map(|reason| one_line(reason));
    reasons.chain([why.into()]).collect::<Vec<_>>().join(" ")
}

/// All that is to be seen before answering.
#[derive(Serialize)]
pub struct Question {
    #[serde(flatten)]
    pub decision: Decision,
    command: Option<String>,
    #[serde(flatten)]
    detail: EntryDetail,
}

impl Question {
    pub async fn read(client: &Client, thread: &str, decision: Decision) -> Result<Self> {
        let page = json!({ "threadId": thread, "from": decision.entry_id, "count": 1 });
        let body = client.call::<Page>("thread_page", page).await?.entries.pop().map(|entry| entry.body);
        let whole = json!({ "threadId": thread, "entryId": decision.entry_id, "whole": true });
        let command = if let Some(Body::Tool(tool)) = body { tool.command } else { None };
        Ok(Self { detail: client.call("entry_detail", whole).await?, decision, command })
    }

    /// With its diff or command.
    pub fn text(&self) -> String {
        let Self { decision, detail, .. } = self;
        let mut lines =
            vec![one_line(&decision.headline()) + if decision.outside { " (outside the project)" } else { "" }];
        lines.extend(
            [&decision.warning, &decision.protected, &decision.why].into_iter().flatten().map(|it| one_line(it)),
        );
        lines.extend(decision.form.iter().map(|form| format!("  {}", continued(&form.message))));
        match &self.command {
            Some(line) => lines.push(command(line)),
            None if detail.diffs.is_empty() => {
                lines.extend(
                    detail.input.iter().map(|it| format!("  {}: {}", one_line(&it.name), continued(&it.value))),
                );
            }
            None => {}
        }
        lines.extend(detail.diffs.iter().map(render));
        lines.join("\n")
    }

    pub fn pose(&self) {
        say(&format!("\n{}", self.text()));
        for (number, option) in (1..).zip(&self.decision.options) {
            say(&format!("  {number}) {}", one_line(&option.name)));
        }
        say("Type a number, y to allow once, or n to reject:");
    }
}

/// Marks each further line of an agent's text, so that none passes for a part of the question.
fn continued(text: &str) -> String {
    text.replace('\n', "\n  > ")
}

fn command(text: &str) -> String {
    let lines = text.split('\n').count();
    let characters = text.chars().count();
    let shown = format!("  $ {}", continued(text));
    if lines > LINES_SEEN_AT_ONCE {
        format!("{shown}\nThe command above has {lines} lines. Read it from the start.")
    } else if characters > CHARACTERS_SEEN_AT_ONCE {
        format!("{shown}\nThe command above has {characters} characters. Read it from the start.")
    } else {
        shown
    }
}

/// `None` if `line` is no answer.
pub fn typed(line: &str, decision: &Decision) -> Option<Answer> {
    let option = match line.trim().to_lowercase().as_str() {
        "n" | "no" => return Some(Answer::default()),
        "y" | "yes" => decision.options.iter().find(|option| option.kind == OptionKind::AllowOnce),
        number => decision.options.get(number.parse::<usize>().ok()?.checked_sub(1)?),
    };
    Some(Answer { option_id: Some(option?.id.clone()), ..Answer::default() })
}

fn render(diff: &FileDiff) -> String {
    let mut rows = vec![format!("{} +{} −{}", one_line(&diff.stat.path), diff.stat.added, diff.stat.removed)];
    let row = |number: usize, sign: char, text: &str| {
        format!("{:>6} {sign}{text}", if diff.placed { number.to_string() } else { String::new() })
    };
    for (index, section) in diff.sections.iter().enumerate() {
        match section {
            Section::Context { new_start, lines, .. } => {
                let head = if index == 0 { 0 } else { CONTEXT_LINES };
                let tail = lines.len().saturating_sub(if index + 1 == diff.sections.len() { 0 } else { CONTEXT_LINES });
                for (offset, line) in lines.iter().enumerate() {
                    if offset < head || offset >= tail {
                        rows.push(row(new_start + offset, ' ', line));
                    } else if offset == head {
                        rows.push("     ⋯".into());
                    }
                }
            }
            Section::Hunk { old_start, new_start, removed, added } => {
                for (start, sign, lines) in [(*old_start, '-', removed), (*new_start, '+', added)] {
                    let texts = lines.iter().map(|line| line.spans.concat());
                    rows.extend((start..).zip(texts).map(|(number, text)| row(number, sign, &text)));
                }
            }
        }
    }
    rows.join("\n")
}
