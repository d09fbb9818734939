//! What the agent must hear with the next prompt: the user's reverts, alterations and comments on lines.

use std::path::Path;

use crate::changes::{anchored, follow_lines};
use crate::model::{AgentMemory, Comment, Notice, NoticeLevel, plural};
use crate::{Error, Result};

const MAX_NOTES: usize = 20;
const MAX_COMMENTS: usize = 100;
const MAX_COMMENT_BYTES: usize = 10_000;

#[derive(Default)]
pub(super) struct Briefing {
    owed: Items,
    /// What went out with the open turn's prompt. It stays owed until that prompt gets through.
    sent: Items,
    /// The comments that went with a message into the running turn, until the agent has answered for it.
    steered: Vec<Comment>,
    lines_may_have_moved: bool,
}

#[derive(Default, Clone)]
struct Items {
    notes: Vec<String>,
    comments: Vec<Comment>,
}

impl Briefing {
    pub fn restore(&mut self, memory: &AgentMemory) {
        self.owed = Items { notes: memory.notes.clone(), comments: memory.comments.clone() };
    }

    pub fn store(&self, memory: &mut AgentMemory) {
        memory.notes.clone_from(&self.owed.notes);
        memory.comments.clone_from(&self.owed.comments);
    }

    pub fn add_note(&mut self, note: String) {
        self.owed.notes.push(note);
        if self.owed.notes.len() > MAX_NOTES {
            self.owed.notes.splice(..2, ["The user reverted or altered more than is listed here.".into()]);
        }
    }

    pub fn add_comment(&mut self, comment: Comment) -> Result<()> {
        if comment.text.trim().is_empty() || comment.text.len() + comment.path.len() > MAX_COMMENT_BYTES {
            return Err(Error::Usage(format!("A comment needs some text, of at most {MAX_COMMENT_BYTES} bytes.")));
        }
        if self.owed.comments.len() >= MAX_COMMENTS {
            return Err(Error::Usage(format!("There are {MAX_COMMENTS} comments. Send them first.")));
        }
        let comment = anchored(comment);
        if !self.owed.comments.contains(&comment) {
            self.owed.comments.push(comment);
        }
        Ok(())
    }

    pub fn note_files_changed(&mut self) {
        self.lines_may_have_moved = true;
    }

    /// Moves the comments to where their lines are, if the files have changed since the last look.
    pub async fn follow_lines(&mut self, folder: &Path) {
        if !std::mem::take(&mut self.lines_may_have_moved) || self.owed.comments.is_empty() {
            return;
        }
        let mut comments = self.owed.comments.clone();
        let folder = folder.to_owned();
        let moved = tokio::task::spawn_blocking(move || {
            follow_lines(&mut comments, &folder);
            comments
        });
        match moved.await {
            Ok(comments) => self.owed.comments = comments,
            Err(error) => tracing::warn!(%error, "comments could not follow their lines"),
        }
    }

    pub fn remove_comment(&mut self, comment: &Comment) {
        self.owed.comments.retain(|each| each != comment);
    }

    pub fn unsent_comments(&self) -> Vec<Comment> {
        self.owed.comments.iter().filter(|comment| !self.sent.comments.contains(comment)).cloned().collect()
    }

    /// The text for the agent, and a notice that tells the user of the comments in it.
    pub fn send(&mut self) -> (Option<String>, Option<Notice>) {
        self.sent = self.owed.clone();
        let Items { notes: mut parts, comments } = self.owed.clone();
        if !parts.is_empty() {
            parts.push("Read those files again before you build on them.".into());
        }
        parts.extend(told(&comments));
        ((!parts.is_empty()).then(|| parts.join("\n\n")), notice(&comments))
    }

    /// The text that goes with a message into the running turn.
    pub fn send_with_steering(&mut self) -> Option<String> {
        self.steered = self.unsent_comments();
        told(&self.steered)
    }

    pub fn note_steering_taken(&mut self) -> Option<Notice> {
        let steered = std::mem::take(&mut self.steered);
        self.owed.comments.retain(|comment| !steered.contains(comment));
        notice(&steered)
    }

    /// The agent has begun to answer. However the turn ends, it must not be asked for the same things again.
    pub fn note_reply(&mut self) {
        let sent = std::mem::take(&mut self.sent.comments);
        self.owed.comments.retain(|comment| !sent.contains(comment));
    }

    pub fn settle(&mut self, got_through: bool) {
        if got_through {
            self.note_reply();
            if self.owed.notes.starts_with(&self.sent.notes) {
                self.owed.notes.drain(..self.sent.notes.len());
            }
        }
        self.sent = Items::default();
    }
}

fn told(comments: &[Comment]) -> Option<String> {
    (!comments.is_empty()).then(|| format!("The user commented on lines of the changes:\n\n{}", spell_all(comments)))
}

fn notice(comments: &[Comment]) -> Option<Notice> {
    let text = format!("{} went with this message.", plural(comments.len(), "comment"));
    (!comments.is_empty()).then(|| Notice::new(NoticeLevel::Info, text).with_detail(spell_all(comments)))
}

fn spell_all(comments: &[Comment]) -> String {
    comments.iter().map(spell).collect::<Vec<_>>().join("\n\n")
}

fn spell(Comment { path, line, removed, quote, text, .. }: &Comment) -> String {
    let removed = if *removed { " (a removed line)" } else { "" };
    format!("{path}:{line}{removed}\n> {quote}\n{text}")
}
