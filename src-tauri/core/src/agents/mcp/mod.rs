//! The user's and the project's MCP servers.

mod answers;
mod editing;
mod form;
mod listing;
mod questions;
mod servers;

pub(crate) use self::editing::McpEditor;
pub(crate) use self::form::McpForm;
pub use self::listing::McpOverview;
pub(crate) use self::listing::McpSettings;
pub(crate) use self::questions::{McpQuestion, McpQuestions};
pub(super) use self::servers::paths;
pub(crate) use self::servers::{McpDelivery, McpServers};
