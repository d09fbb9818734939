//! Testing an agent: `initialize`, and nothing more.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::acp::{AgentError, Secrets};
use crate::agents::{Jobs, McpDelivery, Reach, cleartext_warning};
use crate::model::Lenient;
use crate::thread::Services;
use crate::{Error, Result};

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentReport {
    /// The name and version that the agent gives.
    pub agent: String,
    /// By their ACP names, such as `promptCapabilities.image`.
    pub capabilities: Vec<String>,
    pub auth_methods: Vec<SignInChoice>,
    /// What would become of each MCP server.
    pub mcp_servers: Vec<McpDelivery>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct SignInChoice {
    pub id: String,
    pub name: String,
}

#[derive(Clone)]
pub struct AgentTests {
    services: Arc<Services>,
    running: Jobs,
}

impl AgentTests {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services, running: Jobs::default() }
    }

    pub(super) fn for_caller(&self, services: Arc<Services>) -> Self {
        Self { services, running: self.running.clone() }
    }

    /// It waits as long as the agent takes. A disabled agent can be tested too.
    pub async fn agents_test(&self, id: String, project: Option<String>) -> Result<AgentReport> {
        let agents = &self.services.agents;
        let id = id.strip_prefix("acp:").unwrap_or(&id);
        let job = self.running.start(id).ok_or_else(|| Error::Usage(format!("A test of {id} is still running.")))?;
        let launch = agents.launch_to_test(id).await?;
        let failed = |error: AgentError| {
            let notice = error.notice(&launch.title);
            let words = [notice.text].into_iter().chain(notice.detail).collect::<Vec<_>>().join("\n");
            let mut secrets = Secrets::default();
            secrets.learn_launch(&launch);
            Error::Failed(secrets.redact(words.trim_end()))
        };
        // In a folder of its own, it shares no process with a thread.
        let folder = tempfile::tempdir().map_err(|error| Error::io("create", &std::env::temp_dir(), error))?;
        let connecting = async { self.services.pool.connect(launch.clone(), folder.path()).await.map_err(failed) };
        let connection = job.run(connecting).await?;
        let answer = connection.ready().await.map_err(failed)?.0.clone();
        let project = project.as_deref().map_or(folder.path(), AsRef::as_ref);
        let plan = agents.mcp().plan(&launch, project, |name| connection.offers(name)).await;
        let mut warnings = plan.warnings;
        connection.end();
        connection.exit().await;

        if let Reach::Remote(remote) = &launch.reach {
            warnings.extend(cleartext_warning(&remote.url).filter(|_| remote.token.is_some()));
        }
        let choice = |method: &Value| {
            let id = method.string_at("id")?;
            Some(SignInChoice { name: method.string_at("name").unwrap_or_else(|| id.clone()), id })
        };
        let auth_methods: Vec<_> = answer.items_at("authMethods").iter().filter_map(choice).collect();
        if let Some(id) = launch.auth_method_id.as_ref().filter(|id| auth_methods.iter().all(|it| it.id != **id)) {
            warnings.push(format!("The agent has no sign-in method \"{id}\". Choose another."));
        }
        let info = &answer["agentInfo"];
        let name = info.str_at("title").or(info.str_at("name")).unwrap_or(&launch.title);
        Ok(AgentReport {
            agent: format!("{name} {}", info.str_at("version").unwrap_or_default()).trim().into(),
            capabilities: capabilities(&answer["agentCapabilities"], ""),
            mcp_servers: plan.deliveries,
            auth_methods,
            warnings,
        })
    }

    pub(crate) async fn agents_stop_test(&self, id: String) -> Result<()> {
        self.running.cancel(&id);
        Ok(())
    }
}

/// A capability is `true` or an object. At the top level, objects only group others.
fn capabilities(group: &Value, prefix: &str) -> Vec<String> {
    let fields = group.as_object().into_iter().flatten().filter(|(name, _)| *name != "_meta");
    let names = fields.flat_map(|(name, value)| match value {
        Value::Object(_) if prefix.is_empty() => capabilities(value, &format!("{name}.")),
        Value::Object(_) | Value::Bool(true) => vec![format!("{prefix}{name}")],
        _ => Vec::new(),
    });
    names.collect()
}
