//! What agents ask Tiller to do to the machine. Whether to do it is decided in `thread`.

mod target;
mod text_file;

pub(crate) use target::Target;
pub(crate) use text_file::{FileError, TextFile, line_range, normalise};
