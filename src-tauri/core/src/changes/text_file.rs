//! Text files as agents see them (no BOM, LF), and written back as they were (BOM, line ends, mode).

use std::io::ErrorKind;

use similar::{Algorithm, DiffTag};
use tiller_checkpoints::{Expected, WriteError};

use super::Staging;
use crate::model::Target;
use crate::os::Unfollowable;

pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;
const BOM: &str = "\u{feff}";

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum FileError {
    /// The file changed between our look at it and our write.
    #[error("The file changed while it was being written. Read it again.")]
    Stale,
    #[error("{0}")]
    Refused(String),
}

impl From<Unfollowable> for FileError {
    fn from(error: Unfollowable) -> Self {
        Self::Refused(error.to_string())
    }
}

/// A file's exact content.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TextFile(String);

pub(crate) fn normalise(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

/// `limit` lines from `line` on, counting from 1.
pub(crate) fn line_range(text: &str, line: Option<usize>, limit: Option<usize>) -> String {
    text.split_inclusive('\n').skip(line.unwrap_or(1).saturating_sub(1)).take(limit.unwrap_or(usize::MAX)).collect()
}

impl TextFile {
    /// `None` if there is no such file.
    pub fn read(target: &Target) -> Result<Option<Self>, FileError> {
        let refused = |why: String| FileError::Refused(format!("{} {why}.", target.shown));
        let unreadable = |error| refused(format!("cannot be read: {error}"));
        let file = match crate::os::Pinned::at(&target.real) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(unreadable)?,
        };
        let metadata = file.path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(refused("is not a regular file".into()));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(refused(format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let text = String::from_utf8(std::fs::read(&file.path).map_err(unreadable)?).map_err(|_| {
            refused("is not UTF-8 text, and treating it as such would damage it. Convert it first".into())
        })?;
        Ok(Some(Self(text)))
    }

    pub fn new(content: String) -> Self {
        Self(content)
    }

    pub fn text(&self) -> String {
        normalise(&self.0)
    }

    /// This file with `text` as its content. Untouched lines keep their bytes; new ones get the usual line end.
    pub fn with_text(&self, text: &str) -> Self {
        let body = self.0.strip_prefix(BOM).unwrap_or(&self.0);
        let mut content = self.0[..self.0.len() - body.len()].to_owned();
        let crlf = body.matches("\r\n").count();
        let lf = body.matches('\n').count();
        let usual = |lines: &str| if crlf * 2 > lf { lines.replace('\n', "\r\n") } else { lines.to_owned() };
        if crlf == 0 || (crlf == lf && !body.contains("\r\r")) {
            return Self(content + &usual(text));
        }
        let old_text = self.text();
        let exact: Vec<_> = body.split_inclusive('\n').collect();
        let old: Vec<_> = old_text.split_inclusive('\n').collect();
        let new: Vec<_> = text.split_inclusive('\n').collect();
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
        for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
            match op.tag() {
                DiffTag::Equal => content.extend(exact[op.old_range()].iter().copied()),
                _ => content += &usual(&new[op.new_range()].concat()),
            }
        }
        Self(content)
    }

    /// Replaces the file in one step, unless it no longer is `expected`.
    pub fn write(&self, target: &Target, expected: Option<&Self>, staging: &Staging) -> Result<(), FileError> {
        let expected = expected.map_or(Expected::Nothing, |file| Expected::Bytes(file.0.as_bytes()));
        staging.write(&target.real, self.0.as_bytes(), expected).map_err(|error| match error {
            WriteError::Changed => FileError::Stale,
            other => FileError::Refused(format!("{} cannot be written: {other}.", target.shown)),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rewritten(file: &str, content: &str) -> String {
        TextFile(file.into()).with_text(&normalise(content)).0
    }

    #[test]
    fn a_write_keeps_the_bom_and_line_ends() {
        assert_eq!(rewritten("\u{feff}a\r\nb\r\n", "a\nB\n"), "\u{feff}a\r\nB\r\n");
        assert_eq!(rewritten("\u{feff}a\r\nb\r\n", "\u{feff}a\r\nB\r\n"), "\u{feff}a\r\nB\r\n");
        assert_eq!(rewritten("a\r\nb\nc\rd", "a\nb\nc\rd"), "a\r\nb\nc\rd");
        assert_eq!(rewritten("a\r\nb\nc\r\n", "new\na\nb\nc\n"), "new\r\na\r\nb\nc\r\n");
    }

    #[test]
    fn lines_count_from_one() {
        assert_eq!(line_range("a\nb\nc", Some(2), Some(1)), "b\n");
        assert_eq!(line_range("a\nb\nc", Some(0), None), "a\nb\nc");
        assert_eq!(line_range("a\n", Some(9), None), "");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_file_read_and_written_back_keeps_every_byte(file in "\u{feff}?[ab\r\n]{0,24}") {
            let file = TextFile(file);
            prop_assert_eq!(file.with_text(&file.text()), file);
        }
    }
}
