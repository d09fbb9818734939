//! A transcript as Markdown, for `tiller show` and for the digest that an agent gets on handover.

use super::{Body, Entry, PlanStatus};

pub(crate) fn to_markdown(entries: &[Entry]) -> String {
    let mut markdown = String::new();
    let mut speaker = "";
    for entry in entries {
        let now_speaking = match &entry.body {
            Body::User { .. } => "User",
            Body::Notice(_) | Body::Changes(_) | Body::Restore { .. } => speaker,
            _ => "Agent",
        };
        if now_speaking != speaker || matches!(entry.body, Body::User { .. }) {
            markdown += &format!("## {now_speaking}\n\n");
            speaker = now_speaking;
        }
        markdown += body_as_markdown(&entry.body).trim_end();
        markdown += "\n\n";
    }
    markdown
}

pub(crate) fn body_as_markdown(body: &Body) -> String {
    match body {
        Body::User { text, images } => {
            images.iter().fold(text.clone(), |text, image| format!("{text}\n\n[Image: {}]", image.name))
        }
        Body::Agent { text, .. } => text.clone(),
        Body::Changes(counts) => quoted(&counts.to_string()),
        Body::Restore { text } => quoted(text),
        Body::Thought { text } => quoted(&format!("*Thought:* {text}")),
        Body::Media { name } => format!("[{name}]"),
        Body::Tool(tool) => format!("- {}", tool.summary()),
        Body::Plan { items } => {
            let tick = |status| if status == PlanStatus::Completed { 'x' } else { ' ' };
            items.iter().map(|item| format!("- [{}] {}\n", tick(item.status), item.text)).collect()
        }
        Body::Notice(notice) => match &notice.detail {
            Some(detail) => quoted(&format!("**{}**\n\n{detail}", notice.text)),
            None => quoted(&format!("**{}**", notice.text)),
        },
    }
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}
