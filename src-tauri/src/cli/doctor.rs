//! `tiller doctor`.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{Finding, Health, Place, Result, Role, ServiceStatus, installed_program};

use super::client::Client;
use super::output::{print_json, print_table};

#[derive(clap::Args)]
pub struct Doctor {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub async fn execute(self, place: Result<Place>) -> Result<ExitCode> {
        let mut findings = ask_service(place).await.unwrap_or_else(|error| {
            let text = format!("{error} If that does not help, run `tiller service stop` and try again.");
            vec![Finding::new("service", Health::Wrong, text)]
        });
        findings.push(window());
        if self.json {
            print_json(&findings)?;
        } else {
            let row = |Finding { subject, health, text }: &Finding| {
                [format!("{health:?}").to_lowercase(), subject.clone(), text.clone()]
            };
            print_table(&findings.iter().map(row).collect::<Vec<_>>())?;
        }
        let is_well = findings.iter().all(|finding| finding.health != Health::Wrong);
        Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

async fn ask_service(place: Result<Place>) -> Result<Vec<Finding>> {
    let client = Client::connect(place?, Role::Command).await?;
    let ServiceStatus { pid, version, .. } = client.call("service_status", json!({})).await?;
    let service = Finding::new("service", Health::Ok, format!("Tiller {version}, process {pid}"));
    Ok([service].into_iter().chain(client.call::<Vec<Finding>>("doctor_report", json!({})).await?).collect())
}

fn window() -> Finding {
    let without = "tiller-window is not beside this program. Install the desktop package, or use `tiller web on`.";
    match installed_program("tiller-window").ok().filter(|program| program.is_file()) {
        Some(program) => Finding::new("window", Health::Ok, program.display()),
        None => Finding::new("window", Health::Missing, without),
    }
}
