//! `tiller trust`: shows and trusts what a project's own files would run.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use tiller_core::{Error, McpOverview, ProjectFile, Result};

use super::client::Client;
use super::output::{print_json, print_table, say};

#[derive(clap::Args)]
pub struct Trust {
    /// The project
    folder: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Trusted {
    file: &'static str,
    /// The key of a command, or the name of a server.
    name: String,
    runs: String,
}

impl Trust {
    /// If either file has a mistake, neither is trusted.
    pub async fn execute(self, client: &Client) -> Result<ExitCode> {
        let project = client.folder(&self.folder).await?;
        let commands: ProjectFile = client.call("project_file", json!({ "project": project })).await?;
        let servers = client.call::<McpOverview>("mcp_list", json!({ "project": project })).await?.project;
        if let Some(problem) = commands.problem.or_else(|| servers.as_ref()?.problem.clone()) {
            return Err(Error::Usage(problem));
        }
        let named = [("setup", commands.setup), ("check", commands.check)].into_iter();
        let mut trusted: Vec<_> = named
            .filter_map(|(name, runs)| Some(Trusted { file: ".tiller/project.json", name: name.into(), runs: runs? }))
            .collect();
        if !trusted.is_empty() {
            client.call::<()>("project_trust", json!({ "project": project, "digest": commands.digest })).await?;
        }
        if let Some(file) = servers {
            client.call::<()>("mcp_trust", json!({ "project": project, "digest": file.digest })).await?;
            let servers = file.servers.into_iter();
            trusted.extend(servers.map(|server| Trusted {
                file: ".mcp.json",
                name: server.name,
                runs: server.summary,
            }));
        }
        if trusted.is_empty() {
            say(&format!("{project} has no .tiller/project.json or .mcp.json that would run anything."));
        } else {
            say("Trusted, for as long as these files stay as they are:");
        }
        if self.json {
            print_json(&trusted)?;
        } else {
            print_table(&trusted.into_iter().map(|row| [row.file.into(), row.name, row.runs]).collect::<Vec<_>>())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
