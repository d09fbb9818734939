//! The registry's index. It grows new fields, so they are ignored, and a bad entry costs only itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::model::Lenient;

#[derive(Deserialize)]
pub(super) struct Offer {
    pub id: String,
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    distribution: Value,
    #[serde(flatten)]
    rest: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InstallMethod {
    Binary,
    Npx,
    Uvx,
}

/// One way to get an agent.
#[derive(Deserialize)]
pub(super) struct Distribution {
    /// The package's name, or the archive's address.
    #[serde(alias = "package", alias = "archive")]
    pub source: String,
    #[serde(default)]
    pub cmd: String,
    pub sha256: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

pub(super) fn offers(index: &Value) -> Vec<Offer> {
    let offers = index.items_at("agents").iter().filter_map(|entry| Offer::deserialize(entry).ok());
    let mut offers: Vec<_> = offers.filter(|offer| is_id(&offer.id)).collect();
    offers.sort_by_cached_key(|offer| offer.name.to_lowercase());
    offers
}

/// An id becomes the name of a folder.
pub(super) fn is_id(id: &str) -> bool {
    let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    is_plain && id.len() <= 64 && id.starts_with(|first: char| first.is_ascii_lowercase())
}

impl Offer {
    /// The ways that suit this machine. A binary comes first, since it needs nothing else.
    pub fn distributions(&self) -> impl Iterator<Item = (InstallMethod, Distribution)> {
        let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
        let platform = format!("{system}-{}", std::env::consts::ARCH);
        let ways = [
            (InstallMethod::Binary, self.distribution["binary"].parse_at(&platform)),
            (InstallMethod::Npx, self.distribution.parse_at("npx")),
            (InstallMethod::Uvx, self.distribution.parse_at("uvx")),
        ];
        ways.into_iter().filter_map(|(method, distribution)| Some((method, distribution?)))
    }

    pub fn authors(&self) -> Vec<String> {
        self.rest.parse_at("authors").unwrap_or_default()
    }

    pub fn license(&self) -> Option<String> {
        self.rest.string_at("license")
    }

    pub fn website(&self) -> Option<String> {
        let links = ["website", "repository"].into_iter().filter_map(|key| self.rest.string_at(key));
        links.into_iter().find(|link| link.starts_with("https://"))
    }

    /// An index that lags behind what is installed offers no update.
    pub fn is_newer_than(&self, installed: &str) -> bool {
        let numbers = |version: &str| -> Vec<u64> {
            version
                .split(['-', '+'])
                .next()
                .unwrap_or_default()
                .split('.')
                .filter_map(|part| part.parse().ok())
                .collect()
        };
        self.version != installed && numbers(&self.version) >= numbers(installed)
    }
}
