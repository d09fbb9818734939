//! The stored draft, when several composers show one thread. Each replaces only what it has written or been shown.

#[derive(Default)]
pub(super) struct Draft {
    /// What was stored before any of these came is anyone's to replace.
    parts: Vec<Part>,
}

struct Part {
    text: String,
    composers: Vec<String>,
}

impl Draft {
    /// The composer has been given the whole draft.
    pub fn show_to(&mut self, composer: &str) {
        let unseen = self.parts.iter_mut().filter(|part| part.composers.iter().all(|known| known != composer));
        unseen.for_each(|part| part.composers.push(composer.into()));
    }

    /// Returns the draft to store.
    pub fn write(&mut self, composer: &str, text: String) -> String {
        self.parts.retain(|part| part.composers.iter().all(|known| known != composer));
        self.parts.extend((!text.is_empty()).then(|| Part { text, composers: vec![composer.into()] }));
        self.parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_composer_replaces_only_what_it_wrote_or_was_shown() {
        let mut draft = Draft::default();
        assert_eq!(draft.write("desk", "one".into()), "one");
        assert_eq!(draft.write("phone", "two".into()), "one\n\ntwo");
        assert_eq!(draft.write("phone", String::new()), "one");
        draft.show_to("tablet");
        assert_eq!(draft.write("tablet", "one more".into()), "one more");
        assert_eq!(draft.write("desk", "one less".into()), "one more\n\none less");
    }
}
