//! Images for the next prompt. They are stored when attached, so a draft keeps them through a restart.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Threads;
use crate::model::{Block, Image, first_line};
use crate::{Error, Result};

const MAX_IMAGE_BYTES: usize = 10 << 20;
const MAX_IMAGES: usize = 20;
const KINDS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

impl Threads {
    pub(crate) async fn image_attach(&self, thread_id: String, name: String, data: String) -> Result<()> {
        let bytes =
            BASE64_STANDARD.decode(data).map_err(|error| Error::Usage(format!("The image is not base64: {error}.")))?;
        self.attach(thread_id, name, bytes).await
    }

    pub(crate) async fn image_attach_file(&self, thread_id: String, path: String) -> Result<()> {
        let read = tokio::task::spawn_blocking(move || {
            let (path, mut bytes) = (std::path::Path::new(&path), Vec::new());
            if !path.is_file() {
                return Err(Error::Usage(format!("{} is not a file.", path.display())));
            }
            let read = std::fs::File::open(path)
                .and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
            read.map_err(|error| Error::io("read", path, error))?;
            Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes))
        });
        let (name, bytes) = read.await??;
        self.attach(thread_id, name, bytes).await
    }

    async fn attach(&self, thread_id: String, name: String, bytes: Vec<u8>) -> Result<()> {
        let image = Image { id: crate::new_id(), name: first_line(&name, 200) };
        if bytes.len() > MAX_IMAGE_BYTES {
            return Err(Error::Usage(format!(
                "{} is over {} MiB. Scale it down first.",
                image.name,
                MAX_IMAGE_BYTES >> 20
            )));
        }
        let kind = infer::get(&bytes).map(|kind| kind.mime_type()).filter(|kind| KINDS.contains(kind));
        let kind =
            kind.ok_or_else(|| Error::Usage(format!("{} is not a PNG, JPEG, GIF or WebP image.", image.name)))?;
        let (row, id) = (self.row(&thread_id).await?, image.id.clone());
        if row.record.memory.draft_images.len() >= MAX_IMAGES {
            return Err(Error::Usage(format!("A message can have {MAX_IMAGES} images. Send these first.")));
        }
        self.services.store.write(move |db| db.images().add(row.key, &id, kind, &bytes)).await?;
        self.thread(&thread_id).await?.apply(|task| task.journal.record.memory.draft_images.push(image)).await
    }

    pub(crate) async fn image_remove(&self, thread_id: String, image_id: String) -> Result<()> {
        let id = image_id.clone();
        let thread = self.thread(&thread_id).await?;
        let removed = thread.change(move |task| {
            let drafted = task.journal.record.memory.draft_images.extract_if(.., |image| image.id == id).count();
            Ok((drafted > 0).then_some(task.journal.stored.key))
        });
        match removed.await? {
            Some(key) => self.services.store.write(move |db| db.images().delete(key, &image_id)).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn image_read(&self, thread_id: String, image_id: String) -> Result<Block> {
        let (mime_type, bytes) =
            self.services.store.read(move |db| db.images().get(db.threads().get(&thread_id)?.key, &image_id)).await?;
        Ok(Block::Image { mime_type, data: BASE64_STANDARD.encode(bytes) })
    }
}
