//! A transcript as Markdown, for `tiller show` and for the digest that an agent gets on handover.

use super::{Body, Entry, EntryId, PlanStatus};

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
        let text = body_as_markdown(&entry.body);
        match entry.body.within() {
            // Subagents work side by side, so their entries need a name each.
            Some(card) => markdown += quoted(&format!("*{}:*\n{text}", name_on(card, entries))).trim_end(),
            None => markdown += text.trim_end(),
        }
        markdown += "\n\n";
    }
    markdown
}

pub(crate) fn body_as_markdown(body: &Body) -> String {
    match body {
        Body::User { text, images, .. } => {
            images.iter().fold(text.clone(), |text, image| format!("{text}\n\n[Image: {}]", image.name))
        }
        Body::Agent { text, .. } | Body::Aside { text, .. } => text.clone(),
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

fn name_on(card: EntryId, entries: &[Entry]) -> &str {
    match entries.binary_search_by_key(&card, |entry| entry.id).map(|index| &entries[index].body) {
        Ok(Body::Tool(tool)) => &tool.label,
        _ => "Subagent",
    }
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}
