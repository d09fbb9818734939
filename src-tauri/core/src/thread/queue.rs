//! Prompts: at once if the thread is free, else queued behind the running turn.

use super::task::Task;
use super::turn::Phase;
use crate::model::{Image, QueuedMessage};
use crate::{Error, Result};

const MAX_PROMPT_BYTES: usize = 8 << 20;

impl Task {
    /// A message from the composer takes the draft's images with it.
    pub async fn prompt(&mut self, text: String, from_composer: bool) -> Result<()> {
        let has_images = from_composer && !self.journal.record.memory.draft_images.is_empty();
        if !(has_images && text.trim().is_empty()) {
            check_prompt(&text)?;
        }
        if !self.phase.is_ours() {
            self.take_the_wheel().await?;
        }
        let images =
            if from_composer { std::mem::take(&mut self.journal.record.memory.draft_images) } else { Vec::new() };
        if self.phase.is_ours() {
            self.enqueue(text, images);
        } else {
            self.begin_turn(text, images);
        }
        self.journal.also.clear_draft = from_composer;
        self.flush().await
    }

    pub fn enqueue(&mut self, text: String, images: Vec<Image>) {
        self.journal.record.queue.push(QueuedMessage { id: crate::new_id(), text, images });
        self.queue_is_due = true;
    }

    pub async fn send_queue(&mut self) -> Result<()> {
        if self.journal.record.queue.is_empty() {
            return Ok(());
        }
        self.take_the_wheel().await?;
        let (texts, images): (Vec<_>, Vec<_>) =
            self.journal.record.queue.drain(..).map(|message| (message.text, message.images)).unzip();
        if !texts.is_empty() {
            self.begin_turn(texts.join("\n\n"), images.concat());
        }
        self.flush().await
    }

    pub fn stop_and_send(&mut self) -> Result<()> {
        if matches!(self.phase, Phase::Elsewhere) {
            return Err(super::task::busy_elsewhere());
        }
        if !self.journal.record.queue.is_empty() {
            self.stop();
            self.queue_is_due = true;
        }
        Ok(())
    }

    /// `None` removes the message.
    pub fn edit_queued(&mut self, id: &str, text: Option<String>) -> Result<()> {
        let queue = &mut self.journal.record.queue;
        let index = queue.iter().position(|message| message.id == id);
        let index = index.ok_or_else(|| Error::Usage("That message has been sent already.".into()))?;
        match text {
            Some(text) => queue[index].text = check_prompt(&text).map(|()| text)?,
            None => drop(queue.remove(index)),
        }
        Ok(())
    }
}

pub fn check_prompt(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::Usage("The message is empty.".into()));
    }
    if text.len() > MAX_PROMPT_BYTES {
        let limit = MAX_PROMPT_BYTES >> 20;
        return Err(Error::Usage(format!("The message is over {limit} MiB. Put it in a file and name the file.")));
    }
    Ok(())
}
