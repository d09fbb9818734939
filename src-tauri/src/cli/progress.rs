//! A turn for a person to follow: the reply on stdout, and all else on stderr.

use std::collections::HashSet;
use std::io::IsTerminal;

use serde::Serialize;
use tiller_core::{AgentUpdate, Body, Change, EntryId, NoticeLevel, Result};

use super::output::{one_line, print, say};

/// What `--json` prints instead.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum JsonLine<'a> {
    Thread { id: &'a str },
    Update(&'a AgentUpdate),
    End { stop_reason: &'a str },
    Error { message: String },
}

#[derive(Default)]
pub struct Progress {
    replies: HashSet<EntryId>,
    reported: HashSet<EntryId>,
    mid_line: bool,
}

impl Progress {
    pub fn show(&mut self, change: &Change) -> Result<()> {
        match change {
            Change::Append { entry_id, text } if self.replies.contains(entry_id) => self.reply(text),
            Change::Add { entry } | Change::Replace { entry } => match &entry.body {
                Body::Agent { text, .. } => {
                    self.end_line()?;
                    if !self.replies.is_empty() {
                        print("\n")?;
                    }
                    self.replies.insert(entry.id);
                    self.reply(text)
                }
                Body::Tool(tool) if !tool.status.is_open() && self.reported.insert(entry.id) => {
                    let indent = if tool.within.is_some() { "  " } else { "" };
                    let line = format!("{indent}· {}", one_line(&tool.summary()));
                    // A subagent works while the reply streams, and must not break it up for a program that reads it.
                    if (tool.within.is_some() || tool.subagent.is_some()) && !std::io::stdout().is_terminal() {
                        say(&line);
                        return Ok(());
                    }
                    self.aside(&line)
                }
                Body::User { text, steers: true, .. } => self.aside(&format!("> {}", one_line(text))),
                Body::Changes(counts) => self.aside(&counts.to_string()),
                Body::Media { name } => self.aside(&format!("· {name} (open the thread in the window to see it)")),
                Body::Notice(notice) if self.reported.insert(entry.id) => {
                    self.aside(&format!("tiller: {}", notice.text))?;
                    notice.detail.iter().filter(|_| notice.level != NoticeLevel::Info).for_each(|detail| say(detail));
                    Ok(())
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub fn end_line(&mut self) -> Result<()> {
        if std::mem::take(&mut self.mid_line) { print("\n") } else { Ok(()) }
    }

    fn reply(&mut self, text: &str) -> Result<()> {
        self.mid_line = !text.ends_with('\n');
        print(text)
    }

    fn aside(&mut self, text: &str) -> Result<()> {
        self.end_line().map(|()| say(text))
    }
}
