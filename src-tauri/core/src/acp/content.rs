//! ACP's content blocks, from and to the form in which Tiller keeps them.

use serde_json::{Value, json};

use crate::model::{Block, Lenient, readable};

/// A type newer than Tiller is kept as text rather than lost.
pub(super) fn read_block(content: &Value) -> Block {
    known_block(content).unwrap_or_else(|| Block::Text { text: readable(content) })
}

fn known_block(content: &Value) -> Option<Block> {
    let field = |key| content.string_at(key);
    Some(match content.str_at("type")? {
        "text" => Block::Text { text: field("text")? },
        "image" => Block::Image { mime_type: field("mimeType")?, data: field("data")? },
        "audio" => Block::Audio { mime_type: field("mimeType")?, data: field("data")? },
        "resource_link" => Block::Link { uri: field("uri")?, name: field("title").or_else(|| field("name"))? },
        "resource" => {
            let resource = content.get("resource")?;
            match (resource.string_at("mimeType"), resource.string_at("blob")) {
                (Some(mime_type), Some(data)) if mime_type.starts_with("image/") => Block::Image { mime_type, data },
                _ => Block::Resource { uri: resource.string_at("uri")?, text: resource.string_at("text") },
            }
        }
        _ => return None,
    })
}

pub(super) fn write_block(block: Block) -> Value {
    match block {
        Block::Text { text } => json!({ "type": "text", "text": text }),
        Block::Image { mime_type, data } => json!({ "type": "image", "mimeType": mime_type, "data": data }),
        Block::Audio { mime_type, data } => json!({ "type": "audio", "mimeType": mime_type, "data": data }),
        Block::Link { uri, name } => json!({ "type": "resource_link", "uri": uri, "name": name }),
        Block::Resource { uri, text } => {
            json!({ "type": "resource", "resource": { "uri": uri, "text": text.unwrap_or_default() } })
        }
    }
}
