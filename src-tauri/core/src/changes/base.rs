//! A file's text as an agent last saw it, which tells whether someone else has changed the file since.

use sha2::{Digest, Sha256};

/// A thread remembers every file that its agent has read, so a large one is only recognised.
const MAX_KEPT_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(crate) enum Base {
    Text(String),
    Digest([u8; 32]),
}

impl Base {
    pub fn remember(text: &str) -> Self {
        if text.len() > MAX_KEPT_BYTES { Self::Digest(Sha256::digest(text).into()) } else { Self::Text(text.into()) }
    }

    pub(super) fn is(&self, text: &str) -> bool {
        match self {
            Self::Text(kept) => kept == text,
            Self::Digest(digest) => *digest == <[u8; 32]>::from(Sha256::digest(text)),
        }
    }

    /// Both sides' changes, or `None` if they clash or the text was not kept.
    pub(super) fn merge(&self, ours: &str, theirs: &str) -> Option<String> {
        match self {
            Self::Text(base) => tiller_checkpoints::merge_text(base, ours, theirs),
            Self::Digest(_) => None,
        }
    }
}
