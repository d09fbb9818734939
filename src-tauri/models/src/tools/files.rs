//! `read_file`, `write_file` and `edit_file`, for the built-in agent and for agents on other machines.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::arguments::parse;
use super::failure::{Failure, OUTPUT_BYTES};
use super::specs::BuiltIn;
use crate::seen::{Seen, Sighting, Version};
use crate::text::clip;

/// The file that a call is about, as its caller reaches it.
pub trait File {
    type Error: From<Failure>;

    /// `None` if it does not exist.
    fn read(&mut self) -> impl Future<Output = Result<Option<String>, Self::Error>> + Send;

    /// Gets the change approved and made. Returns what to tell the model.
    fn write(
        &mut self,
        before: Option<String>,
        after: String,
    ) -> impl Future<Output = Result<String, Self::Error>> + Send;
}

pub struct FileCall {
    path: PathBuf,
    action: Action,
}

/// What to tell the model, and what it learns about the file from that.
pub struct FileResult<Error> {
    pub text: Result<String, Error>,
    pub sighting: Option<Sighting>,
}

enum Action {
    Read(Read),
    Write(Write),
    Edit(Edit),
}

#[derive(Deserialize)]
struct Place {
    path: PathBuf,
}

#[derive(Deserialize)]
struct Read {
    line: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
struct Write {
    content: String,
}

#[derive(Deserialize)]
struct Edit {
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

struct Excerpt {
    text: String,
    /// Those that are shown in full, counting from 0.
    lines: Range<usize>,
}

impl FileCall {
    pub(super) fn new(tool: BuiltIn, arguments: &Value) -> Result<Self, Failure> {
        let Place { path } = parse(arguments)?;
        let action = match tool {
            BuiltIn::WriteFile => Action::Write(parse(arguments)?),
            BuiltIn::EditFile => Action::Edit(parse(arguments)?),
            _ => Action::Read(parse(arguments)?),
        };
        Ok(Self { path, action })
    }

    /// As the model wrote it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `seen` is what the model had seen of the file when it made the call.
    pub async fn run<F: File>(self, file: &mut F, seen: &Seen) -> FileResult<F::Error> {
        self.try_run(file, seen).await.unwrap_or_else(FileResult::failed)
    }

    async fn try_run<F: File>(self, file: &mut F, seen: &Seen) -> Result<FileResult<F::Error>, F::Error> {
        let path = self.path.display();
        match (self.action, file.read().await?) {
            (Action::Write(Write { content }), current) => {
                let replaced = current.as_deref().filter(|current| *current != content).unwrap_or_default();
                if let Some(objection) = seen.objection_to_replacing(replaced) {
                    let advice = "Read it again, all of it, and build on that. Or use edit_file.";
                    return Err(Failure::Failed(format!("{path} was not written: {objection}. {advice}")).into());
                }
                let sighting = Sighting::Whole { version: Version::of(&content) };
                Ok(FileResult::done(file.write(current, content).await?, sighting))
            }
            (Action::Read(_) | Action::Edit(_), None) => Ok(FileResult {
                text: Err(Failure::Failed(format!("{path} does not exist.")).into()),
                sighting: Some(Sighting::Whole { version: Version::of("") }),
            }),
            (Action::Read(read), Some(current)) => {
                let Excerpt { text, lines } = read.excerpt(&current);
                let sighting = Sighting::Read { version: Version::of(&current), lines, total: current.lines().count() };
                Ok(FileResult::done(text, sighting))
            }
            (Action::Edit(edit), Some(current)) => {
                let edited = edit.apply(&current)?;
                let sighting = Sighting::Edited { from: Version::of(&current), to: Version::of(&edited) };
                Ok(FileResult::done(file.write(Some(current), edited).await?, sighting))
            }
        }
    }
}

impl<Error> FileResult<Error> {
    fn done(text: String, sighting: Sighting) -> Self {
        Self { text: Ok(text), sighting: Some(sighting) }
    }

