//! What goes to the agent for a message: Tiller's context, the user's text, and the files and images it comes with.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::briefing::Briefing;
use super::contact::Contact;
use super::digest::{context, digest_of_missed};
use super::shared::Seat;
use super::transcript::Transcript;
use super::turn::Prompt;
use crate::client::mentioned_files;
use crate::model::{Block, EntryId, Notice, NoticeLevel, QueuedMessage, plural};
use crate::{Error, Result};

pub(super) struct Outgoing {
    prompt: Prompt,
    /// The first entry that the session does not know.
    missed_from: Option<EntryId>,
    briefing: Option<String>,
    /// Even an agent that is given the added folders may not tell its model of them.
    names_folders: bool,
    takes_files: bool,
    takes_images: bool,
    /// The agent would drop the images if files came beside them in blocks of their own kind.
    files_as_text: bool,
}

impl Outgoing {
    pub fn new(prompt: Prompt, contact: &Contact, briefing: &mut Briefing, transcript: &mut Transcript) -> Self {
        // A slash command is recognised only at the very start, so Tiller's context waits for the next prompt.
        let takes_context = !contact.agent().has_command(&prompt.text);
        let (briefing, notice) = if takes_context { briefing.send() } else { (None, None) };
        notice.into_iter().for_each(|notice| transcript.notice(notice));
        Self {
            missed_from: contact.unaware_from().filter(|_| takes_context),
            names_folders: takes_context && contact.connection().is_some_and(|it| it.launch.remote_cwd().is_none()),
            ..Self::plain(prompt, contact, briefing)
        }
    }

    /// For a message that joins the running turn, whose prompt had the rest.
    pub fn steering(
        QueuedMessage { text, images, .. }: QueuedMessage,
        contact: &Contact,
        briefing: &mut Briefing,
    ) -> Self {
        Self::plain(Prompt { entry: 0, text, images }, contact, briefing.send_with_steering())
    }

    fn plain(prompt: Prompt, contact: &Contact, briefing: Option<String>) -> Self {
        let offers = |what| contact.connection().is_some_and(|connection| connection.offers(what));
        Self {
            missed_from: None,
            names_folders: false,
            takes_files: offers("promptCapabilities/embeddedContext"),
            takes_images: offers("promptCapabilities/image"),
            files_as_text: !prompt.images.is_empty()
                && contact.agent().profile().is_some_and(|profile| profile.drops_images_beside_files),
            prompt,
            briefing,
        }
    }

    pub async fn blocks(self, seat: &Seat, transcript: &mut Transcript) -> Result<Vec<Block>> {
        let Prompt { entry, text, images } = self.prompt;
        let mut texts = Vec::new();
        if let Some(from) = self.missed_from {
            texts.extend(digest_of_missed(seat, from..entry).await?);
        }
        if self.names_folders && !seat.workplace.added_folders.is_empty() {
            let folders = seat.workplace.added_folders.join("\n");
            texts.push(context(&format!("Beside your working folder, the user has given you these:\n{folders}")));
        }
        texts.extend(self.briefing.as_deref().map(context));
        texts.extend(Some(text.clone()).filter(|text| !text.trim().is_empty()));
        let mut blocks: Vec<_> = texts.into_iter().map(|text| Block::Text { text }).collect();
        if text.contains('@') {
            let (folder, added_folders) = (seat.folder.clone(), seat.workplace.added_folders.clone());
            let files =
                tokio::task::spawn_blocking(move || mentioned_files(&text, &folder, &added_folders, self.takes_files))
                    .await?;
            blocks.extend(files.into_iter().map(|file| if self.files_as_text { as_text(file) } else { file }));
        }
        if !images.is_empty() && !self.takes_images {
            if blocks.is_empty() {
                let advice = "This agent takes no images. Describe it in words, or choose another agent.";
                return Err(Error::Usage(advice.into()));
            }
            let count = plural(images.len(), "image");
            let text = format!("This agent takes no images, so your message went without its {count}.");
            transcript.notice(Notice::new(NoticeLevel::Warning, text));
            return Ok(blocks);
        }
        for image in images {
            let key = seat.key;
            let (mime_type, bytes) = seat.services.store.read(move |db| db.images().get(key, &image.id)).await?;
            blocks.push(Block::Image { mime_type, data: BASE64_STANDARD.encode(bytes) });
        }
        Ok(blocks)
    }
}

fn as_text(file: Block) -> Block {
    let text = match file {
        Block::Resource { uri, text: Some(text) } => format!("The user mentioned {uri}, which holds:\n\n{text}"),
        Block::Resource { uri, text: None } | Block::Link { uri, .. } => format!("The user mentioned {uri}."),
        Block::Text { .. } | Block::Image { .. } | Block::Audio { .. } => return file,
    };
    Block::Text { text: context(&text) }
}
