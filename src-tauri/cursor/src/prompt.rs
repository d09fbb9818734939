//! An ACP prompt as Cursor takes it: one text, and images.

use std::path::Path;

use reqwest::Url;
use serde_json::{Value, json};

use crate::{Error, Result};

/// `project` is the folder that mentioned files count from.
pub(crate) fn prompt_of(blocks: &[Value], project: &Path) -> Result<Value> {
    let mut texts = Vec::new();
    let mut images = Vec::new();
    for block in blocks {
        let resource = &block["resource"];
        match (block["type"].as_str(), resource["text"].as_str()) {
            (Some("text"), _) => texts.extend(block["text"].as_str().map(str::to_owned)),
            (Some("image"), _) => images.push(json!({ "data": block["data"], "mimeType": block["mimeType"] })),
            (Some("resource"), Some(text)) => {
                let name = name_of(&resource["uri"], project);
                texts.push(format!("The user mentioned {name}. Their own copy holds:\n\n{text}"));
            }
            (Some("resource"), None) => {
                texts.push(format!("The user mentioned {}.", name_of(&resource["uri"], project)))
            }
            (Some("resource_link"), _) => {
                texts.push(format!("The user mentioned {}.", name_of(&block["uri"], project)))
            }
            _ => {}
        }
    }
    let text = texts.join("\n\n");
    match (text.trim().is_empty(), images.is_empty()) {
        (true, true) => Err(Error::EmptyPrompt),
        (true, false) => Ok(json!({ "text": "See the attached images.", "images": images })),
        (false, true) => Ok(json!({ "text": text })),
        (false, false) => Ok(json!({ "text": text, "images": images })),
    }
}

/// A path of this machine means nothing in the cloud.
fn name_of(uri: &Value, project: &Path) -> String {
    let uri = uri.as_str().unwrap_or_default();
    let path = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
    let within = path.as_deref().and_then(|path| path.strip_prefix(project).ok());
    within.map_or_else(|| uri.into(), |path| path.to_string_lossy().replace('\\', "/"))
}
