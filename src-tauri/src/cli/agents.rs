//! The commands about agents.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{AgentList, AgentListing, AgentReport, Error, McpOverview, Result};

use super::client::Client;
use super::output::{print, print_json, print_table, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List agents, and how to install the known ones that are missing
    Agents {
        #[command(subcommand)]
        action: Option<AgentsAction>,
        /// Print JSON
        #[arg(long, global = true)]
        json: bool,
    },
    /// List the MCP servers that agents get in a project, and why any is left out
    Mcp {
        /// The project
        #[arg(long, default_value = ".")]
        cwd: String,
        /// Trust the project's .mcp.json as it is now, so that agents run its servers
        #[arg(long)]
        trust: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum AgentsAction {
    /// Start an agent, and print what it can do or why it fails
    Test { id: String },
    /// Add the agents of OAB Studio or Zed
    Import {
        /// Studio's remote.toml or agents.toml, or Zed's settings.json [default: the one that Studio uses]
        file: Option<String>,
    },
}

impl Command {
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        match self {
            Self::Agents { action: None, json } => agents(client, json).await,
            Self::Agents { action: Some(AgentsAction::Test { id }), json } => test(client, id, json).await,
            Self::Agents { action: Some(AgentsAction::Import { file }), json } => {
                let path = file.map(|file| client.file(&file)).transpose()?;
                let notes: Vec<String> = client.call("settings_import_studio", json!({ "path": path })).await?;
                if json { print_json(&notes) } else { print(&(notes.join("\n") + "\n")) }.map(|()| ExitCode::SUCCESS)
            }
            Self::Mcp { cwd, trust, json } => mcp(client, client.folder(&cwd).await?, trust, json).await,
        }
    }
}

async fn test(client: &Client, id: String, json: bool) -> Result<ExitCode> {
    let patience = async {
        tokio::time::sleep(std::time::Duration::from_secs(10)).await;
        say("tiller: The agent has not answered yet. Press Ctrl-C to give up.");
        std::future::pending().await
    };
    let test = client.call::<AgentReport>("agents_test", json!({ "id": id }));
    let report = tokio::select! { report = test => report?, never = patience => never };
    report.warnings.iter().for_each(|warning| say(&format!("tiller: {warning}")));
    if json {
        return print_json(&report).map(|()| ExitCode::SUCCESS);
    }
    let mut rows = vec![["agent".into(), report.agent], ["protocolVersion".into(), "1".into()]];
    rows.extend(report.capabilities.into_iter().map(|name| ["capability".into(), name]));
    rows.extend(report.auth_methods.iter().map(|it| ["authMethod".into(), format!("{} ({})", it.id, it.name)]));
    rows.extend(report.mcp_servers.into_iter().map(|server| {
        let fate = server.skipped.map_or_else(|| "forwarded".into(), |why| format!("skipped. {why}"));
        ["mcpServer".into(), format!("{}: {fate}", server.server)]
    }));
    print_table(&rows).map(|()| ExitCode::SUCCESS)
}

async fn mcp(client: &Client, project: String, trust: bool, json: bool) -> Result<ExitCode> {
    let list = || client.call::<McpOverview>("mcp_list", json!({ "project": project }));
    let mut overview = list().await?;
    if trust {
        let file = overview.project.ok_or_else(|| Error::Usage(format!("{project} has no .mcp.json to trust.")))?;
        if let Some(problem) = file.problem {
            return Err(Error::Usage(problem));
        }
        client.call::<()>("mcp_trust", json!({ "project": project, "digest": file.digest })).await?;
        overview = list().await?;
    }
    let files = || [&overview.user].into_iter().chain(&overview.project);
    if json {
        print_json(&overview)?;
    } else {
        let rows = files().flat_map(|file| &file.servers).map(|server| {
            let fate = server.skipped.as_ref().map(|why| format!("skipped: {why}")).or(server.warning.clone());
            [server.name.clone(), server.summary.clone(), fate.unwrap_or_else(|| "ready".into())]
        });
        print_table(&rows.collect::<Vec<_>>())?;
    }
    for server in files().flat_map(|file| &file.servers).filter(|server| !server.ignored.is_empty()) {
        say(&format!("tiller: In the server {}, Tiller ignores {}.", server.name, server.ignored.join(", ")));
    }
    Ok(report_problems(&files().filter_map(|file| file.problem.clone()).collect::<Vec<_>>()))
}

async fn agents(client: &Client, json: bool) -> Result<ExitCode> {
    let list: AgentList = client.call("agents_list", json!({})).await?;
    if json {
        print_json(&list.agents)?;
    } else {
        let rows = list.agents.iter().map(|agent| [agent.model.clone(), agent.title.clone(), whereabouts(agent)]);
        print_table(&rows.collect::<Vec<_>>())?;
    }
    list.warnings.iter().for_each(|warning| say(&format!("tiller: {warning}")));
    Ok(report_problems(&list.problems))
}

/// A mistake in the settings sets the exit status, though the rest was listed.
fn report_problems(problems: &[String]) -> ExitCode {
    problems.iter().for_each(|problem| say(&format!("tiller: {problem}")));
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

fn whereabouts(agent: &AgentListing) -> String {
    if let Some(obstacle) = &agent.obstacle {
        return agent
            .install
            .as_ref()
            .map_or_else(|| obstacle.clone(), |install| format!("{obstacle} Install: {install}"));
    }
    match (agent.available, &agent.program, &agent.install) {
        (true, Some(program), _) => program.clone(),
        (true, None, _) => "built in".into(),
        (false, _, Some(install)) => format!("not installed: {install}"),
        (false, _, None) => "its command was not found".into(),
    }
}
