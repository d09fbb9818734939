//! The commands that offer an agent to another ACP client. They keep no threads, so they need no service.

use crate::acp::{Server, serve_on_stdio};
use crate::agents::{Agents, inherited_environment};
use crate::os::own_program;
use crate::{Home, Result};

/// Speaks ACP as the built-in agent on stdin and stdout, until stdin ends.
pub async fn serve_built_in(home: Home, model: &str) -> Result<()> {
    serve_on_stdio(agents(home)?.built_in(model).await?).await
}

/// Listens for clients of this agent. `report` is given a sentence whenever one comes or goes.
pub async fn bind_server(home: Home, id: &str, address: &str, max_clients: u16, report: fn(&str)) -> Result<Server> {
    Server::bind(&agents(home)?, own_program()?, id, address, max_clients, report).await
}

fn agents(home: Home) -> Result<Agents> {
    Ok(Agents::new(home, own_program()?, inherited_environment()))
}
