//! What the user has not sent yet: the draft's images, and the messages that wait behind the running turn.

use std::collections::HashSet;

use crate::acp::Steered;
use crate::model::{Image, QueuedMessage};
use crate::store::ThreadRecord;
use crate::{Error, Result};

const MAX_PROMPT_BYTES: usize = 8 << 20;
/// A client sends a message again only while it is its latest.
const KEPT_IDS: usize = 16;

#[derive(Default)]
pub(super) struct Queue {
    messages: Vec<QueuedMessage>,
    /// The ids of those that go out as soon as no turn is running. The others are held for the user.
    due: HashSet<String>,
    /// Those that were due when a turn was asked for. If it cannot begin, they stay held.
    called: HashSet<String>,
    /// Those that are to go into the running turn.
    steering: HashSet<String>,
    /// The one that is on its way there. It stays stored until the agent has answered, so a crash leaves it held.
    on_its_way: Option<OnItsWay>,
    /// The message that was removed last, and where it stood.
    removed: Option<(usize, QueuedMessage)>,
    draft_images: Vec<Image>,
    /// What is left of the stored draft, once a message has gone from it.
    draft_left: Option<String>,
    message_ids: Vec<String>,
}

struct OnItsWay {
    id: String,
    /// If the agent declines it, it goes as the next prompt.
    is_due: bool,
}

pub(crate) enum QueueEdit {
    /// The queue waits for as long as a message that is due is open.
    SetOpen(bool),
    Replace(String),
    Remove,
    PutBack,
    Steer,
}

impl Queue {
    pub fn restore(&mut self, record: &ThreadRecord) {
        self.messages.clone_from(&record.queue);
        self.draft_images.clone_from(&record.memory.draft_images);
        self.message_ids.clone_from(&record.memory.message_ids);
        self.draft_left = None;
    }

    pub fn store(&self, record: &mut ThreadRecord) {
        record.queue.clone_from(&self.messages);
        record.memory.draft_images.clone_from(&self.draft_images);
        record.memory.message_ids.clone_from(&self.message_ids);
    }

    pub fn messages(&self) -> &[QueuedMessage] {
        &self.messages
    }

    pub fn held(&self) -> Vec<String> {
        self.messages
            .iter()
            .map(|message| message.id.clone())
            .filter(|id| !self.due.contains(id) && !self.is_on_its_way(id))
            .collect()
    }

    pub fn steering(&self) -> Vec<String> {
        let ids = self.messages.iter().map(|message| message.id.clone());
        ids.filter(|id| self.steering.contains(id) || self.is_on_its_way(id)).collect()
    }

    pub fn draft_images(&self) -> &[Image] {
        &self.draft_images
    }

    pub fn check(&self, text: &str, is_from_composer: bool) -> Result<()> {
        check_message(text, if is_from_composer { &self.draft_images } else { &[] })
    }

    pub fn attach_image(&mut self, image: Image) {
        self.draft_images.push(image);
    }

    /// False if the draft does not have it.
    pub fn remove_image(&mut self, id: &str) -> bool {
        self.draft_images.extract_if(.., |image| image.id == id).count() > 0
    }

    /// The draft's text is cleared in the same commit that stores the message.
    pub fn take_draft(&mut self, left: String, message_id: Option<String>) -> Vec<Image> {
        self.draft_left = Some(left);
        self.message_ids.splice(..0, message_id);
        self.message_ids.truncate(KEPT_IDS);
        std::mem::take(&mut self.draft_images)
    }

    pub fn take_draft_left(&mut self) -> Option<String> {
        self.draft_left.take()
    }

    pub fn has_taken(&self, message_id: &String) -> bool {
        self.message_ids.contains(message_id)
    }

    /// One that `steers` goes when the turn ends all the same, if the agent has not taken it before.
    pub fn push(&mut self, text: String, images: Vec<Image>, steers: bool) {
        let id = crate::new_id();
        self.steering.extend(steers.then(|| id.clone()));
        self.due.insert(id.clone());
        self.messages.push(QueuedMessage { id, text, images, editing: false });
    }

