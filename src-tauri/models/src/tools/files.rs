//! `read_file`, `write_file` and `edit_file`, all through the client.

use std::path::{Path, PathBuf};

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::schema::{Diff, ReadTextFileRequest, WriteTextFileRequest};
use serde::Deserialize;

use super::card::{Allowed, Card};
use super::{Failure, OUTPUT_BYTES, Toolbox};
use crate::text::clip;

#[derive(Deserialize)]
pub(super) struct Read {
    path: PathBuf,
    line: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Write {
    path: PathBuf,
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    path: PathBuf,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

impl Toolbox {
    pub(super) async fn read_file(&self, read: Read) -> Result<String, Failure> {
        let path = self.project.absolute(&read.path);
        let text = self.current_text(&path).await?.ok_or_else(|| missing(&path))?;
        Ok(excerpt(&text, read.line.unwrap_or(1).max(1), read.limit.filter(|limit| *limit > 0)))
    }

    pub(super) async fn write_file(&mut self, write: Write, card: &mut Card) -> Result<String, Failure> {
        let path = self.project.absolute(&write.path);
        let before = self.current_text(&path).await?;
        self.change(&path, before, write.content, card).await
    }

    pub(super) async fn edit_file(&mut self, edit: Edit, card: &mut Card) -> Result<String, Failure> {
        let path = self.project.absolute(&edit.path);
        let before = self.current_text(&path).await?.ok_or_else(|| missing(&path))?;
        let after = edit.apply(&before)?;
        self.change(&path, Some(before), after, card).await
    }

    async fn current_text(&self, path: &Path) -> Result<Option<String>, Failure> {
        let request = ReadTextFileRequest::new(self.client.session.clone(), path);
        match self.client.connection.send_request(request).block_task().await {
            Ok(file) => Ok(Some(file.content)),
            Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => Ok(None),
            // Not every client uses that code for a missing file.
            Err(_) if self.project.confine(path).is_ok_and(|real| matches!(real.try_exists(), Ok(false))) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn change(
        &mut self,
        path: &Path,
        before: Option<String>,
        after: String,
        card: &mut Card,
    ) -> Result<String, Failure> {
        let shown = self.project.relative(path).display();
        if before.as_ref() == Some(&after) {
            return Ok(format!("{shown} already has this content."));
        }
        let verb = if before.is_some() { "Changed" } else { "Created" };
        card.show(Diff::new(path, after.clone()).old_text(before).into());
        // "Always" neither comes from nor covers a file outside the project.
        let inside = self.project.confine(path).is_ok();
        if !(inside && self.always_allows_edits) {
            self.always_allows_edits |= card.ask_permission().await? == Allowed::Always && inside;
        }
        let request = WriteTextFileRequest::new(self.client.session.clone(), path, after);
        self.client.connection.send_request(request).block_task().await?;
        Ok(format!("{verb} {shown}."))
    }
}

fn missing(path: &Path) -> Failure {
    Failure::Failed(format!("{} does not exist.", path.display()))
}

impl Edit {
    fn apply(&self, text: &str) -> Result<String, Failure> {
        if self.old_text.is_empty() {
            return Err(Failure::Malformed("old_text is empty; write_file is the tool for a whole file.".into()));
        }
        // Models write \n whatever the file uses.
        let uses_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let fit = |part: &str| if uses_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.into() };
        let (old, new) = (fit(&self.old_text), fit(&self.new_text));
        match text.matches(&old).count() {
            0 => Err(Failure::Failed("old_text is not in the file. Read the file and copy the text exactly.".into())),
            count if count > 1 && self.replace_all != Some(true) => Err(Failure::Failed(format!(
                "old_text is in the file {count} times. Include more of the text around it, or set replace_all."
            ))),
            _ => Ok(text.replace(&old, &new)),
        }
    }
}

fn excerpt(text: &str, first: usize, limit: Option<usize>) -> String {
    let total = text.lines().count();
    if first > total {
        return format!("[The file has {total} lines.]");
    }
    let (mut excerpt, mut next) = (String::new(), first);
    for line in text.split_inclusive('\n').skip(first - 1).take(limit.unwrap_or(usize::MAX)) {
        if next > first && excerpt.len() + line.len() > OUTPUT_BYTES {
            break;
        }
        excerpt.push_str(&clip(line, OUTPUT_BYTES));
        next += 1;
    }
    if next <= total {
        excerpt.push_str(&format!("\n[Lines {first} to {} of {total}. For more, read from line {next}.]", next - 1));
    }
    excerpt
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, old: &str, new: &str, replace_all: Option<bool>) -> Result<String, Failure> {
        Edit { path: PathBuf::new(), old_text: old.into(), new_text: new.into(), replace_all }.apply(text)
    }

    #[test]
    fn an_edit_must_say_which_text_it_means() {
        assert!(edit("a a", "a", "b", None).unwrap_err().to_string().contains("2 times"));
        assert!(edit("a a", "c", "b", None).unwrap_err().to_string().contains("not in the file"));
        assert!(edit("a a", "", "b", Some(true)).is_err());
        assert_eq!(edit("a a", "a", "b", Some(true)).unwrap(), "b b");
    }

    #[test]
    fn an_edit_keeps_windows_line_endings() {
        assert_eq!(edit("a\r\nb\r\n", "a\nb", "a\nc\nb", None).unwrap(), "a\r\nc\r\nb\r\n");
    }

    #[test]
    fn a_long_file_comes_in_parts() {
        assert_eq!(excerpt("a\nb\nc\n", 2, Some(1)), "b\n\n[Lines 2 to 2 of 3. For more, read from line 3.]");
        assert_eq!(excerpt("", 1, None), "[The file has 0 lines.]");
        assert!(excerpt(&"123456789\n".repeat(9000), 1, None).ends_with("read from line 4001.]"));
        assert!(excerpt(&"é".repeat(OUTPUT_BYTES), 1, None).ends_with("[cut]"));
    }
}
