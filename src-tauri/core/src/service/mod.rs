//! The running core: what all threads share, and how it starts and stops.

mod added_folders;
mod aftermath;
mod agent_tests;
mod blame;
mod branch;
mod bulletins;
mod changes;
mod chat;
mod check;
mod commits;
mod composer;
mod connections;
mod devices;
mod doctor;
mod editor;
mod export;
mod file_search;
mod files;
mod folders;
mod forks;
mod git_branch;
mod history;
mod mcp_tests;
mod offers;
mod pictures;
mod preferences;
mod presets;
mod process;
mod projects;
mod pull_requests;
mod quoting;
mod races;
mod repository;
mod reverts;
mod rules;
mod runs;
mod sandboxes;
mod search;
mod sessions;
mod setup;
mod shells;
mod sign_in;
mod site;
mod standalone;
mod story;
mod web_access;
mod worktrees;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use self::added_folders::AddedFolders;
use self::aftermath::Aftermath;
pub use self::agent_tests::AgentReport;
use self::agent_tests::AgentTests;
use self::blame::Blames;
pub use self::blame::{Blame, BlamedTurn};
pub use self::bulletins::Bulletin;
use self::bulletins::Bulletins;
pub use self::changes::ThreadPatch;
pub(crate) use self::changes::{Changes, Pick};
use self::chat::Chat;
pub(crate) use self::check::CheckSettings;
pub use self::check::{CheckNarration, CheckOutcome, CheckResult, CheckStatus};
use self::check::{CheckRuns, Checks};
pub use self::commits::CommitOutcome;
pub(crate) use self::commits::CommitPlan;
use self::commits::Commits;
use self::composer::Composer;
use self::connections::Connections;
pub(crate) use self::devices::{Devices, Refusal};
use self::doctor::Doctor;
pub use self::doctor::{Finding, Health};
pub(crate) use self::editor::Editor;
use self::export::Export;
pub use self::export::ExportFormat;
use self::files::Files;
pub(crate) use self::files::{FolderEntry, ViewedFile};
pub use self::folders::Folder;
use self::folders::Folders;
pub use self::forks::ForkPreview;
use self::forks::Forks;
use self::git_branch::GitBranch;
use self::history::History;
use self::mcp_tests::McpTests;
use self::pictures::Pictures;
use self::preferences::Looks;
pub use self::preferences::{Preferences, Theme, WindowSize};
use self::presets::Presets;
use self::process::Process;
pub use self::process::ServiceStatus;
pub(crate) use self::projects::{Project, Projects, Startup};
use self::pull_requests::PullRequests;
pub(crate) use self::pull_requests::{Freshness, PullRequestDraft, PullRequestOutcome};
pub use self::races::{Contender, Race};
use self::races::{Kept, Lineup, Standings, Verdict};
pub use self::repository::GitRefusal;
pub use self::reverts::Undone;
pub(crate) use self::reverts::{RevertOutcome, Reverts};
use self::rules::RuleBook;
use self::runs::Runs;
pub use self::runs::{ReadyThread, RunThread};
use self::sandboxes::Sandboxes;
pub(crate) use self::search::{Found, Hit, Search};
use self::sessions::Sessions;
pub(crate) use self::setup::{SetupStatus, WorktreeSetup};
pub(crate) use self::shells::ShellSummary;
use self::shells::{OpenShells, Shells};
use self::sign_in::SignIns;
pub use self::site::WebSettings;
pub use self::standalone::{bind_server, serve_built_in};
pub(crate) use self::web_access::Opening;
use self::web_access::WebAccess;
pub use self::web_access::{Pairing, WebStatus};
pub(crate) use self::worktrees::Worktrees;
use crate::acp::Pool;
use crate::agents::{AgentImport, Agents, McpEditor, McpQuestions, McpSettings, ModelLists, Registry, SettingsEditor};
use crate::os::Environment;
use crate::store::Store;
use crate::thread::{Caller, Notification, Services, Tally, Threads};
use crate::wire::Role;
use crate::{Home, Result};

