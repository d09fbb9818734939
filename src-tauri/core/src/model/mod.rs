//! Ids, entries and views: plain types, from which the UI's are generated.

mod batch;
mod decision;
mod detail;
mod diff;
mod entry;
mod error;
mod excerpt;
mod form;
mod ids;
mod json;
mod markdown;
mod memory;
mod outcome;
mod remote_work;
mod rule;
mod session_info;
mod spending;
mod step;
mod summary;
mod tail;
mod target;
mod text;
mod view;
mod workplace;

pub(crate) use batch::{Batch, EntryChange};
pub use decision::*;
pub use detail::*;
pub use diff::*;
pub use entry::*;
pub use error::{Error, Result};
pub use excerpt::Cut;
pub(crate) use excerpt::{Excerpt, Reading};
pub use form::*;
pub(crate) use ids::{new_id, now};
pub(crate) use json::{Lenient, readable};
pub(crate) use markdown::{body_as_markdown, to_markdown};
pub use memory::*;
pub use outcome::*;
pub use remote_work::{RemoteBranch, RemoteStart};
pub(crate) use remote_work::{RemoteTurn, RemoteWork};
pub use rule::*;
pub use session_info::*;
pub(crate) use spending::Spending;
pub use step::*;
pub use summary::*;
pub(crate) use tail::Tail;
pub(crate) use target::Target;
pub(crate) use text::{
    ending, first_line, is_same_name, may_be_in, plain_output, plural, shell_assignments, shell_words, shown_path,
};
pub use view::*;
pub use workplace::*;
