//! The commands about agents.

use std::process::ExitCode;

use tiller_core::{AgentListing, Result, Tiller};

use super::open;
use super::output::{print_json, print_table, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List agents, and how to install the known ones that are missing
    Agents {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn execute(self) -> Result<ExitCode> {
        match self {
            Self::Agents { json } => agents(&open()?, json).await,
        }
    }
}

async fn agents(tiller: &Tiller, json: bool) -> Result<ExitCode> {
    let list = tiller.agents_list().await?;
    if json {
        print_json(&list.agents)?;
    } else {
        print_table(
            &list
                .agents
                .iter()
                .map(|agent| [agent.model.clone(), agent.title.clone(), whereabouts(agent)])
                .collect::<Vec<_>>(),
        )?;
    }
    list.problems.iter().for_each(|problem| say(&format!("tiller: {problem}")));
    Ok(if list.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

fn whereabouts(agent: &AgentListing) -> String {
    match (agent.available, &agent.program, &agent.install) {
        (true, Some(program), _) => program.clone(),
        (true, None, _) => "built in".into(),
        (false, _, Some(install)) => format!("not installed: {install}"),
        (false, _, None) => "its command was not found".into(),
    }
}
