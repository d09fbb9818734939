//! The data of server-sent events. The crates for this keep an event of any size.

pub(super) struct Events {
    limit: usize,
    line: Vec<u8>,
    data: Vec<u8>,
    after_return: bool,
}

impl Events {
    pub fn new(limit: usize) -> Self {
        Self { limit, line: Vec::new(), data: Vec::new(), after_return: false }
    }

    /// The events that `bytes` complete. `None` once an event is past the limit.
    pub fn push(&mut self, bytes: &[u8]) -> Option<Vec<String>> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            if std::mem::replace(&mut self.after_return, piece.ends_with(b"\r")) && piece == b"\n" {
                continue;
            }
            let whole = piece.strip_suffix(b"\n").or(piece.strip_suffix(b"\r"));
            self.line.extend_from_slice(whole.unwrap_or(piece));
            if self.line.len() + self.data.len() > self.limit {
                return None;
            }
            if whole.is_some() {
                events.extend(self.end_line());
            }
        }
        Some(events)
    }

    fn end_line(&mut self) -> Option<String> {
        let line = std::mem::take(&mut self.line);
        if let Some(data) = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        }
        let event = line.is_empty().then(|| std::mem::take(&mut self.data))?;
        Some(String::from_utf8_lossy(event.trim_ascii()).into_owned()).filter(|event| !event.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #![proptest_config(crate::seeded())]
            #[test]
            fn events_read_alike_in_any_pieces_and_with_any_line_end(size in 1..40usize, end in "\n|\r\n|\r") {
                let text = "\u{feff}data: é😀\n\n: comment\n\ndata:\n\nid: 1\nevent: message\ndata:[1,\ndata:2]\n\ndata: cut";
                let text = text.replace('\n', &end);
    let mut events = Events::new(100);
                let read: Vec<_> = text.as_bytes().chunks(size).flat_map(|piece| events.push(piece).unwrap()).collect();
                prop_assert_eq!(read, ["é😀", "[1,\n2]"]);
            }
        }

    #[test]
    fn an_event_past_the_limit_is_refused_in_one_line_or_many() {
        assert_eq!(Events::new(20).push(&[b'x'; 21]), None);
        assert_eq!(Events::new(20).push("data: 123\n".repeat(5).as_bytes()), None);
    }
}
