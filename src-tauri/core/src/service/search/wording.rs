//! An entry's words as the transcript shows them.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::model::{Block, Body, PREVIEW_BYTES, Part, Tool, body_as_markdown};

const FLAVOUR: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

#[derive(Default)]
pub(super) struct Wording {
    pub shown: String,
    /// Where its links lead. A search finds these, but the page has nothing to mark for them.
    addresses: String,
}

impl Wording {
    pub fn of(body: &Body, parts: &[Part]) -> Self {
        let shown = match body {
            Body::Agent { text, .. } | Body::Thought { text } | Body::Aside { text, .. } => {
                return Self::of_markdown(text);
            }
            Body::Plan { items } => items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("\n"),
            Body::Notice(notice) => notice.text.clone(),
            Body::Tool(tool) => [heading(tool)].into_iter().chain(results(parts)).collect::<Vec<_>>().join("\n"),
            Body::User { .. } | Body::Media { .. } | Body::Changes(_) | Body::Restore { .. } => body_as_markdown(body),
        };
        Self { shown, addresses: String::new() }
    }

    pub fn with_addresses(self) -> String {
        self.shown + &self.addresses
    }

    fn of_markdown(markdown: &str) -> Self {
        let mut wording = Self::default();
        for (event, place) in Parser::new_ext(markdown, FLAVOUR).into_offset_iter() {
            match event {
                Event::Text(text) if is_cjk_emphasis(&text, &markdown[..place.start], &markdown[place.end..]) => {}
                // The page shows HTML as text.
                Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    wording.shown += &text;
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    wording.addresses.extend(["\n", &dest_url]);
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough)
                | Event::End(
                    TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image,
                ) => {}
                _ if wording.shown.is_empty() || wording.shown.ends_with('\n') => {}
                _ => wording.shown.push('\n'),
            }
        }
        wording.shown.truncate(wording.shown.trim_end().len());
        wording
    }
}

/// CommonMark leaves the stars of `**注意：**这里` as text, and the page does not.
fn is_cjk_emphasis(text: &str, before: &str, after: &str) -> bool {
    let beside = || before.chars().rev().take(3).chain(after.chars().take(3));
    text.bytes().all(|byte| byte == b'*') && beside().any(|letter| letter >= '\u{2e80}')
}

fn heading(tool: &Tool) -> String {
    match &tool.command {
        Some(command) if command.contains(tool.label.trim_end_matches('…')) => command.clone(),
        Some(command) if !tool.label.contains(command) => format!("{}\n{command}", tool.label),
        _ => tool.label.clone(),
    }
}

/// What a call printed and changed. Its output only repeats that, so it counts where there is neither.
fn results(parts: &[Part]) -> Vec<String> {
    let start = |text: &str| text[..text.floor_char_boundary(PREVIEW_BYTES)].to_owned();
    let mut results = Vec::new();
    let mut outputs = Vec::new();
    for part in parts {
        match part {
            Part::Screen(screen) => results.push(anstream::adapter::strip_str(&screen.text).to_string()),
            Part::Changes(changes) => results.extend(changes.iter().map(|change| start(&change.changed_lines()))),
            Part::Output(blocks) => outputs.extend(blocks.iter().filter_map(|block| match block {
                Block::Text { text } | Block::Resource { text: Some(text), .. } => Some(start(text)),
                _ => None,
            })),
            Part::Input(_) | Part::Step(_) => {}
        }
    }
    if results.is_empty() { outputs } else { results }
}
