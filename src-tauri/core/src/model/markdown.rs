//! A transcript as Markdown, for `tiller show` and for the digest that an agent gets on handover.

use super::{Body, Entry, PlanStatus, Tool, ToolStatus, VerdictOutcome};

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
        markdown += entry.body.to_markdown().trim_end();
        markdown += "\n\n";
    }
    markdown
}

impl Body {
    pub(crate) fn to_markdown(&self) -> String {
        match self {
            Self::User { text, images } => {
                images.iter().fold(text.clone(), |text, image| format!("{text}\n\n[Image: {}]", image.name))
            }
            Self::Agent { text, .. } => text.clone(),
            Self::Changes(counts) => quoted(&counts.to_string()),
            Self::Restore { text } => quoted(text),
            Self::Thought { text } => quoted(&format!("*Thought:* {text}")),
            Self::Media { name } => format!("[{name}]"),
            Self::Tool(tool) => format!("- {}", tool.summary()),
            Self::Plan { items } => {
                let tick = |status| if status == PlanStatus::Completed { 'x' } else { ' ' };
                items.iter().map(|item| format!("- [{}] {}\n", tick(item.status), item.text)).collect()
            }
            Self::Notice(notice) => match &notice.detail {
                Some(detail) => quoted(&format!("**{}**\n\n{detail}", notice.text)),
                None => quoted(&format!("**{}**", notice.text)),
            },
        }
    }
}

impl Tool {
    /// Such as "Edit src/main.rs +3 −1 (rejected: wrong file)".
    pub fn summary(&self) -> String {
        let mut summary = self.label.clone();
        if !self.files.is_empty() {
            let (added, removed) =
                self.files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
            summary += &format!(" +{added} −{removed}");
        }
        if let Some(verdict) = self.verdict.as_ref().filter(|verdict| verdict.notable) {
            summary += &format!(" [{}]", verdict.label);
        }
        let rejection = self.verdict.as_ref().filter(|verdict| verdict.outcome == VerdictOutcome::Rejected);
        match (rejection.map(|verdict| &verdict.reason), self.status) {
            (Some(Some(reason)), _) => format!("{summary} (rejected: {reason})"),
            (Some(None), _) => format!("{summary} (rejected)"),
            (None, ToolStatus::Completed) => summary,
            (None, ToolStatus::Failed) => format!("{summary} (failed)"),
            (None, ToolStatus::Stopped) => format!("{summary} (not finished)"),
            (None, ToolStatus::Pending | ToolStatus::InProgress) => format!("{summary} (in progress)"),
        }
    }
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}
