//! The large parts of entries: how they are stored, and how they become an [`EntryDetail`].

use serde::{Deserialize, Serialize};

use ts_rs::TS;

use super::{Block, Field, FileChange, FileDiff, Screen, Step};

pub(crate) const PREVIEW_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Part {
    Input(Vec<Field>),
    Output(Vec<Block>),
    Changes(Vec<FileChange>),
    Screen(Screen),
    Step(Step),
}

impl Part {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Input(_) => "input",
            Self::Output(_) => "output",
            Self::Changes(_) => "changes",
            Self::Screen(_) => "screen",
            // Git, blame and worktrees go by the steps in the thread's own folder alone.
            Self::Step(Step { added_folder: Some(_), .. }) => "addedStep",
            Self::Step(_) => "step",
        }
    }

    /// With only the start of each long text. `None` if it has none.
    pub fn preview(&self) -> Option<Self> {
        let start = |text: &str| text[..text.floor_char_boundary(PREVIEW_BYTES)].to_owned();
        let is_long = |text: &str| text.len() > PREVIEW_BYTES;
        match self {
            Self::Input(fields) if fields.iter().any(|field| is_long(&field.value)) => {
                let mut fields = fields.clone();
                fields.iter_mut().for_each(|field| field.value = start(&field.value));
                Some(Self::Input(fields))
            }
            Self::Output(blocks) if blocks.iter().filter_map(text_of).any(is_long) => {
                let cut = |block: &Block| match block {
                    Block::Text { text } => Block::Text { text: start(text) },
                    _ => {
                        let mut block = block.clone();
                        if let Block::Resource { text: Some(text), .. } = &mut block {
                            *text = start(text);
                        }
                        block
                    }
                };
                Some(Self::Output(blocks.iter().map(cut).collect()))
            }
            _ => None,
        }
    }
}

fn text_of(block: &Block) -> Option<&str> {
    match block {
        Block::Text { text } | Block::Resource { text: Some(text), .. } => Some(text),
        _ => None,
    }
}

/// The large parts of an entry, loaded on demand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EntryDetail {
    pub input: Vec<Field>,
    pub output: Vec<Block>,
    pub diffs: Vec<FileDiff>,
    pub screen: Option<Screen>,
    /// Long text was cut. Ask again with `whole` for all of it.
    pub truncated: bool,
}

impl EntryDetail {
    pub(crate) fn assemble(parts: Vec<Part>, whole: bool) -> Self {
        let mut detail = Self::default();
        for part in parts {
            let preview = if whole { None } else { part.preview() };
            detail.truncated |= preview.is_some();
            match preview.unwrap_or(part) {
                Part::Input(fields) => detail.input = fields,
                Part::Step(_) => {}
                Part::Screen(screen) => detail.screen = Some(screen),
                Part::Output(blocks) => detail.output = blocks,
                Part::Changes(changes) => detail.diffs = changes.iter().map(FileChange::diff).collect(),
            }
        }
        detail
    }
}
