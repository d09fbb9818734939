//! A whole thread as one document.

use serde::Deserialize;
use ts_rs::TS;

use crate::Result;
use crate::model::to_markdown;
use crate::thread::Threads;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ExportFormat {
    Markdown,
    /// An array of entries.
    Json,
}

#[derive(Clone)]
pub struct Export {
    threads: Threads,
}

impl Export {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn thread_export(&self, thread_id: String, format: ExportFormat) -> Result<String> {
        let entries = self.threads.transcript(&thread_id).await?;
        Ok(match format {
            ExportFormat::Json => serde_json::to_string(&entries)? + "\n",
            ExportFormat::Markdown => {
                let title = self.threads.snapshot(&thread_id).await?.state.summary.title;
                format!("# {title}\n\n{}\n", to_markdown(&entries).trim_end())
            }
        })
    }
}
