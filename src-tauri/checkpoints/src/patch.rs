//! Changes in the form that `git apply` takes.

use std::collections::HashMap;

use similar::{ChangeTag, DiffOp};

use crate::{Change, Checkpoints, Kind, ProjectPath, Result, Version, hunks, store};

const CONTEXT_LINES: usize = 3;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Patch {
    /// Files that are not UTF-8 text are in git's binary form.
    pub text: String,
    /// Changes that a patch cannot carry: files without a stored copy, empty folders, and permissions other than
    /// the executable bit.
    pub left_out: Vec<ProjectPath>,
}

struct Side {
    mode: &'static str,
    content: Vec<u8>,
}

impl Checkpoints {
    /// `old_paths` has the earlier path of each file that was renamed. Its change begins at what was there.
    pub fn patch(&self, changes: &[Change], old_paths: &HashMap<ProjectPath, ProjectPath>) -> Result<Patch> {
        let mut patch = Patch::default();
        for Change { path, before, after, .. } in changes {
            let length = patch.text.len();
            let old_path = old_paths.get(path).unwrap_or(path);
            if before.iter().chain(after).all(|version| version.not_stored().is_none()) {
                match (self.side(*before)?, self.side(*after)?) {
                    // Git has no change from a file to a link, only a deletion and a creation.
                    (Some(old), Some(new)) if before.map(|old| old.kind) != after.map(|new| new.kind) => {
                        patch.text += &file_patch([old_path; 2], Some(&old), None)?;
                        patch.text += &file_patch([path; 2], None, Some(&new))?;
                    }
                    (old, new) => patch.text += &file_patch([old_path, path], old.as_ref(), new.as_ref())?,
                }
            }
            if patch.text.len() == length {
                patch.left_out.push(path.clone());
            }
        }
        Ok(patch)
    }

    fn side(&self, version: Option<Version>) -> Result<Option<Side>> {
        let Some(version) = version.filter(|version| version.kind != Kind::Folder) else { return Ok(None) };
        let mode = match version.kind {
            Kind::Symlink => "120000",
            _ if version.mode & 0o100 != 0 => "100755",
            _ => "100644",
        };
        Ok(Some(Side { mode, content: self.read(&version)? }))
    }
}

fn file_patch([old_path, path]: [&ProjectPath; 2], old: Option<&Side>, new: Option<&Side>) -> Result<String> {
    let old_name = quoted("a/", old_path);
    let new_name = quoted("b/", path);
    let mut text = format!("diff --git {old_name} {new_name}\n");
    let old_content = old.map_or(&[][..], |side| &side.content);
    let new_content = new.map_or(&[][..], |side| &side.content);
    let mut kept_mode = String::new();
    match (old, new) {
        (None, Some(new)) => text += &format!("new file mode {}\n", new.mode),
        (Some(old), None) => text += &format!("deleted file mode {}\n", old.mode),
        (Some(old), Some(new)) if old.mode != new.mode => {
            text += &format!("old mode {}\nnew mode {}\n", old.mode, new.mode)
        }
        (Some(old), Some(_)) if old_content != new_content || old_path != path => kept_mode = format!(" {}", old.mode),
        _ => return Ok(String::new()),
    }
    if old_path != path {
        text += &format!("rename from {}\nrename to {}\n", quoted("", old_path), quoted("", path));
    }
    if old_content == new_content {
        return Ok(text);
    }
    text += &format!("index {}..{}{kept_mode}\n", blob_id(old), blob_id(new));
    let (Some(old_text), Some(new_text)) = (hunks::as_text(old_content), hunks::as_text(new_content)) else {
        return Ok(text + "GIT binary patch\n" + &literal(new_content)? + &literal(old_content)?);
    };
    let old_name = if old.is_some() { &old_name } else { "/dev/null" };
    let new_name = if new.is_some() { &new_name } else { "/dev/null" };
    Ok(text + &format!("--- {old_name}\n+++ {new_name}\n") + &unified(old_text, new_text))
}

fn unified(old: &str, new: &str) -> String {
    // Unlike `similar`, git does not end a line at a lone carriage return.
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let diff = hunks::configure(old, new).diff_slices(&old_lines, &new_lines);
    let mut text = String::new();
    let mut lines_gained = 0;
    for group in diff.grouped_ops(CONTEXT_LINES) {
        let count =
            |range: fn(&DiffOp) -> std::ops::Range<usize>| group.iter().map(|op| range(op).len()).sum::<usize>();
        let old_count = count(DiffOp::old_range);
        let new_count = count(DiffOp::new_range);
        let start = group.iter().map(|op| op.old_range().start).min().unwrap_or_default();
        let range = |start: usize, count: usize| format!("{},{count}", start + usize::from(count > 0));
        text += &format!(
            "@@ -{} +{} @@\n",
            range(start, old_count),
            range(start.saturating_add_signed(lines_gained), new_count)
        );
        lines_gained += new_count as isize - old_count as isize;
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            text.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            text += change.value();
            if !text.ends_with('\n') {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}

fn quoted(prefix: &str, path: &ProjectPath) -> String {
    let mut name = prefix.to_owned();
    for &byte in path.bytes() {
        match byte {
            b'"' | b'\\' => name.extend(['\\', byte.into()]),
            b' '..=b'~' => name.push(byte.into()),
            _ => name += &format!("\\{byte:03o}"),
        }
    }
    if name.contains([' ', '\\']) { format!("\"{name}\"") } else { name }
}

/// Git applies a binary patch only to the very content that this names.
fn blob_id(side: Option<&Side>) -> String {
    let Some(side) = side else { return "0".repeat(40) };
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", side.content.len()));
    hash.update(&side.content);
    hash.digest().to_string()
}

/// Deflated, in base 85, on lines that each begin with a letter for their length.
fn literal(content: &[u8]) -> Result<String> {
    const DIGITS: &[u8; 85] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    let mut text = format!("literal {}\n", content.len());
    for line in store::compress(content)?.chunks(52) {
        text.push(DIGITS[9 + line.len()].into());
        for group in line.chunks(4) {
            let value = u32::from_be_bytes(std::array::from_fn(|index| group.get(index).copied().unwrap_or(0)));
            text.extend((0..5).rev().map(|place| char::from(DIGITS[(value / 85u32.pow(place) % 85) as usize])));
        }
        text.push('\n');
    }
    Ok(text + "\n")
}
