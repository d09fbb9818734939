//! Wording that entries, questions and errors share.

/// The first line that has text, cut to `limit` characters, with an ellipsis where more follows.
pub(crate) fn first_line(text: &str, limit: usize) -> String {
    let text = text.trim();
    let line: String = text.lines().next().unwrap_or_default().chars().take(limit).collect();
    if line.len() < text.len() { format!("{}…", line.trim_end()) } else { line }
}

pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The words as a line that a shell would split into them again.
pub(crate) fn shell_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// What goes before a command to give it these variables.
pub(crate) fn shell_assignments(variables: &[(String, String)]) -> String {
    variables.iter().map(|(name, value)| format!("{}={} ", quoted(name), quoted(value))).collect()
}

fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).map_or_else(|_| word.into(), Into::into)
}

/// What a program printed, without colour codes, and with only the last state of a line that was redrawn.
pub(crate) fn plain_output(printed: &str) -> String {
    let text = anstream::adapter::strip_str(printed).to_string();
    let lines = text.lines().map(|line| line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default());
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// At most the last `limit` bytes, and a mark if that is not all.
pub(crate) fn ending(text: &str, limit: usize) -> String {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..];
    if end.len() == text.len() {
        text.into()
    } else {
        format!("[…]\n{}", end.split_once('\n').map_or(end, |(_, rest)| rest))
    }
}
