//! Reasoning that a server leaves in the content, between `<think>` tags. Only a tag that opens the reply counts:
//! later ones are the model writing about them.

use crate::model::answer::Delta;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkTags {
    place: Place,
    /// What may still turn out to be a tag.
    held: String,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Start,
    Thought,
    AfterThought,
    Answer,
}

impl ThinkTags {
    pub fn take(&mut self, piece: &str, emit: &mut impl FnMut(Delta)) {
        self.held.push_str(piece);
        loop {
            let trimmed = self.held.trim_start();
            let blank = self.held.len() - trimmed.len();
            let (used, next) = match self.place {
                Place::Start if trimmed.starts_with(OPEN) => (blank + OPEN.len(), Place::Thought),
                Place::Start if OPEN.starts_with(trimmed) => return,
                Place::Start => (0, Place::Answer),
                Place::Thought => {
                    let Some(end) = self.held.find(CLOSE) else {
                        let begun = (1..CLOSE.len()).rfind(|length| self.held.ends_with(&CLOSE[..*length]));
                        let certain = self.held.len() - begun.unwrap_or_default();
                        return emit(Delta::Thought(self.held.drain(..certain).as_str()));
                    };
                    emit(Delta::Thought(&self.held[..end]));
                    (end + CLOSE.len(), Place::AfterThought)
                }
                Place::AfterThought if trimmed.is_empty() => return self.held.clear(),
                Place::AfterThought => (blank, Place::Answer),
                Place::Answer => return emit(Delta::Text(&std::mem::take(&mut self.held))),
            };
            self.held.drain(..used);
            self.place = next;
        }
    }

    pub fn finish(self, emit: &mut impl FnMut(Delta)) {
        emit(if matches!(self.place, Place::Thought) { Delta::Thought(&self.held) } else { Delta::Text(&self.held) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_split_is_the_same_wherever_the_chunks_end() {
        for (content, expected) in [
            ("\n<think>Is 3 < 4? É</thin</think>\n\nYes </think>", ["Is 3 < 4? É</thin", "Yes </think>"]),
            ("<think>Never closed <", ["Never closed <", ""]),
            (" <b>Strip <think>x</think>", ["", " <b>Strip <think>x</think>"]),
            ("<thin", ["", "<thin"]),
        ] {
            let letters: Vec<char> = content.chars().collect();
            for length in 1..=letters.len() {
                let (mut thought, mut answer) = (String::new(), String::new());
                let mut emit = |delta: Delta| match delta {
                    Delta::Thought(text) => thought.push_str(text),
                    Delta::Text(text) => answer.push_str(text),
                };
                let mut tags = ThinkTags::default();
                letters.chunks(length).for_each(|piece| tags.take(&String::from_iter(piece), &mut emit));
                tags.finish(&mut emit);
                assert_eq!([thought, answer], expected, "in pieces of {length}");
            }
        }
    }
}
