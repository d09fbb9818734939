//! The user's and the project's MCP servers.

mod listing;
mod servers;

pub(crate) use self::listing::{McpOverview, McpSettings};
pub(super) use self::servers::paths;
pub(crate) use self::servers::{McpDelivery, McpServers};
