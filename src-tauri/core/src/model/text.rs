//! Wording that entries, questions and errors share.

use std::ffi::OsStr;
use std::path::Path;

/// The first line that has text, cut to `limit` characters, with an ellipsis where more follows.
pub(crate) fn first_line(text: &str, limit: usize) -> String {
    let text = text.trim();
    let line: String = text.lines().next().unwrap_or_default().chars().take(limit).collect();
    if line.len() < text.len() { format!("{}…", line.trim_end()) } else { line }
}

pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path inside the project as a relative one, with `/` between its names; any other as it is.
pub(crate) fn shown_path(path: &Path, project: &Path) -> String {
    match path.strip_prefix(project) {
        Ok(relative) if relative.as_os_str().is_empty() => ".".into(),
        Ok(relative) => relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        Err(_) => path.to_string_lossy().into(),
    }
}

/// Whether a disk that ignores case takes the two for one name. macOS takes `ſ` for `s`, which the lower case would not.
pub(crate) fn is_same_name(a: &OsStr, b: &OsStr) -> bool {
    unicase::eq(&a.to_string_lossy(), &b.to_string_lossy())
}

/// As [`Path::starts_with`], on such a disk.
pub(crate) fn may_be_in(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|wanted| names.next().is_some_and(|name| is_same_name(name, wanted)))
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
