//! The entries of a thread, and the pure fold from `session/update` to changes of them.

mod content;
mod fold;
mod label;
mod terminal;
#[cfg(test)]
mod tests;
mod tool_calls;

pub(crate) use content::chunk_text;
pub(crate) use fold::Fold;
pub(crate) use tool_calls::{Call, Diffs};
