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
            match part {
                Part::Input(fields) => detail.input = fields,
                Part::Step(_) => {}
                Part::Screen(screen) => detail.screen = Some(screen),
                Part::Output(blocks) => detail.output = blocks,
                Part::Changes(changes) => detail.diffs = changes.iter().map(FileChange::diff).collect(),
            }
        }
        let outputs = detail.output.iter_mut().filter_map(|block| match block {
            Block::Text { text } | Block::Resource { text: Some(text), .. } => Some(text),
            _ => None,
        });
        for text in detail.input.iter_mut().map(|field| &mut field.value).chain(outputs) {
            if !whole && text.len() > PREVIEW_BYTES {
                text.truncate(text.floor_char_boundary(PREVIEW_BYTES));
                detail.truncated = true;
            }
        }
        detail
    }
}
