//! A message that hands the agent what a program printed or another person wrote.

use crate::Result;
use crate::client::without_mentions;
use crate::model::ending;

const MAX_QUOTED_BYTES: usize = 16 << 10;

/// The quote cannot end its own fence, and neither part can mention a file of `folder`.
pub(super) async fn quoting(request: String, quote: String, folder: String) -> Result<String> {
    let quote = ending(quote.trim_end(), MAX_QUOTED_BYTES);
    let longest = quote.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    let text = if quote.is_empty() { request } else { format!("{request}\n\n{fence}text\n{quote}\n{fence}") };
    Ok(tokio::task::spawn_blocking(move || without_mentions(&text, folder.as_ref())).await?)
}
