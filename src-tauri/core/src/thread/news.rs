//! What the agent must hear with the next prompt: the user's reverts, alterations and comments on lines.

use super::Threads;
use super::digest::context;
use super::task::Task;
use crate::model::{Comment, Notice, NoticeLevel, first_line, plural};
use crate::{Error, Result};

const MAX_NEWS: usize = 20;
const MAX_COMMENTS: usize = 100;
const MAX_COMMENT_BYTES: usize = 10_000;

/// What went out with the open turn's prompt. It is owed again unless that prompt gets through.
#[derive(Default)]
pub(super) struct Told {
    news: Vec<String>,
    comments: Vec<Comment>,
}

impl Threads {
    pub(crate) async fn comment_add(&self, thread_id: String, comment: Comment) -> Result<()> {
        if comment.text.trim().is_empty() || comment.text.len() + comment.path.len() > MAX_COMMENT_BYTES {
            return Err(Error::Usage(format!("A comment needs some text, of at most {MAX_COMMENT_BYTES} bytes.")));
        }
        let add = move |task: &mut Task| {
            let comments = &mut task.journal.record.memory.comments;
            if comments.len() >= MAX_COMMENTS {
                return Err(Error::Usage(format!("There are {MAX_COMMENTS} comments. Send them first.")));
            }
            comments.push(Comment { quote: first_line(&comment.quote, 200), ..comment });
            Ok(())
        };
        self.thread(&thread_id).await?.change(add).await
    }

    pub(crate) async fn comment_remove(&self, thread_id: String, comment: Comment) -> Result<()> {
        self.thread(&thread_id)
            .await?
            .apply(move |task| task.journal.record.memory.comments.retain(|each| *each != comment))
            .await
    }
}

impl Task {
    pub fn add_news(&mut self, item: String) {
        let news = &mut self.journal.record.memory.news;
        news.push(item);
        if news.len() > MAX_NEWS {
            news.splice(..2, ["The user reverted or altered more than is listed here.".into()]);
        }
    }

    pub fn owed_news(&mut self) -> Option<String> {
        let memory = &self.journal.record.memory;
        self.told = Told { news: memory.news.clone(), comments: memory.comments.clone() };
        let mut parts = memory.news.clone();
        if !parts.is_empty() {
            parts.push("Read those files again before you build on them.".into());
        }
        if !memory.comments.is_empty() {
            let comments = memory.comments.iter().map(Comment::spelled).collect::<Vec<_>>().join("\n\n");
            parts.push(format!("The user commented on lines of the changes:\n\n{comments}"));
            let text = format!("{} went with this message.", plural(memory.comments.len(), "comment"));
            self.notice(Notice::new(NoticeLevel::Info, text).with_detail(comments));
        }
        (!parts.is_empty()).then(|| context(&parts.join("\n\n")))
    }

    pub fn settle_news(&mut self, got_through: bool) {
        let (told, memory) = (std::mem::take(&mut self.told), &mut self.journal.record.memory);
        if got_through {
            if memory.news.starts_with(&told.news) {
                memory.news.drain(..told.news.len());
            }
            memory.comments.retain(|comment| !told.comments.contains(comment));
        }
    }

    /// The ones that are not yet on their way.
    pub fn unsent_comments(&self) -> Vec<Comment> {
        self.journal
            .record
            .memory
            .comments
            .iter()
            .filter(|comment| !self.told.comments.contains(comment))
            .cloned()
            .collect()
    }
}

impl Comment {
    fn spelled(&self) -> String {
        let removed = if self.removed { " (a removed line)" } else { "" };
        format!("{}:{}{removed}\n> {}\n{}", self.path, self.line, self.quote, self.text)
    }
}
