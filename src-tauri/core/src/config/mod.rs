//! Where Tiller keeps things, and the files that users edit.

mod document;
mod home;
mod secret;
mod settings;

pub use home::Home;
pub(crate) use secret::{Reference, looks_secret, variable};
pub(crate) use settings::{AgentSettings, Settings, WritePolicy};
