//! ACP content blocks as Tiller keeps them.

use serde_json::Value;

use crate::model::{Block, Lenient, readable};

/// The text of a message chunk, if it is text.
pub(crate) fn chunk_text(update: &Value) -> Option<&str> {
    update.get("content").filter(|content| content.str_at("type") == Some("text"))?.str_at("text")
}

impl Block {
    /// A type newer than Tiller is kept as text rather than lost.
    pub(super) fn from_wire(content: &Value) -> Self {
        Self::known(content).unwrap_or_else(|| Self::Text { text: readable(content) })
    }

    fn known(content: &Value) -> Option<Self> {
        let field = |key| content.string_at(key);
        Some(match content.str_at("type")? {
            "text" => Self::Text { text: field("text")? },
            "image" => Self::Image { mime_type: field("mimeType")?, data: field("data")? },
            "audio" => Self::Audio { mime_type: field("mimeType")?, data: field("data")? },
            "resource_link" => Self::Link { uri: field("uri")?, name: field("title").or_else(|| field("name"))? },
            "resource" => {
                let resource = content.get("resource")?;
                match (resource.string_at("mimeType"), resource.string_at("blob")) {
                    (Some(mime_type), Some(data)) if mime_type.starts_with("image/") => Self::Image { mime_type, data },
                    _ => Self::Resource { uri: resource.string_at("uri")?, text: resource.string_at("text") },
                }
            }
            _ => return None,
        })
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Text { .. } => "Content of a kind that Tiller does not know",
            Self::Image { .. } => "Image",
            Self::Audio { .. } => "Audio",
            Self::Link { name, .. } => name,
            Self::Resource { uri, .. } => uri,
        }
    }
}
