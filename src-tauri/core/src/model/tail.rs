//! The end of a stream of text, in bounded memory.

#[derive(Debug, Clone, Default)]
pub(crate) struct Tail<const LIMIT: usize> {
    text: String,
    /// How many bytes came before `text`.
    dropped: u64,
}

impl<const LIMIT: usize> Tail<LIMIT> {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        // Cutting only now and then keeps the cost of a push in line with its size.
        if self.text.len() > LIMIT + LIMIT / 4 {
            let cut = self.text.ceil_char_boundary(self.text.len() - LIMIT);
            self.text.drain(..cut);
            self.dropped += cut as u64;
        }
    }

    pub fn is_cut(&self) -> bool {
        self.dropped > 0
    }

    /// The offset after the last byte.
    pub fn end(&self) -> u64 {
        self.dropped + self.text.len() as u64
    }

    /// What is left of the text from `offset` on.
    pub fn since(&self, offset: u64) -> &str {
        let start = usize::try_from(offset.saturating_sub(self.dropped)).unwrap_or(usize::MAX);
        &self.text[self.text.ceil_char_boundary(start)..]
    }
}

#[test]
fn it_keeps_the_end_and_cuts_between_characters() {
    let mut tail = Tail::<5>::default();
    tail.push("ab");
    let mark = tail.end();
    tail.push("é");
    assert_eq!((tail.since(mark), tail.is_cut()), ("é", false));
    tail.push("üöä");
    assert_eq!((tail.since(mark), tail.end(), tail.is_cut()), ("öä", 10, true));
}
