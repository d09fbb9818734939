//! Offering an agent to other ACP clients.

use std::process::ExitCode;

use tiller_core::{Error, Place, Result, Server};

use super::output::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Offer the built-in agent over stdio to another ACP client
    Agent {
        /// anthropic:NAME, openai:NAME, lmstudio:NAME or ollama:NAME
        #[arg(long)]
        model: String,
    },
    /// Offer a local agent at /acp, over WebSocket and Streamable HTTP
    #[command(after_help = "Clients must send the token in TILLER_SERVE_TOKEN. Without it, one is made and printed.")]
    Serve {
        /// The agent, as `tiller agents` lists it
        id: String,
        /// HOST:PORT, or a port on loopback
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420")]
        listen: String,
        /// How many clients may be connected at once. Each gets its own process of the agent
        #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
        max_clients: u16,
    },
}

impl Command {
    pub async fn execute(self, place: Place) -> Result<ExitCode> {
        let Place::Here(home) = place else {
            return Err(Error::Usage(
                "This command uses no service, so it takes no --host. Run it there with ssh.".into(),
            ));
        };
        tiller_core::start_logging(&home).unwrap_or_else(|error| say(&format!("tiller: {error}")));
        let (id, listen, max_clients) = match self {
            Self::Agent { model } => {
                return tiller_core::serve_built_in(home, &model).await.map(|()| ExitCode::SUCCESS);
            }
            Self::Serve { id, listen, max_clients } => (id, listen, max_clients),
        };
        let server = tiller_core::bind_server(home, &id, &listen, max_clients, say).await?;
        if !server.address.ip().is_loopback() {
            say("Warning: other machines can connect, and nothing is encrypted, not even the token. \
                 Put a TLS proxy in front, or listen on loopback and use an SSH tunnel.");
        }
        if let Some(token) = &server.made_token {
            say(&format!("Token: {token}\nSet {} to keep one token across restarts.", Server::TOKEN_VARIABLE));
        }
        let Server { title, address, folder, .. } = &server;
        say(&format!("Serving {title} from {} at ws://{address}/acp and http://{address}/acp", folder.display()));
        // On any other signal, each agent's supervisor ends it.
        let interrupted = async {
            if tokio::signal::ctrl_c().await.is_err() {
                std::future::pending().await
            }
        };
        server.run(interrupted).await;
        Ok(ExitCode::SUCCESS)
    }
}
