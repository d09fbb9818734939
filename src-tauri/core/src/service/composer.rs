//! The next message: its draft, mentions, images and comments. All are stored at once, so they outlast a restart.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::file_search::FileList;
use super::quoting::quoting;
use crate::client::mentioned_paths;
use crate::model::{Block, Comment, Image, first_line};
use crate::thread::{Command, Instruction, Sender, Services, Threads};
use crate::{Error, Result};

const MAX_IMAGE_BYTES: usize = 10 << 20;
const MAX_IMAGES: usize = 20;
const KINDS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Clone)]
pub(crate) struct Composer {
    services: Arc<Services>,
    threads: Threads,
    files: Arc<FileList>,
}

impl Composer {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads, files: Arc::default() }
    }

    pub(super) fn for_caller(&self, services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads, files: self.files.clone() }
    }

    pub async fn thread_set_draft(&self, thread_id: String, text: String, composer: Option<String>) -> Result<()> {
        let composer = self.services.caller.composer(composer);
        self.threads.get(&thread_id).await?.send(|done| Command::SetDraft { composer, text, done }).await
    }

    pub async fn agent_prompt(
        &self,
        thread_id: String,
        text: String,
        composer: Option<String>,
        message_id: Option<String>,
    ) -> Result<()> {
        self.send(&thread_id, text, composer, message_id, false).await
    }

    pub async fn agent_steer(
        &self,
        thread_id: String,
        text: String,
        composer: Option<String>,
        message_id: Option<String>,
    ) -> Result<()> {
        self.send(&thread_id, text, composer, message_id, true).await
    }

    pub async fn unsent_list(&self, thread_id: String) -> Result<BTreeMap<String, String>> {
        self.services.store.read(move |db| db.unsent().of(db.threads().get(&thread_id)?.key)).await
    }

    pub async fn unsent_set(&self, thread_id: String, name: String, text: Option<String>) -> Result<()> {
        let stored = self.services.store.write(move |db| {
            let key = db.threads().get(&thread_id)?.key;
            match text {
                Some(text) => db.unsent().set(key, &name, &text),
                None => db.unsent().delete(key, &name),
            }
        });
        stored.await
    }

    pub async fn files_search(&self, thread_id: String, query: String) -> Result<Vec<String>> {
        let row = self.threads.row(&thread_id).await?;
        self.files.search([vec![row.cwd], row.added_folders].concat(), query).await
    }

    pub async fn files_mentioned(&self, thread_id: String, text: String) -> Result<Vec<String>> {
        let folder = self.threads.row(&thread_id).await?.cwd;
        Ok(tokio::task::spawn_blocking(move || mentioned_paths(&text, folder.as_ref())).await?)
    }

    pub async fn comment_add(&self, thread_id: String, comment: Comment) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::AddComment(comment)).await
    }

    pub async fn comment_remove(&self, thread_id: String, comment: Comment) -> Result<()> {
        self.threads.instruct(&thread_id, Instruction::RemoveComment(comment)).await
    }

    pub async fn comments_send(&self, thread_id: String) -> Result<()> {
        let state = self.threads.snapshot(&thread_id).await?.state;
        if state.comments.is_empty() {
            return Err(Error::Usage("There is no comment to send.".into()));
        }
        // A message that is about to go takes the comments along.
        if state.queue.iter().any(|message| !state.held.contains(&message.id) && !message.text.starts_with('/')) {
            return Ok(());
        }
        self.threads.tell(&thread_id, "Please address my comments.".into()).await.map(drop)
    }

    pub async fn agent_tell(&self, thread_id: String, request: String, quote: String) -> Result<()> {
        let folder = self.threads.row(&thread_id).await?.cwd;
        self.threads.tell(&thread_id, quoting(request, quote, folder).await?).await.map(drop)
    }

    pub async fn image_attach(&self, thread_id: String, name: String, data: String) -> Result<()> {
        let bytes =
            BASE64_STANDARD.decode(data).map_err(|error| Error::Usage(format!("The image is not base64: {error}.")))?;
        self.attach(thread_id, &name, bytes).await
    }

    pub async fn image_attach_file(&self, thread_id: String, path: String) -> Result<()> {
        let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = tokio::task::spawn_blocking(move || read_image(path.as_ref())).await??;
        self.attach(thread_id, &name, bytes).await
    }

    pub async fn image_remove(&self, thread_id: String, image_id: String) -> Result<()> {
        self.threads.get(&thread_id).await?.send(|done| Command::RemoveImage(image_id, done)).await
    }

    pub async fn image_read(&self, thread_id: String, image_id: String) -> Result<Block> {
        let image = self.services.store.read(move |db| db.images().get(db.threads().get(&thread_id)?.key, &image_id));
        let (mime_type, bytes) = image.await?;
        Ok(Block::Image { mime_type, data: BASE64_STANDARD.encode(bytes) })
    }

    async fn send(
        &self,
        thread_id: &str,
        text: String,
        composer: Option<String>,
        message_id: Option<String>,
        steers: bool,
    ) -> Result<()> {
        let message_id = message_id.map(|id| crate::config::digest(&id));
        let sender = Sender::Composer { composer: self.services.caller.composer(composer), message_id, steers };
        self.threads.get(thread_id).await?.send(|done| Command::Prompt { text, sender, done }).await.map(drop)
    }

    async fn attach(&self, thread_id: String, name: &str, bytes: Vec<u8>) -> Result<()> {
        let name = first_line(name, 200);
        if bytes.len() > MAX_IMAGE_BYTES {
            return Err(Error::Usage(format!("{name} is over {} MiB. Scale it down first.", MAX_IMAGE_BYTES >> 20)));
        }
        let kind = infer::get(&bytes).map(|kind| kind.mime_type()).filter(|kind| KINDS.contains(kind));
        let kind = kind.ok_or_else(|| Error::Usage(format!("{name} is not a PNG, JPEG, GIF or WebP image.")))?;
        let row = self.threads.row(&thread_id).await?;
        if row.record.memory.draft_images.len() >= MAX_IMAGES {
            return Err(Error::Usage(format!("A message can have {MAX_IMAGES} images. Send these first.")));
        }
        let image = Image { id: crate::new_id(), name };
        let id = image.id.clone();
        self.services.store.write(move |db| db.images().add(row.key, &id, kind, &bytes)).await?;
        self.threads.instruct(&thread_id, Instruction::AttachImage(image)).await
    }
}

/// It reads one byte past the limit, which is enough to refuse a larger file.
fn read_image(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Err(Error::Usage(format!("{} is not a file.", path.display())));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Error::io("read", path, error))
}
