//! The user's and the project's MCP servers.

mod editing;
mod form;
mod listing;
mod servers;

pub(crate) use self::editing::McpEditor;
pub(crate) use self::form::McpForm;
pub use self::listing::McpOverview;
pub(crate) use self::listing::McpSettings;
pub(super) use self::servers::paths;
pub(crate) use self::servers::{McpDelivery, McpServers};
