//! How the user likes the window. These are kept in the database, apart from the settings for agents.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::thread::Services;
use crate::{Error, Result};

const ZOOMS: std::ops::RangeInclusive<u32> = 50..=200;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Preferences {
    pub theme: Theme,
    /// In percent.
    pub zoom: u32,
    pub notifications: bool,
    /// A command line with `{path}` and `{line}`. When it is empty, Tiller looks for a well-known editor.
    pub editor: String,
    pub on_close: OnClose,
}

/// What becomes of the window's turns when it closes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OnClose {
    Ask,
    KeepWorking,
    Stop,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { theme: Theme::System, zoom: 100, notifications: true, editor: String::new(), on_close: OnClose::Ask }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Theme {
    System,
    Light,
    Dark,
}

/// In logical pixels. The size is the one that the window has when it is not maximized.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct WindowSize {
    pub width: f64,
    pub height: f64,
    pub maximized: bool,
}

impl Default for WindowSize {
    fn default() -> Self {
        Self { width: 1180.0, height: 800.0, maximized: false }
    }
}

#[derive(Clone)]
pub struct Looks {
    services: Arc<Services>,
}

impl Looks {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub async fn preferences(&self) -> Result<Preferences> {
        self.services.store.read(|db| db.preferences().get("general")).await
    }

    pub(crate) async fn preferences_set(&self, preferences: Preferences) -> Result<()> {
        if !ZOOMS.contains(&preferences.zoom) {
            return Err(Error::Usage(format!("The zoom goes from {}% to {}%.", ZOOMS.start(), ZOOMS.end())));
        }
        editor_words(&preferences.editor)?;
        self.services.store.write(move |db| db.preferences().set("general", &preferences)).await
    }

    pub(crate) async fn layout(&self) -> Result<Value> {
        self.services.store.read(|db| db.preferences().get("layout")).await
    }

    pub(crate) async fn layout_save(&self, layout: Value) -> Result<()> {
        self.services.store.write(move |db| db.preferences().set("layout", &layout)).await
    }

    pub async fn window_size(&self) -> Result<WindowSize> {
        self.services.store.read(|db| db.preferences().get("window")).await
    }

    pub async fn window_size_save(&self, size: WindowSize) -> Result<()> {
        self.services.store.write(move |db| db.preferences().set("window", &size)).await
    }
}

/// A command's words. It is split before the path goes in, so a path is always one argument.
pub(super) fn editor_words(command: &str) -> Result<Vec<String>> {
    // On Windows a backslash separates folders.
    let escaped = if cfg!(windows) { command.replace('\\', "/") } else { command.into() };
    shlex::split(&escaped).ok_or_else(|| Error::Usage("The editor command has a quote that is not closed.".into()))
}
