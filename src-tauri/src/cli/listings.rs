//! The commands that only read.

use std::process::ExitCode;

use tiller_core::{AgentListing, Result, Tiller};

use super::output::{print, print_json, print_table, say};

pub async fn threads(tiller: &Tiller, json: bool) -> Result<ExitCode> {
    let threads = tiller.threads_list().await?;
    if json {
        print_json(&threads)?;
    } else if threads.is_empty() {
        say("No threads yet. Try: tiller run --model acp:demo hello");
    } else {
        let rows =
            threads.into_iter().map(|thread| [thread.id, thread.model.unwrap_or_default(), thread.cwd, thread.title]);
        print_table(&rows.collect::<Vec<_>>())?;
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn show(tiller: &Tiller, id: &str, json: bool) -> Result<ExitCode> {
    let entries = tiller.transcript(id).await?;
    if json {
        print_json(&entries)?;
    } else {
        let title = tiller.snapshot(id).await?.state.summary.title;
        print(&format!("# {title}\n\n{}\n", tiller_core::to_markdown(&entries).trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn agents(tiller: &Tiller, json: bool) -> Result<ExitCode> {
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
