//! The shell: a window and a command line, both thin clients of `tiller-core`.

mod cli;
mod window;

use std::process::ExitCode;

use clap::Parser;
use tiller_core::Error;

fn main() -> ExitCode {
    if let Some(status) = tiller_core::run_helper() {
        return status;
    }
    let arguments = cli::Arguments::parse();
    let result = match arguments.command {
        Some(command) => cli::execute(command),
        None => window::open(arguments.folder),
    };
    result.unwrap_or_else(|error| {
        cli::say(&format!("tiller: {error}"));
        exit_status(&error)
    })
}

fn exit_status(error: &Error) -> ExitCode {
    match error {
        Error::Usage(_) => ExitCode::from(2),
        Error::Failed(_) => ExitCode::FAILURE,
    }
}