pub(crate) struct Options {
    pub home: Home,
    /// For what the service does with no caller.
    pub environment: Environment,
    /// How long an unused session stays open.
    pub idle: Duration,
    pub notifications: UnboundedSender<Notification>,
    pub sites: UnboundedSender<Opening>,
}

/// A cheap handle on the core, for one caller. Its commands are listed in `api`, and need a tokio runtime.
#[derive(Clone)]
pub(crate) struct Tiller {
    services: Arc<Services>,
    threads: Threads,
    composer: Composer,
    changes: Changes,
    agent_tests: AgentTests,
    mcp_tests: McpTests,
    devices: Devices,
    web: WebAccess,
    process: Process,
    leaving_runs: Tally,
    check_runs: CheckRuns,
    shells: OpenShells,
}

impl Tiller {
    pub fn open(Options { home, environment, idle, notifications, sites }: Options) -> Result<Self> {
        let executable = crate::os::own_program()?;
        let (turn_ends, ended_turns) = unbounded_channel();
        let services = Arc::new(Services {
            caller: Caller::new(Role::Onlooker),
            store: Store::open(&home.database())?,
            agents: Agents::new(home.clone(), executable.clone(), environment),
            pool: Pool::new(executable.clone()),
            setups: Default::default(),
            audience: Default::default(),
            board: Default::default(),
            executable,
            home,
            idle,
            notifications,
            turn_ends,
        });
        let threads = Threads::new(services.clone());
        let devices = Devices::new(services.store.clone());
        let check_runs = CheckRuns::default();
        tokio::spawn(Aftermath::new(threads.clone(), check_runs.clone()).follow(ended_turns));
        Ok(Self {
            shells: OpenShells::default(),
            composer: Composer::new(services.clone(), threads.clone()),
            changes: Changes::new(services.clone(), threads.clone()),
            agent_tests: AgentTests::new(services.clone()),
            mcp_tests: McpTests::new(services.clone()),
            web: WebAccess::new(services.clone(), devices.clone(), sites),
            process: Process::default(),
            leaving_runs: Tally::default(),
            check_runs,
            devices,
            threads,
            services,
        })
    }

    /// With no `environment`, the caller has this one's.
    pub fn for_caller(&self, caller: Caller, environment: Option<Environment>) -> Self {
        let Services { agents, pool, .. } = &*self.services;
        let services = Arc::new(Services {
            agents: environment.map_or_else(|| agents.clone(), |environment| agents.with_environment(environment)),
            pool: if caller.role == Role::Run { pool.owned_by(caller.id) } else { pool.clone() },
            caller,
            ..Services::clone(&self.services)
        });
        let threads = self.threads.for_caller(services.clone());
        Self {
            composer: self.composer.for_caller(services.clone(), threads.clone()),
            agent_tests: self.agent_tests.for_caller(services.clone()),
            mcp_tests: self.mcp_tests.for_caller(services.clone()),
            changes: self.changes.for_caller(services.clone()),
            web: self.web.for_caller(services.clone()),
            threads,
            services,
            ..self.clone()
        }
    }

    pub fn services(&self) -> &Services {
        &self.services
    }

    pub fn runs(&self) -> Runs {
        Runs::new(self.services.clone(), self.threads.clone(), self.leaving_runs.clone())
    }

    pub fn folders(&self) -> Folders {
        Folders
    }

    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    pub fn web(&self) -> &WebAccess {
        &self.web
    }

