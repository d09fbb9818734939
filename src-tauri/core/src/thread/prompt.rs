//! What goes to the agent for a message: Tiller's context, the user's text, and the files and images it comes with.

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent, TextContent};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::task::Task;
use super::turn::OpenTurn;
use crate::Result;
use crate::client::mentioned_files;
use crate::model::{Notice, NoticeLevel, plural};

impl Task {
    pub async fn prompt_blocks(&mut self, turn: &OpenTurn) -> Result<Vec<ContentBlock>> {
        let mut texts = Vec::new();
        // A slash command is recognised only at the very start, so Tiller's context waits for the next prompt.
        if !self.is_slash_command(&turn.text) {
            texts.extend(self.owed_digest(turn.prompt).await?);
            texts.extend(self.owed_news());
        }
        texts.extend(Some(turn.text.clone()).filter(|text| !text.trim().is_empty()));
        let mut blocks: Vec<_> = texts.into_iter().map(|text| ContentBlock::Text(TextContent::new(text))).collect();

        let offers = |task: &mut Self, what| task.link.session().is_some_and(|session| session.connection.offers(what));
        if turn.text.contains('@') {
            let (text, project, embeds) =
                (turn.text.clone(), self.project.clone(), offers(self, "promptCapabilities/embeddedContext"));
            blocks.extend(tokio::task::spawn_blocking(move || mentioned_files(&text, &project, embeds)).await??);
        }
        if !turn.images.is_empty() && !offers(self, "promptCapabilities/image") {
            let text = format!(
                "This agent takes no images, so your message went without its {}.",
                plural(turn.images.len(), "image")
            );
            if blocks.is_empty() {
                return Err(crate::Error::Usage(
                    "This agent takes no images. Describe it in words, or choose another agent.".into(),
                ));
            }
            self.notice(Notice::new(NoticeLevel::Warning, text));
            return Ok(blocks);
        }
        for image in turn.images.clone() {
            let key = self.journal.stored.key;
            let (kind, bytes) = self.services.store.read(move |db| db.images().get(key, &image.id)).await?;
            blocks.push(ContentBlock::Image(ImageContent::new(BASE64_STANDARD.encode(bytes), kind)));
        }
        Ok(blocks)
    }

    pub fn is_slash_command(&self, text: &str) -> bool {
        let name = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        self.journal.session.commands.iter().any(|command| Some(command.name.as_str()) == name)
    }
}
