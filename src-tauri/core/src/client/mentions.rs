//! `@file` in a prompt: what is sent for it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::changes::TextFile;
use crate::model::Block;

/// A larger file goes as a link, which the agent can read in parts.
const MAX_EMBEDDED_BYTES: u64 = 256 << 10;
const MAX_MENTIONS: usize = 50;

#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and tested")]
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))"#).unwrap());

/// A block for each mention that names a file or folder. Pasted text can hold mentions too, so only files inside the
/// project are embedded.
pub(crate) fn mentioned_files(text: &str, project: &Path, embeds: bool) -> Vec<Block> {
    let existing = |path: &str| {
        crate::os::resolve(path.as_ref(), project).ok().filter(|target| !path.is_empty() && target.real.exists())
    };
    let mut targets = Vec::new();
    for mention in MENTION.captures_iter(text).take(20 * MAX_MENTIONS) {
        let (_, [path]) = mention.extract();
        let target = existing(path).or_else(|| existing(path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])));
        targets.extend(target.filter(|target| targets.len() < MAX_MENTIONS && !targets.contains(target)));
    }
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
