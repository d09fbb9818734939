//! The message of `tiller run`: its argument, stdin, or both.

use tiller_core::{Error, Result};
use tokio::io::AsyncReadExt;

use super::output::say;

/// More than the core accepts, so that it is the one to name the limit.
const MAX_STDIN_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Message {
    /// The message, or - to read it from stdin
    #[arg(required = true)]
    prompt: Option<String>,
    /// A - after the message adds stdin to it
    #[arg(value_name = "-", value_parser = ["-"], hide_possible_values = true)]
    and_stdin: Option<String>,
}

impl Message {
    pub async fn read(&self) -> Result<String> {
        let text = match (self.prompt.as_deref().unwrap_or_default(), &self.and_stdin) {
            ("-", _) => stdin().await?,
            (prompt, Some(_)) => format!("{prompt}\n\n{}", stdin().await?).trim_end_matches('\n').into(),
            (prompt, None) => {
                if is_stdin_redirected() {
                    say("tiller: Stdin is not read. To send it too, put - after the message.");
                }
                prompt.into()
            }
        };
        tiller_core::check_prompt(&text).map(|()| text)
    }
}

async fn stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let read = tokio::io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes).await;
    read.map_err(|error| Error::Usage(format!("The prompt cannot be read from stdin: {error}.")))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.replace("\r\n", "\n").trim_end_matches('\n').into()),
        _ => Err(Error::Usage("The prompt on stdin is not UTF-8 text. Convert it first.".into())),
    }
}

/// By a shell's `|` or `<`.
#[cfg(unix)]
fn is_stdin_redirected() -> bool {
    use std::os::unix::fs::FileTypeExt;
    std::fs::metadata("/dev/stdin").is_ok_and(|stdin| stdin.file_type().is_fifo() || stdin.is_file())
}

#[cfg(not(unix))]
fn is_stdin_redirected() -> bool {
    !std::io::IsTerminal::is_terminal(&std::io::stdin())
}