    pub fn doctor(&self) -> Doctor {
        Doctor::new(self.services.clone())
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn agents(&self) -> &Agents {
        &self.services.agents
    }

    pub fn agent_tests(&self) -> &AgentTests {
        &self.agent_tests
    }

    pub fn connections(&self) -> Connections {
        Connections::new(self.services.clone())
    }

    pub fn settings(&self) -> SettingsEditor {
        self.agents().settings_editor()
    }

    pub fn agent_import(&self) -> AgentImport {
        self.agents().agent_import()
    }

    pub fn model_lists(&self) -> ModelLists {
        self.agents().model_lists()
    }

    pub fn mcp(&self) -> McpSettings {
        self.agents().mcp_settings()
    }

    pub fn mcp_editor(&self) -> McpEditor {
        self.agents().mcp_editor()
    }

    pub fn mcp_questions(&self) -> McpQuestions {
        self.agents().mcp_questions()
    }

    pub fn mcp_tests(&self) -> &McpTests {
        &self.mcp_tests
    }

    pub fn registry(&self) -> Registry {
        self.agents().registry()
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    pub fn history(&self) -> History {
        History::new(self.services.clone(), self.threads.clone())
    }

    pub fn forks(&self) -> Forks {
        Forks::new(self.services.clone(), self.threads.clone(), self.worktrees())
    }

    pub fn added_folders(&self) -> AddedFolders {
        AddedFolders::new(self.threads.clone())
    }

    pub fn sandboxes(&self) -> Sandboxes {
        Sandboxes::new(self.threads.clone())
    }

    pub fn lineup(&self) -> Lineup {
        Lineup::new(self.services.clone(), self.threads.clone(), self.worktrees())
    }

    pub fn standings(&self) -> Standings {
        Standings::new(self.services.clone(), self.threads.clone(), self.checks(), self.kept())
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::new(self.services.clone(), self.threads.clone(), self.worktrees(), self.checks(), self.kept())
    }

    fn kept(&self) -> Kept {
        Kept::new(self.services.clone(), self.changes(), self.reverts())
    }

    pub fn chat(&self) -> Chat {
        Chat::new(self.threads.clone())
    }

    pub fn composer(&self) -> &Composer {
        &self.composer
    }

    pub fn sessions(&self) -> Sessions {
        Sessions::new(self.services.clone(), self.threads.clone(), self.shells.clone())
    }

    pub fn presets(&self) -> Presets {
        Presets::new(self.services.clone(), self.threads.clone())
    }

    pub fn sign_in(&self) -> SignIns {
        SignIns::new(self.threads.clone())
    }

    pub fn rules(&self) -> RuleBook {
        RuleBook::new(self.services.clone(), self.threads.clone())
    }

    pub fn changes(&self) -> Changes {
        self.changes.clone()
    }

    pub fn reverts(&self) -> Reverts {
        Reverts::new(self.threads.clone(), self.changes())
    }

    pub fn checks(&self) -> Checks {
        Checks::new(self.services.clone(), self.threads.clone(), self.check_runs.clone())
    }

    pub fn commits(&self) -> Commits {
        Commits::new(self.services.clone(), self.threads.clone(), self.changes())
    }

    pub fn git_branch(&self) -> GitBranch {
        GitBranch::new(self.services.clone(), self.threads.clone())
    }

    pub fn pull_requests(&self) -> PullRequests {
        PullRequests::new(self.services.clone(), self.threads.clone())
    }

    pub fn blames(&self) -> Blames {
        Blames::new(self.services.clone())
    }

    pub fn files(&self) -> Files {
        Files::new(self.threads.clone())
    }

    pub fn shells(&self) -> Shells {
        Shells::new(self.services.clone(), self.threads.clone(), self.shells.clone())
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

    pub fn pictures(&self) -> Pictures {
        Pictures::new(self.services.clone(), self.threads.clone(), self.projects())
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

    pub fn editor(&self) -> Editor {
        Editor::new(self.services.clone(), self.threads.clone(), self.looks())
    }

    pub fn bulletins(&self) -> Bulletins {
        Bulletins::new(self.services.clone(), self.threads.clone(), self.search())
    }

    /// Stores what is pending, marks running turns as interrupted, and waits for every agent to end.
    pub async fn quit(&self) {
        tokio::join!(self.services.setups.end_all(None), self.check_runs.stop_all(), self.shells.end(None));
        self.threads.quit().await;
        self.services.pool.end_all().await;
    }
}
