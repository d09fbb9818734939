//! Runs the model's calls. Whatever happens to one becomes text for the model.

pub mod browse;
mod card;
mod files;
mod finding;
mod shell;
mod specs;

use agent_client_protocol::v1::schema::{Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus, SessionUpdate};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::card::Card;
pub(crate) use self::card::card;
use self::specs::BuiltIn;
use crate::DeniedReads;
use crate::client::Client;
use crate::history::Call;
use crate::mcp::Servers;
use crate::model::ToolSpec;
use crate::project::Project;
use crate::text::clip;

/// The most that one call adds to the context.
const OUTPUT_BYTES: usize = 40_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("Error: {0} Nothing was done. Correct the call and try again.")]
    Malformed(String),
    #[error("Error: {0}")]
    Failed(String),
    /// A command's output, and how it ended.
    #[error("{0}")]
    Exited(String),
    #[error("The user rejected this, so it was not done. Do not repeat it; go on without it or ask what they want.")]
    Rejected,
    #[error("The user cancelled the turn before this call ran.")]
    Cancelled,
    #[error("The user cancelled the turn before this call returned. It may or may not have taken effect.")]
    Interrupted,
}

impl From<agent_client_protocol::Error> for Failure {
    fn from(error: agent_client_protocol::Error) -> Self {
        let data = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
        Self::Failed(clip(&(error.message + &data), OUTPUT_BYTES).into())
    }
}

pub(crate) struct Toolbox {
    pub client: Client,
    pub project: Project,
    pub servers: Servers,
    tasks: TaskTracker,
    always_allows_edits: bool,
}

#[derive(Deserialize)]
struct PlanArguments {
    plan: Vec<PlanStep>,
}

#[derive(Deserialize)]
struct PlanStep {
    step: String,
    status: PlanEntryStatus,
}

impl Toolbox {
    pub fn new(client: Client, project: Project, servers: Servers, tasks: TaskTracker) -> Self {
        Self { client, project, servers, tasks, always_allows_edits: false }
    }

    /// Waits for MCP servers that are still starting.
    pub async fn offer(&mut self) -> Vec<ToolSpec> {
        self.servers.settle(&self.client).await;
        let built_in = BuiltIn::ALL.into_iter().filter(|tool| tool.works_with(&self.client.capabilities));
        built_in.map(BuiltIn::spec).chain(self.servers.specs()).collect()
    }

    pub async fn run(&mut self, call: &Call, stop: &CancellationToken) -> Result<String, Failure> {
        if stop.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        let tool = BuiltIn::named(&call.name).filter(|tool| tool.works_with(&self.client.capabilities));
        // The plan has a display of its own, and needs no card.
        if tool == Some(BuiltIn::UpdatePlan) {
            return self.update_plan(arguments(call)?);
        }
        let mut shown = card(call, &self.project);
        if let Some(remote) = self.servers.tool(&call.name) {
            shown.title = remote.title();
        }
        let mut card = Card::announce(&self.client, shown);
        let result = stop.run_until_cancelled(self.dispatch(tool, call, &mut card)).await;
        let result = result.unwrap_or(Err(Failure::Interrupted));
        // The client's answer to an open question may overtake its `session/cancel`.
        if matches!(result, Err(Failure::Cancelled)) {
            stop.cancel();
        }
        card.finish(&result);
        result
    }

    async fn dispatch(&mut self, tool: Option<BuiltIn>, call: &Call, card: &mut Card) -> Result<String, Failure> {
        match tool {
            Some(BuiltIn::ReadFile) => self.read_file(arguments(call)?).await,
            Some(BuiltIn::WriteFile) => self.write_file(arguments(call)?, card).await,
            Some(BuiltIn::EditFile) => self.edit_file(arguments(call)?, card).await,
            Some(BuiltIn::ListFiles) => self.find(finding::list_files, arguments(call)?).await,
            Some(BuiltIn::Search) => {
                let (query, denied) = (arguments(call)?, DeniedReads::ask(&self.client).await?);
                self.find(move |project, query, stop| finding::search(project, query, &denied, stop), query).await
            }
            Some(BuiltIn::Shell) => self.shell(arguments(call)?, card).await,
            Some(BuiltIn::UpdatePlan) => self.update_plan(arguments(call)?),
            None => self.call_server(call, card).await,
        }
    }

    async fn find<Query: Send + 'static>(
        &self,
        look: impl FnOnce(&Project, Query, &CancellationToken) -> Result<String, Failure> + Send + 'static,
        query: Query,
    ) -> Result<String, Failure> {
        let (project, abandoned) = (self.project.clone(), CancellationToken::new());
        let _on_cancel = abandoned.clone().drop_guard();
        let found = self.tasks.spawn_blocking(move || look(&project, query, &abandoned)).await;
        found.map_err(|error| Failure::Failed(error.to_string()))?
    }

    fn update_plan(&self, PlanArguments { plan }: PlanArguments) -> Result<String, Failure> {
        let entries = plan.into_iter().map(|entry| PlanEntry::new(entry.step, PlanEntryPriority::Medium, entry.status));
        self.client.update(SessionUpdate::Plan(Plan::new(entries.collect())));
        Ok("The plan is updated.".into())
    }

    async fn call_server(&self, call: &Call, card: &Card) -> Result<String, Failure> {
        let unknown = || Failure::Malformed(format!("There is no tool named {}.", call.name));
        let (tool, arguments) = (self.servers.tool(&call.name).ok_or_else(unknown)?, arguments(call)?);
        card.ask_permission().await?;
        card.start();
        let bounded = |text: String| clip(&text, OUTPUT_BYTES).into_owned();
        tool.call(arguments).await.map(bounded).map_err(|text| Failure::Failed(bounded(text)))
    }
}

fn arguments<T: DeserializeOwned>(call: &Call) -> Result<T, Failure> {
    let problem = match &call.arguments {
        Value::Object(_) => match T::deserialize(&call.arguments) {
            Ok(arguments) => return Ok(arguments),
            Err(error) => format!("The arguments do not fit the tool: {error}."),
        },
        Value::String(text) => format!("The arguments are not a JSON object: {text}"),
        other => format!("The arguments are not a JSON object: {other}"),
    };
    Err(Failure::Malformed(clip(&problem, 300).into()))
}
