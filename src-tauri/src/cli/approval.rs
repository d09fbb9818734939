//! Answering an agent's questions without the window.

use clap::ValueEnum;
use tiller_core::{Answer, Body, Decision, FileDiff, OptionKind, Result, Section, Tiller};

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

/// Puts the question on the terminal, with its diff or command.
pub async fn pose(tiller: &Tiller, thread_id: &str, decision: &Decision) -> Result<()> {
    say(&format!("\n{}{}", one_line(&decision.title), if decision.outside { " (outside the project)" } else { "" }));
    [&decision.warning, &decision.protected, &decision.why].into_iter().flatten().for_each(|note| say(&one_line(note)));
    let entry = tiller.history().thread_page(thread_id.into(), decision.entry_id, 1).await?.entries.pop();
    let detail = tiller.history().entry_detail(thread_id.into(), decision.entry_id, Some(true)).await?;
    match entry.map(|entry| entry.body) {
        Some(Body::Tool(tool)) if tool.command.is_some() => say(&command(&tool.command.unwrap_or_default())),
        _ if detail.diffs.is_empty() => detail
            .input
            .iter()
            .for_each(|field| say(&format!("  {}: {}", one_line(&field.name), continued(&field.value)))),
        _ => {}
    }
    detail.diffs.iter().for_each(|diff| say(&render(diff)));
    for (number, option) in (1..).zip(&decision.options) {
        say(&format!("  {number}) {}", one_line(&option.name)));
    }
    say("Type a number, y to allow once, or n to reject:");
    Ok(())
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
