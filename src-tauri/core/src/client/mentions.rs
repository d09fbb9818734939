//! `@file` in a prompt: what is sent for it.

use std::path::Path;
use std::sync::LazyLock;

use agent_client_protocol::v1::schema::ContentBlock;
use regex::Regex;
use serde_json::json;

use crate::Result;
use crate::changes::TextFile;

/// A larger file goes as a link, which the agent can read in parts.
const MAX_EMBEDDED_BYTES: u64 = 256 << 10;
const MAX_MENTIONS: usize = 50;

#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and tested")]
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))"#).unwrap());

/// A block for each mention that names a file or folder. Pasted text can hold mentions too, so only files inside the
/// project are embedded.
pub(crate) fn mentioned_files(text: &str, project: &Path, embeds: bool) -> Result<Vec<ContentBlock>> {
    let existing = |path: &str| {
        crate::os::resolve(path.as_ref(), project).ok().filter(|target| !path.is_empty() && target.real.exists())
    };
    let mut targets = Vec::new();
    for mention in MENTION.captures_iter(text).take(20 * MAX_MENTIONS) {
        let path = mention.extract::<1>().1[0];
        let target = existing(path).or_else(|| existing(path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])));
        targets.extend(target.filter(|target| targets.len() < MAX_MENTIONS && !targets.contains(target)));
    }
    let blocks = targets.iter().filter_map(|target| {
        let uri = String::from(url::Url::from_file_path(&target.real).ok()?);
        let is_small = target.real.metadata().is_ok_and(|metadata| metadata.len() <= MAX_EMBEDDED_BYTES);
        Some(match (embeds && is_small && !target.outside).then(|| TextFile::read(target)) {
            Some(Ok(Some(file))) => json!({ "type": "resource", "resource": { "uri": uri, "text": file.text() } }),
            _ => json!({ "type": "resource_link", "uri": uri, "name": target.shown }),
        })
    });
    Ok(blocks.map(serde_json::from_value).collect::<Result<_, _>>()?)
}
