//! What the user has not sent yet: the draft's images, and the messages that wait behind the running turn.

use crate::model::{Image, QueuedMessage};
use crate::store::ThreadRecord;
use crate::{Error, Result};

const MAX_PROMPT_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Queue {
    messages: Vec<QueuedMessage>,
    /// The messages go out as soon as no turn is running.
    is_due: bool,
    draft_images: Vec<Image>,
    draft_is_sent: bool,
}

impl Queue {
    pub fn restore(&mut self, record: &ThreadRecord) {
        self.messages.clone_from(&record.queue);
        self.draft_images.clone_from(&record.memory.draft_images);
        self.draft_is_sent = false;
    }

    pub fn store(&self, record: &mut ThreadRecord) {
        record.queue.clone_from(&self.messages);
        record.memory.draft_images.clone_from(&self.draft_images);
    }

    pub fn messages(&self) -> &[QueuedMessage] {
        &self.messages
    }

    pub fn draft_images(&self) -> &[Image] {
        &self.draft_images
    }

    /// Images alone make a message.
    pub fn check(&self, text: &str, is_from_composer: bool) -> Result<()> {
        let has_images = is_from_composer && !self.draft_images.is_empty();
        if has_images && text.trim().is_empty() { Ok(()) } else { check_prompt(text) }
    }

    pub fn attach_image(&mut self, image: Image) {
        self.draft_images.push(image);
    }

    /// False if the draft does not have it.
    pub fn remove_image(&mut self, id: &str) -> bool {
        self.draft_images.extract_if(.., |image| image.id == id).count() > 0
    }

    /// The draft's text is cleared in the same commit that stores the message.
    pub fn take_draft(&mut self) -> Vec<Image> {
        self.draft_is_sent = true;
        std::mem::take(&mut self.draft_images)
    }

    pub fn take_draft_is_sent(&mut self) -> bool {
        std::mem::take(&mut self.draft_is_sent)
    }

    pub fn push(&mut self, text: String, images: Vec<Image>) {
        self.messages.push(QueuedMessage { id: crate::new_id(), text, images });
        self.is_due = true;
    }

    /// `None` removes the message.
    pub fn edit(&mut self, id: &str, text: Option<String>) -> Result<()> {
        let index = self.messages.iter().position(|message| message.id == id);
        let index = index.ok_or_else(|| Error::Usage("That message has been sent already.".into()))?;
        match text {
            Some(text) => self.messages[index].text = check_prompt(&text).map(|()| text)?,
            None => drop(self.messages.remove(index)),
        }
        Ok(())
    }

    pub fn make_due(&mut self) {
        self.is_due = true;
    }

    /// After a stop or a failure, the messages wait for the user.
    pub fn hold(&mut self) {
        self.is_due = false;
    }

    pub fn take_is_due(&mut self) -> bool {
        std::mem::take(&mut self.is_due) && !self.messages.is_empty()
    }

    pub fn take_as_one(&mut self) -> Option<(String, Vec<Image>)> {
        let (texts, images): (Vec<_>, Vec<_>) =
            self.messages.drain(..).map(|message| (message.text, message.images)).unzip();
        (!texts.is_empty()).then(|| (texts.join("\n\n"), images.concat()))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(texts: &[&str]) -> Queue {
        let mut queue = Queue::default();
        texts.iter().for_each(|text| queue.push(text.to_string(), Vec::new()));
        queue
    }

    #[test]
    fn the_messages_go_as_one_and_only_once() {
        let mut queue = holding(&["a", "b"]);
        assert!(queue.take_is_due());
        assert_eq!(queue.take_as_one(), Some(("a\n\nb".into(), Vec::new())));
        assert_eq!(queue.take_as_one(), None);
    }

    #[test]
    fn held_messages_stay_and_are_not_due() {
        let mut queue = holding(&["a"]);
        queue.hold();
        assert!(!queue.take_is_due());
        assert_eq!(queue.messages().len(), 1);
    }

    #[test]
    fn an_edit_that_is_refused_changes_nothing() {
        let mut queue = holding(&["a"]);
        let id = queue.messages()[0].id.clone();
        assert!(queue.edit(&id, Some(" ".into())).is_err());
        assert!(queue.edit("sent", Some("b".into())).is_err());
        assert_eq!(queue.messages()[0].text, "a");
    }
}
