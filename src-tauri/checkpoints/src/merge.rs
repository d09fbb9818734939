//! The one three-way merge, for approved writes, reverts, rewinds and bringing a worktree's changes back.

use similar::TextMerge;

use crate::hunks::{as_text, is_searchable};
use crate::version::{Content, Kind};

/// The two sides changed the same thing in different ways.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Conflict;

/// Both sides' changes to `base`, or `None` if they clash.
pub fn merge_text(base: &str, ours: &str, theirs: &str) -> Option<String> {
    if let Some(text) = one_sided(base, ours, theirs) {
        return Some(text.into());
    }
    by_lines(base, ours, theirs).filter(|merge| !merge.is_conflicted()).map(|merge| merge.to_string())
}

/// The same for what is at a path, where `None` is no file. Only text has parts; anything else must be one side's.
pub fn merge_files(
    base: Option<&Content>,
    ours: Option<&Content>,
    theirs: Option<&Content>,
) -> Result<Option<Content>, Conflict> {
    if let Some(whole) = one_sided(base, ours, theirs) {
        return Ok(whole.cloned());
    }
    let (Some(base), Some(ours), Some(theirs)) = (regular(base), regular(ours), regular(theirs)) else {
        return Err(Conflict);
    };
    let mode = one_sided(base.mode, ours.mode, theirs.mode).ok_or(Conflict)?;
    let bytes = merge_bytes(&base.bytes, &ours.bytes, &theirs.bytes).ok_or(Conflict)?;
    Ok(Some(Content { kind: Kind::File, mode, bytes }))
}

/// Our file with both versions of what clashes between markers that carry the labels. `None` unless all are text.
pub fn merge_with_markers(
    base: Option<&Content>,
    ours: &Content,
    theirs: &Content,
    [our_label, their_label]: [&str; 2],
) -> Option<Content> {
    let base = match base {
        Some(_) => text_of(regular(base)?)?,
        None => "",
    };
    let mut merge = by_lines(base, text_of(ours)?, text_of(theirs)?)?;
    merge.labels("", our_label, their_label);
    Some(Content { kind: Kind::File, mode: ours.mode, bytes: merge.to_string().into_bytes() })
}

pub(crate) fn merge_bytes(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    match one_sided(base, ours, theirs) {
        Some(bytes) => Some(bytes.to_vec()),
        None => merge_text(as_text(base)?, as_text(ours)?, as_text(theirs)?).map(String::into_bytes),
    }
}

/// The merge of a value that has no parts.
pub(crate) fn one_sided<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

fn by_lines<'a>(base: &'a str, ours: &'a str, theirs: &'a str) -> Option<TextMerge<'a, 'a, 'a, str>> {
    (is_searchable(base, ours) && is_searchable(base, theirs)).then(|| TextMerge::from_lines(base, ours, theirs))
}

fn regular(content: Option<&Content>) -> Option<&Content> {
    content.filter(|content| content.kind == Kind::File)
}

fn text_of(content: &Content) -> Option<&str> {
    as_text(&regular(Some(content))?.bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(mode: u32, text: &str) -> Content {
        Content { kind: Kind::File, mode, bytes: text.into() }
    }

    #[test]
    fn a_merge_keeps_every_byte() {
        let merged = merge_text("\u{feff}a\r\nb\r\nc", "\u{feff}A\r\nb\r\nc", "\u{feff}a\r\nb\r\nC");
        assert_eq!(merged.unwrap(), "\u{feff}A\r\nb\r\nC");
    }

    #[test]
    fn a_merge_does_not_run_two_lines_together() {
        assert_eq!(merge_text("a\nb\n", "a\nb", "a\nb\nc\n"), None);
        assert_eq!(merge_text("a\nb\n", "a\nb\nc\n", "a\nb"), None);
    }

    #[test]
    fn mode_and_content_merge_apart_and_a_deletion_clashes_with_an_edit() {
        let base = file(0o644, "\0a");
        let edited = file(0o644, "\0b");
        assert_eq!(merge_files(Some(&base), Some(&file(0o600, "\0a")), Some(&edited)), Ok(Some(file(0o600, "\0b"))));
        assert_eq!(merge_files(Some(&base), Some(&file(0o644, "\0c")), Some(&edited)), Err(Conflict));
        assert_eq!(merge_files(Some(&base), None, Some(&edited)), Err(Conflict));
        assert_eq!(merge_files(Some(&base), Some(&base), None), Ok(None));
    }
}
