//! The running core: what all threads share, and how it starts and stops.

mod agent_tests;
mod branch;
mod bulletins;
mod changes;
mod chat;
mod composer;
mod connections;
mod editor;
mod export;
mod file_search;
mod history;
mod mcp_tests;
mod preferences;
mod presets;
mod projects;
mod reverts;
mod rules;
mod search;
mod sessions;
mod setup;
mod sign_in;
mod worktrees;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::agent_tests::{AgentReport, AgentTests};
pub use self::bulletins::{Bulletin, Bulletins, WindowClaim};
pub(crate) use self::changes::{Changes, Pick};
use self::chat::Chat;
use self::composer::Composer;
use self::connections::Connections;
pub(crate) use self::editor::Editor;
pub use self::export::{Export, ExportFormat};
use self::history::History;
use self::mcp_tests::McpTests;
pub use self::preferences::{Looks, Preferences, Theme, WindowSize};
use self::presets::Presets;
pub(crate) use self::projects::{Project, Projects, Startup};
pub(crate) use self::reverts::{RevertOutcome, Reverts};
use self::rules::RuleBook;
pub(crate) use self::search::{Found, Hit, Search};
use self::sessions::Sessions;
pub(crate) use self::setup::{SetupOutput, SetupStatus, WorktreeSetup};
pub(crate) use self::sign_in::SignInOutput;
use self::sign_in::SignIns;
pub(crate) use self::worktrees::Worktrees;
use crate::acp::{Pool, Server, serve_on_stdio};
use crate::agents::{AgentImport, AgentList, Agents, McpEditor, McpSettings, ModelLists, Registry, SettingsEditor};
use crate::model::AgentUpdate;
use crate::store::Store;
use crate::thread::{Services, Threads};
use crate::{Home, Result};

pub struct Options {
    pub home: Home,
    /// How long an unused session stays open. An agent's process ends with its last session.
    pub idle: Duration,
    /// Called with each batch once it is stored, in order for each thread. It may block: that thread then waits.
    pub on_update: Box<dyn Fn(AgentUpdate) + Send + Sync>,
}

impl Options {
    pub fn new(home: Home, on_update: impl Fn(AgentUpdate) + Send + Sync + 'static) -> Self {
        Self { home, idle: Duration::from_secs(15 * 60), on_update: Box::new(on_update) }
    }
}

/// A cheap handle on the core. Its commands are listed in `api`, and need a tokio runtime.
#[derive(Clone)]
pub struct Tiller {
    services: Arc<Services>,
    threads: Threads,
    composer: Composer,
    changes: Changes,
    agent_tests: AgentTests,
    mcp_tests: McpTests,
}

impl Tiller {
    /// The executable must call [`crate::run_helper`] first thing.
    pub fn open(Options { home, idle, on_update }: Options) -> Result<Self> {
        let executable = crate::os::helper_program()?;
        let services = Services {
            store: Store::open(&home.database())?,
            agents: Agents::new(home.clone(), executable.clone()),
            pool: Pool::new(executable.clone()),
            setups: Default::default(),
            on_screen: Default::default(),
            executable,
            home,
            idle,
            on_update,
        };
        let services = Arc::new(services);
        let threads = Threads::new(services.clone());
        let composer = Composer::new(services.clone(), threads.clone());
        let changes = Changes::new(services.clone(), threads.clone());
        let agent_tests = AgentTests::new(services.clone());
        Ok(Self { threads, composer, changes, agent_tests, mcp_tests: McpTests::new(services.clone()), services })
    }

    pub(crate) fn agents(&self) -> &Agents {
        &self.services.agents
    }

    pub fn agent_tests(&self) -> &AgentTests {
        &self.agent_tests
    }

    pub(crate) fn connections(&self) -> Connections {
        Connections::new(self.services.clone())
    }

    pub(crate) fn settings(&self) -> SettingsEditor {
        self.agents().settings_editor()
    }

    pub fn agent_import(&self) -> AgentImport {
        self.agents().agent_import()
    }

    pub(crate) fn model_lists(&self) -> ModelLists {
        self.agents().model_lists()
    }

    pub fn mcp(&self) -> McpSettings {
        self.agents().mcp_settings()
    }

    pub(crate) fn mcp_editor(&self) -> McpEditor {
        self.agents().mcp_editor()
    }

    pub(crate) fn mcp_tests(&self) -> &McpTests {
        &self.mcp_tests
    }

    pub(crate) fn registry(&self) -> Registry {
        self.agents().registry()
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    pub fn history(&self) -> History {
        History::new(self.services.clone(), self.threads.clone())
    }

    pub fn chat(&self) -> Chat {
        Chat::new(self.threads.clone())
    }

    pub(crate) fn composer(&self) -> &Composer {
        &self.composer
    }

    pub fn sessions(&self) -> Sessions {
        Sessions::new(self.services.clone(), self.threads.clone())
    }

    pub(crate) fn presets(&self) -> Presets {
        Presets::new(self.services.clone(), self.threads.clone())
    }

    pub(crate) fn sign_in(&self) -> SignIns {
        SignIns::new(self.threads.clone())
    }

    pub(crate) fn rules(&self) -> RuleBook {
        RuleBook::new(self.services.clone(), self.threads.clone())
    }

    pub fn changes(&self) -> Changes {
        self.changes.clone()
    }

    pub fn reverts(&self) -> Reverts {
        Reverts::new(self.threads.clone(), self.changes())
    }

    pub fn worktrees(&self) -> Worktrees {
        Worktrees::new(self.services.clone(), self.threads.clone(), self.setup())
    }

    pub fn setup(&self) -> WorktreeSetup {
        WorktreeSetup::new(self.services.clone(), self.threads.clone())
    }

    pub fn projects(&self) -> Projects {
        Projects::new(self.services.clone(), self.threads.clone(), self.looks(), self.worktrees())
    }

    pub fn looks(&self) -> Looks {
        Looks::new(self.services.clone())
    }

    pub fn search(&self) -> Search {
        Search::new(self.services.clone())
    }

    pub fn export(&self) -> Export {
        Export::new(self.threads.clone())
    }

    pub(crate) fn editor(&self) -> Editor {
        Editor::new(self.services.clone(), self.threads.clone(), self.looks())
    }

    pub fn bulletins(&self) -> Bulletins {
        Bulletins::new(self.services.clone(), self.threads.clone(), self.search())
    }

    pub async fn agents_list(&self) -> Result<AgentList> {
        self.agents().agents_list().await
    }

    /// Fails unless `model` could be started now.
    pub async fn check_model(&self, model: &str) -> Result<()> {
        self.services.agents.launch(model).await.map(drop)
    }

    /// Speaks ACP as the built-in agent on stdin and stdout, until stdin ends.
    pub async fn serve_built_in(&self, model: &str) -> Result<()> {
        serve_on_stdio(self.agents().built_in(model).await?).await
    }

    /// Listens for clients of this agent. `report` is given a sentence whenever one comes or goes.
    pub async fn bind_server(&self, id: &str, address: &str, max_clients: u16, report: fn(&str)) -> Result<Server> {
        Server::bind(self.agents(), self.services.executable.clone(), id, address, max_clients, report).await
    }

    /// Stores what is pending, marks running turns as interrupted, and waits for every agent to end.
    pub async fn quit(&self) {
        self.services.setups.end_all().await;
        self.threads.quit().await;
        self.services.pool.end_all().await;
    }
}
