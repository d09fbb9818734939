//! Testing an MCP server: Tiller starts or calls it, lists its tools, and lets go of it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::acp::list_tools;
use crate::agents::Jobs;
use crate::config::McpServer;
use crate::thread::Services;
use crate::{Error, Result, project_path};

#[derive(Clone)]
pub(crate) struct McpTests {
    services: Arc<Services>,
    running: Jobs,
}

impl McpTests {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services, running: Jobs::default() }
    }

    pub(super) fn for_caller(&self, services: Arc<Services>) -> Self {
        Self { services, running: self.running.clone() }
    }

    pub async fn mcp_test(
        &self,
        name: String,
        project: Option<String>,
        of_project: Option<bool>,
    ) -> Result<Vec<String>> {
        let Services { agents, pool, .. } = &*self.services;
        let job =
            self.running.start(&name).ok_or_else(|| Error::Usage(format!("A test of {name} is still running.")))?;
        let scratch = tempfile::tempdir().map_err(|error| Error::io("create", &std::env::temp_dir(), error))?;
        let folder =
            project.and_then(|project| project_path(&project).ok()).map_or(scratch.path().into(), PathBuf::from);
        job.run(async {
            let server = agents.mcp().to_test(&name, &folder, of_project == Some(true)).await.map_err(Error::Usage)?;
            if matches!(server.server, McpServer::Sse { .. }) {
                return Err(Error::Usage(
                    "Tiller cannot test an SSE server. Agents that take SSE still get it.".into(),
                ));
            }
            list_tools(&name, &server, &folder, agents, pool).await.map_err(Error::Failed)
        })
        .await
    }

    pub async fn mcp_stop_test(&self, name: String) -> Result<()> {
        self.running.cancel(&name);
        Ok(())
    }
}
