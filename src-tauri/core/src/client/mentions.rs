//! `@file` in a prompt: what is sent for it.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::changes::{TextFile, line_range};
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

/// Such as `#L3` or `#L3-L7`, after a path.
#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and tested")]
static LINES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^#L([1-9]\d{0,8})(?:-L?([1-9]\d{0,8}))?").unwrap());

#[derive(PartialEq)]
struct Mention {
    target: Target,
    /// The first and the last.
    lines: Option<[usize; 2]>,
}

impl Mention {
    /// What a word names: the longest start of it that is a file or folder.
    fn in_word(word: &str, project: &Path) -> Option<Self> {
        let ends: Vec<_> = END.find_iter(word).take(MAX_ENDS).map(|end| end.start()).chain([word.len()]).collect();
        ends.into_iter().rev().filter(|end| *end > 0).find_map(|end| {
            let target =
                crate::os::resolve(word[..end].as_ref(), project).ok().filter(|target| target.real.exists())?;
            let lines = LINES.captures(&word[end..]).filter(|_| target.real.is_file()).and_then(|lines| {
                let first: usize = lines[1].parse().ok()?;
                Some([first, lines.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first).max(first)])
            });
            Some(Self { target, lines })
        })
    }

    fn fragment(&self) -> String {
        match self.lines {
            Some([first, last]) if first == last => format!("#L{first}"),
            Some([first, last]) => format!("#L{first}-L{last}"),
            None => String::new(),
        }
    }

    fn name(&self) -> String {
        format!("{}{}{}", self.target.shown, if self.target.real.is_dir() { "/" } else { "" }, self.fragment())
    }

    /// `None` if it is too large, or no text.
    fn text(&self) -> Option<String> {
        let is_small = self.target.real.metadata().ok()?.len() <= MAX_EMBEDDED_BYTES;
        let text = (is_small || self.lines.is_some()).then(|| TextFile::read(&self.target))?.ok()??.text();
        let Some([first, last]) = self.lines else { return Some(text) };
        Some(line_range(&text, Some(first), Some(last - first + 1)))
            .filter(|part| part.len() as u64 <= MAX_EMBEDDED_BYTES)
    }
}

fn mentioned(text: &str, project: &Path) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for found in MENTION.captures_iter(text).take(20 * MAX_MENTIONS) {
        let (_, [word]) = found.extract();
        let mention = Mention::in_word(word, project);
        mentions.extend(mention.filter(|mention| mentions.len() < MAX_MENTIONS && !mentions.contains(mention)));
    }
    mentions
}

/// The paths of `mentioned_files`, for the user to see. A folder ends in `/`.
pub(crate) fn mentioned_paths(text: &str, project: &Path) -> Vec<String> {
    mentioned(text, project).iter().map(Mention::name).collect()
}

/// For text that others wrote, which must not send a file along.
pub(crate) fn without_mentions(text: &str, project: &Path) -> String {
    let escaped = |found: &Captures| {
        let (whole, [word]) = found.extract();
        if Mention::in_word(word, project).is_some() { whole.replace('@', "\\@") } else { whole.into() }
    };
    MENTION.replace_all(text, escaped).into()
}

/// A block for each mention that names a file or folder. Pasted text can hold mentions too, so only files inside the
/// project or an `added` folder are embedded.
pub(crate) fn mentioned_files(text: &str, project: &Path, added: &[String], embeds: bool) -> Vec<Block> {
    let is_inside = |target: &Target| !target.outside || added.iter().any(|folder| target.real.starts_with(folder));
    let block = |mention: Mention| {
        let uri = String::from(url::Url::from_file_path(&mention.target.real).ok()?) + &mention.fragment();
        Some(match (embeds && is_inside(&mention.target)).then(|| mention.text()).flatten() {
            Some(text) => Block::Resource { uri, text: Some(text) },
            None => Block::Link { uri, name: mention.target.shown.clone() + &mention.fragment() },
        })
    };
    mentioned(text, project).into_iter().filter_map(block).collect()
}
