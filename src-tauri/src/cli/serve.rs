//! Offering a local agent to other machines.

use std::process::ExitCode;

use tiller_core::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub async fn execute(self) -> Result<ExitCode> {
        match self {}
    }
}
