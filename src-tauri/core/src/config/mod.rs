//! Where Tiller keeps things, and the files that users edit.

mod document;
mod home;
mod settings;

pub use home::Home;
pub(crate) use settings::{AgentSettings, Settings, WritePolicy};
