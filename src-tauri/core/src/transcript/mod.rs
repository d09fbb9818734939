//! The entries of a thread, and the pure fold from `session/update` to changes of them.

mod batch;
mod content;
mod detail;
mod entry;
mod fold;
mod label;
mod markdown;
mod tail;
mod terminal;
#[cfg(test)]
mod tests;
mod tool_calls;

pub(crate) use batch::{Batch, EntryChange};
pub(crate) use content::chunk_text;
pub(crate) use detail::Part;
pub use entry::*;
pub(crate) use fold::Fold;
pub(crate) use label::{first_line, plural, shown_path};
pub(crate) use markdown::to_markdown;
pub(crate) use tail::Tail;
pub(crate) use tool_calls::{Call, Diffs};
