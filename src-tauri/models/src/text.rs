//! Keeping text to a size.

use std::borrow::Cow;
use std::error::Error;

/// The start of `text`, with a mark if there was more.
pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}… [cut]", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

/// The innermost error, which says what happened without naming the URL.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
