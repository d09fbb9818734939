//! `@file` in a prompt: what is sent for it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::changes::TextFile;
use crate::model::{Block, Target};

/// A larger file goes as a link, which the agent can read in parts.
const MAX_EMBEDDED_BYTES: u64 = 256 << 10;
const MAX_MENTIONS: usize = 50;
/// How many places in one word are tried as the end of a path.
const MAX_ENDS: usize = 8;

#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and tested")]
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[\s(\[`'"*“‘（，：、])@(?:"([^"\n]+)"|([^\s，、]+))"#).unwrap());

/// Punctuation that may follow a path. A dot with a letter after it belongs to the name.
#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and tested")]
static END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r##"[#,;:!?)\]`'"*”’）。：]|\.\B"##).unwrap());

/// What each mention names: the longest start of its word that is a file or folder.
fn mentioned(text: &str, project: &Path) -> Vec<Target> {
    let existing = |path: &str| {
        crate::os::resolve(path.as_ref(), project).ok().filter(|target| !path.is_empty() && target.real.exists())
    };
    let mut targets = Vec::new();
    for mention in MENTION.captures_iter(text).take(20 * MAX_MENTIONS) {
        let (_, [word]) = mention.extract();
        let ends: Vec<_> = END.find_iter(word).take(MAX_ENDS).map(|end| end.start()).chain([word.len()]).collect();
        let target = ends.into_iter().rev().find_map(|end| existing(&word[..end]));
        targets.extend(target.filter(|target| targets.len() < MAX_MENTIONS && !targets.contains(target)));
    }
    targets
}

/// The paths of `mentioned_files`, for the user to see. A folder ends in `/`.
pub(crate) fn mentioned_paths(text: &str, project: &Path) -> Vec<String> {
    let path = |target: Target| if target.real.is_dir() { target.shown + "/" } else { target.shown };
    mentioned(text, project).into_iter().map(path).collect()
}

/// A block for each mention that names a file or folder. Pasted text can hold mentions too, so only files inside the
/// project are embedded.
pub(crate) fn mentioned_files(text: &str, project: &Path, embeds: bool) -> Vec<Block> {
    let targets = mentioned(text, project);
    let blocks = targets.iter().filter_map(|target| {
        let uri = String::from(url::Url::from_file_path(&target.real).ok()?);
        let is_small = target.real.metadata().is_ok_and(|metadata| metadata.len() <= MAX_EMBEDDED_BYTES);
        Some(match (embeds && is_small && !target.outside).then(|| TextFile::read(target)) {
            Some(Ok(Some(file))) => Block::Resource { uri, text: Some(file.text()) },
            _ => Block::Link { uri, name: target.shown.clone() },
        })
    });
    blocks.collect()
}