    pub fn edit(&mut self, id: &str, edit: QueueEdit) -> Result<()> {
        let index = self.messages.iter().position(|message| message.id == id && !self.is_on_its_way(id));
        let index = index.ok_or_else(|| Error::Usage("That message has been sent already.".into()));
        match edit {
            QueueEdit::SetOpen(is_open) => self.messages[index?].editing = is_open,
            QueueEdit::Replace(text) => {
                let message = &mut self.messages[index?];
                check_message(&text, &message.images)?;
                message.text = text;
                message.editing = false;
            }
            QueueEdit::Remove => {
                let index = index?;
                self.removed = Some((index, QueuedMessage { editing: false, ..self.messages.remove(index) }));
            }
            QueueEdit::Steer => {
                let id = &self.messages[index?].id;
                self.due.insert(id.clone());
                self.steering.insert(id.clone());
            }
            QueueEdit::PutBack => {
                let removed = self.removed.take_if(|(_, message)| message.id == id);
                let refusal = || Error::Usage("Only the message that was removed last can be put back.".into());
                let (index, message) = removed.ok_or_else(refusal)?;
                self.messages.insert(index.min(self.messages.len()), message);
            }
        }
        Ok(())
    }

    /// The next message for the running turn, which is on its way from now on. They go one at a time, and so in order.
    pub fn take_to_steer(&mut self, can_steer: impl Fn(&str) -> bool) -> Option<QueuedMessage> {
        if self.steering.is_empty() || self.on_its_way.is_some() {
            return None;
        }
        let may_go = |id: &String| self.messages.iter().any(|message| message.id == *id && can_steer(&message.text));
        self.steering.retain(may_go);
        let next = self.messages.iter().find(|message| self.steering.contains(&message.id));
        let next = next.filter(|message| !message.editing)?.clone();
        self.steering.remove(&next.id);
        self.on_its_way = Some(OnItsWay { id: next.id.clone(), is_due: self.due.remove(&next.id) });
        Some(next)
    }

    /// Returns the message that was on its way, which leaves the queue if the agent has taken it.
    pub fn settle_steering(&mut self, outcome: Steered) -> Option<QueuedMessage> {
        let OnItsWay { id, is_due } = self.on_its_way.take()?;
        let index = self.messages.iter().position(|message| message.id == id)?;
        if outcome == Steered::Taken {
            return Some(self.messages.remove(index));
        }
        // Later ones must not overtake it.
        self.steering.clear();
        self.due.extend(Some(id).filter(|_| is_due && outcome == Steered::Declined));
        Some(self.messages[index].clone())
    }

    /// There is no turn left to steer.
    pub fn end_turn(&mut self) {
        self.steering.clear();
    }

    pub fn make_due(&mut self) {
        self.due = self.messages.iter().map(|it| it.id.clone()).filter(|id| !self.is_on_its_way(id)).collect();
        self.on_its_way.iter_mut().for_each(|message| message.is_due = true);
    }

    /// After a stop or a failure, the messages wait for the user.
    pub fn hold(&mut self) {
        self.due.clear();
        self.steering.clear();
        self.on_its_way.iter_mut().for_each(|message| message.is_due = false);
    }

    pub fn take_is_due(&mut self) -> bool {
        if self.messages.iter().any(|message| message.editing && self.due.contains(&message.id)) {
            return false;
        }
        self.called = std::mem::take(&mut self.due);
        self.messages.iter().any(|message| self.called.contains(&message.id))
    }

    /// The next prompt: the messages up to a slash command as one, or that command alone. The rest stay due.
    pub fn take_as_one(&mut self) -> Option<(String, Vec<Image>)> {
        let is_command = |message: &QueuedMessage| message.text.starts_with('/');
        let mut called = self.messages.iter().filter(|message| self.called.contains(&message.id));
        let first = called.next()?;
        let joined = called.take_while(|message| !is_command(first) && !is_command(message));
        let going: HashSet<_> = [first].into_iter().chain(joined).map(|message| message.id.clone()).collect();
        self.due = &std::mem::take(&mut self.called) - &going;
        let going = self.messages.extract_if(.., |message| going.contains(&message.id));
        let (texts, images): (Vec<_>, Vec<_>) = going.map(|message| (message.text, message.images)).unzip();
        Some((texts.join("\n\n"), images.concat()))
    }