    fn failed(error: Error) -> Self {
        Self { text: Err(error), sighting: None }
    }
}

impl Edit {
    fn apply(&self, text: &str) -> Result<String, Failure> {
        if self.old_text.is_empty() {
            return Err(Failure::Malformed("old_text is empty; write_file is the tool for a whole file.".into()));
        }
        // A model's line ends often differ from the file's, so they are converted. In a mixed file they must match.
        let crlf_ends = text.matches("\r\n").count();
        let fit = |part: &str| match crlf_ends {
            0 => part.replace("\r\n", "\n"),
            _ if crlf_ends == text.matches('\n').count() => part.replace("\r\n", "\n").replace('\n', "\r\n"),
            _ => part.into(),
        };
        let old = fit(&self.old_text);
        match text.matches(&old).count() {
            0 => Err(Failure::Failed("old_text is not in the file. Read the file and copy the text exactly.".into())),
            count if count > 1 && self.replace_all != Some(true) => Err(Failure::Failed(format!(
                "old_text occurs {count} times in the file. Include more of the text around it, or set replace_all."
            ))),
            _ => Ok(text.replace(&old, &fit(&self.new_text))),
        }
    }
}

impl Read {
    fn excerpt(&self, file: &str) -> Excerpt {
        let total = file.lines().count();
        let start = self.line.unwrap_or(1).saturating_sub(1);
        if start >= total {
            return Excerpt { text: format!("[The file has {total} lines.]"), lines: 0..0 };
        }
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        let mut text = String::new();
        let mut end = start;
        let mut is_cut = false;
        for line in file.split_inclusive('\n').skip(start).take(limit) {
            if end > start && text.len() + line.len() > OUTPUT_BYTES {
                break;
            }
            is_cut |= line.len() > OUTPUT_BYTES;
            text.push_str(&clip(line, OUTPUT_BYTES));
            end += 1;
        }
        if end < total {
            text += &format!("\n[Lines {} to {end} of {total}. For more, read from line {}.]", start + 1, end + 1);
        }
        Excerpt { text, lines: if is_cut { 0..0 } else { start..end } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, old: &str, new: &str, replace_all: Option<bool>) -> Result<String, Failure> {
        Edit { old_text: old.into(), new_text: new.into(), replace_all }.apply(text)
    }

    fn excerpt(text: &str, line: usize, limit: Option<usize>) -> String {
        Read { line: Some(line), limit }.excerpt(text).text
    }

    #[test]
    fn an_edit_must_say_which_text_it_means() {
        assert!(edit("a a", "a", "b", None).unwrap_err().to_string().contains("2 times"));
        assert!(edit("a a", "c", "b", None).unwrap_err().to_string().contains("not in the file"));
        assert!(edit("a a", "", "b", Some(true)).is_err());
        assert_eq!(edit("a a", "a", "b", Some(true)).unwrap(), "b b");
    }

    #[test]
    fn an_edit_keeps_the_files_line_endings() {
        assert_eq!(edit("a\r\nb\r\n", "a\nb", "a\nc\nb", None).unwrap(), "a\r\nc\r\nb\r\n");
        assert_eq!(edit("a\nb\n", "a\r\nb", "a\r\nc\r\nb", None).unwrap(), "a\nc\nb\n");
    }

    #[test]
    fn a_long_file_comes_in_parts() {
        assert_eq!(excerpt("a\nb\nc\n", 2, Some(1)), "b\n\n[Lines 2 to 2 of 3. For more, read from line 3.]");
        assert_eq!(excerpt("", 1, None), "[The file has 0 lines.]");
        assert!(excerpt(&"123456789\n".repeat(9000), 1, None).ends_with("read from line 4001.]"));
        assert!(excerpt(&"é".repeat(OUTPUT_BYTES), 1, None).ends_with("[cut]"));
    }
}
