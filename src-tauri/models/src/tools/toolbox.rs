//! Runs the model's calls. Whatever happens to one becomes text for the model.

use agent_client_protocol::v1::schema::{Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus, SessionUpdate};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::arguments::parse;
use super::card::{Card, card};
use super::client_file::ClientFile;
use super::failure::{Failure, OUTPUT_BYTES};
use super::files::{FileCall, FileResult};
use super::recall::recall;
use super::specs::BuiltIn;
use super::{finding, shell};
use crate::client::Client;
use crate::denied_reads::DeniedReads;
use crate::history::{Call, Context, Saw};
use crate::mcp::Servers;
use crate::model::ToolSpec;
use crate::project::Project;
use crate::text::clip;

pub(crate) struct Ran {
    pub result: Result<String, Failure>,
    pub saw: Option<Saw>,
}

impl From<Result<String, Failure>> for Ran {
    fn from(result: Result<String, Failure>) -> Self {
        Self { result, saw: None }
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

    /// `context` ends with the reply that holds `call`.
    pub async fn run(&mut self, call: &Call, context: &Context, stop: &CancellationToken) -> Ran {
        if stop.is_cancelled() {
            return Err(Failure::Cancelled).into();
        }
        let tool = BuiltIn::named(&call.name).filter(|tool| tool.works_with(&self.client.capabilities));
        // The plan has a display of its own, and needs no card.
        if tool == Some(BuiltIn::UpdatePlan) {
            return self.update_plan(call).into();
        }
        let mut shown = card(call, &self.project);
        if let Some(remote) = self.servers.tool(&call.name) {
            shown.title = remote.title();
        }
        let mut card = Card::announce(&self.client, shown);
        let ran = stop.run_until_cancelled(self.dispatch(tool, call, context, &mut card)).await;
        let ran = ran.unwrap_or(Err(Failure::Interrupted)).unwrap_or_else(|failure| Err(failure).into());
        // The client's answer to an open question may overtake its `session/cancel`.
        if matches!(ran.result, Err(Failure::Cancelled)) {
            stop.cancel();
        }
        card.finish(&ran.result);
        ran
    }

    async fn dispatch(
        &mut self,
        tool: Option<BuiltIn>,
        call: &Call,
        context: &Context,
        card: &mut Card,
    ) -> Result<Ran, Failure> {
        let Some(tool) = tool else { return Ok(self.call_server(call, card).await.into()) };
        let arguments = &call.arguments;
        Ok(match tool {
            BuiltIn::ReadFile | BuiltIn::WriteFile | BuiltIn::EditFile => {
                self.use_file(FileCall::new(tool, arguments)?, context, card).await
            }
            BuiltIn::ListFiles => self.find(finding::list_files, parse(arguments)?).await.into(),
            BuiltIn::Search => {
                let query = parse(arguments)?;
                let denied = DeniedReads::ask(&self.client).await?;
                self.find(move |project, query, stop| finding::search(project, query, &denied, stop), query)
                    .await
                    .into()
            }
            BuiltIn::Shell => shell::run(parse(arguments)?, &self.client, &self.project.folder, card).await.into(),
            BuiltIn::UpdatePlan => self.update_plan(call).into(),
        })
    }

    async fn use_file(&mut self, call: FileCall, context: &Context, card: &mut Card) -> Ran {
        let name = self.project.name_of(call.path());
        let seen = recall(context, &self.project, &name);
        let mut file = ClientFile {
            path: self.project.absolute(call.path()),
            client: &self.client,
            project: &self.project,
            card,
            always_allows_edits: &mut self.always_allows_edits,
        };
        let FileResult { text, sighting } = call.run(&mut file, &seen).await;
        Ran { result: text, saw: sighting.map(|sighting| Saw { file: name, sighting }) }
    }

    async fn find<Query: Send + 'static>(
        &self,
        look: impl FnOnce(&Project, Query, &CancellationToken) -> Result<String, Failure> + Send + 'static,
        query: Query,
    ) -> Result<String, Failure> {
        let project = self.project.clone();
        let abandoned = CancellationToken::new();
        let _on_cancel = abandoned.clone().drop_guard();
        let found = self.tasks.spawn_blocking(move || look(&project, query, &abandoned)).await;
        found.map_err(|error| Failure::Failed(error.to_string()))?
    }

    fn update_plan(&self, call: &Call) -> Result<String, Failure> {
        let PlanArguments { plan } = parse(&call.arguments)?;
        let entries = plan.into_iter().map(|entry| PlanEntry::new(entry.step, PlanEntryPriority::Medium, entry.status));
        self.client.update(SessionUpdate::Plan(Plan::new(entries.collect())));
        Ok("The plan is updated.".into())
    }

    async fn call_server(&self, call: &Call, card: &Card) -> Result<String, Failure> {
        let unknown = || Failure::Malformed(format!("There is no tool named {}.", call.name));
        let tool = self.servers.tool(&call.name).ok_or_else(unknown)?;
        let arguments = parse(&call.arguments)?;
        card.ask_permission().await?;
        card.start();
        let bounded = |text: String| clip(&text, OUTPUT_BYTES).into_owned();
        tool.call(arguments).await.map(bounded).map_err(|text| Failure::Failed(bounded(text)))
    }
}