    fn is_on_its_way(&self, id: &str) -> bool {
        self.on_its_way.as_ref().is_some_and(|message| message.id == id)
    }
}

/// Images alone make a message.
fn check_message(text: &str, images: &[Image]) -> Result<()> {
    if !images.is_empty() && text.trim().is_empty() { Ok(()) } else { check_prompt(text) }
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
        texts.iter().for_each(|text| queue.push(text.to_string(), Vec::new(), false));
        queue
    }

    /// The prompts of the turns that follow by themselves.
    fn prompts(queue: &mut Queue) -> Vec<String> {
        std::iter::from_fn(|| queue.take_is_due().then(|| queue.take_as_one().unwrap().0)).collect()
    }

    #[test]
    fn the_messages_go_as_one_and_only_once() {
        let mut queue = holding(&["a", "b"]);
        assert!(queue.take_is_due());
        assert_eq!(queue.take_as_one(), Some(("a\n\nb".into(), Vec::new())));
        assert_eq!(queue.take_as_one(), None);
    }

    #[test]
    fn a_slash_command_goes_alone_and_in_its_turn() {
        let mut queue = holding(&["/compact", "a", "b", "/review", "/init", "c"]);
        assert_eq!(prompts(&mut queue), ["/compact", "a\n\nb", "/review", "/init", "c"]);
    }

    #[test]
    fn held_messages_stay_and_are_not_due() {
        let mut queue = holding(&["a"]);
        queue.hold();
        assert!(!queue.take_is_due());
        queue.push("b".into(), Vec::new(), false);
        assert_eq!(queue.held(), [queue.messages()[0].id.clone()]);
        assert_eq!(prompts(&mut queue), ["b"]);
        assert_eq!(queue.messages().len(), 1);
    }

    #[test]
    fn a_message_that_is_put_back_after_its_turn_has_passed_is_held() {
        let mut queue = holding(&["a", "b"]);
        let id = queue.messages()[0].id.clone();
        queue.edit(&id, QueueEdit::Remove).unwrap();
        assert!(queue.edit("other", QueueEdit::PutBack).is_err());
        assert_eq!(prompts(&mut queue), ["b"]);
        assert!(!queue.take_is_due());
        queue.edit(&id, QueueEdit::PutBack).unwrap();
        assert_eq!(queue.held(), [id]);
    }

    #[test]
    fn a_message_on_its_way_goes_again_only_if_it_was_declined_and_no_stop_came() {
        for (outcome, stops, sent, left) in [
            (Steered::Taken, false, &[][..], 0),
            (Steered::Declined, false, &["a"], 0),
            (Steered::Declined, true, &[], 1),
            (Steered::Unknown, false, &[], 1),
        ] {
            let mut queue = Queue::default();
            queue.push("a".into(), Vec::new(), true);
            let id = queue.take_to_steer(|_| true).unwrap().id;
            assert!(queue.edit(&id, QueueEdit::Remove).is_err() && prompts(&mut queue).is_empty());
            if stops {
                queue.hold();
            }
            queue.settle_steering(outcome);
            assert_eq!(prompts(&mut queue), sent);
            assert_eq!(queue.held().len(), left);
        }
    }

    #[test]
    fn an_edit_that_is_refused_changes_nothing() {
        let mut queue = holding(&["a"]);
        let id = queue.messages()[0].id.clone();
        assert!(queue.edit(&id, QueueEdit::Replace(" ".into())).is_err());
        assert!(queue.edit("sent", QueueEdit::Replace("b".into())).is_err());
        assert_eq!(queue.messages()[0].text, "a");
    }
}
