//! The command line. None of it needs a display.

mod agents;
mod approval;
mod client;
mod delivery;
mod doctor;
mod feed;
mod interrupts;
mod message;
mod mirror;
mod output;
mod progress;
mod questioning;
mod race;
mod review;
mod run;
mod serve;
mod service;
mod terms;
mod threads;
mod trust;
mod turns;
mod watch;
mod web;
mod window;
mod worktree;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tiller_core::{Error, Home, Host, Place, Result, Role};
use tokio::runtime::Builder;

use self::client::Client;
use self::output::{print, say};

const AFTER_HELP: &str = "\
With no command, Tiller opens its window, or brings forward the one that is open.

Examples:
  tiller .                              Open the window on this folder
  tiller run --model acp:demo hello     Try the scripted agent, which needs no account
  tiller run --continue 'go on'         Continue this folder's latest thread
  tiller run --detach 'fix the tests'   Leave a turn running, for `tiller attach` or any window
  git diff | tiller run review -        Send stdin with the message
  tiller search retry backoff           Find messages that hold both words
  tiller show ID > thread.md            Export a thread
  tiller --host me@desk code/app        Open the window on a project of another machine

Settings and threads live in the platform's usual folders, or in TILLER_HOME if it is set.
Exit status: 0 done, 1 failed, 2 wrong usage or settings, 130 cancelled.";

/// Alone, each of these has always opened the folder of that name.
const ALSO_FOLDERS: [&str; 13] = [
    "answer",
    "api",
    "attach",
    "blame",
    "check",
    "commit",
    "completions",
    "doctor",
    "questions",
    "race",
    "service",
    "stop",
    "web",
];

/// A desktop app for working with coding agents.
#[derive(Parser)]
#[command(
    name = "tiller",
    version,
    override_usage = "tiller [--host <USER@HOST>] [FOLDER]\n       tiller [--host <USER@HOST>] <COMMAND>",
    after_help = AFTER_HELP
)]
struct Arguments {
    /// Work with the Tiller on that machine, through ssh
    #[arg(long, value_name = "USER@HOST", global = true)]
    host: Option<Host>,
    /// Open the window on this project
    folder: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run one turn, and print the reply as it streams
    Run(run::Run),
    /// Give one task to several agents, each in a worktree, and keep the best
    Race(race::Race),
    #[command(flatten)]
    Turns(turns::Command),
    #[command(flatten)]
    Threads(threads::Command),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Delivery(delivery::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// Show and trust what a project's .tiller/project.json and .mcp.json would run
    Trust(trust::Trust),
    /// Let browsers and phones in
    Web(web::Web),
    #[command(flatten)]
    Service(service::Command),
    #[command(flatten)]
    Serve(serve::Command),
    /// Say what is missing or wrong on this machine, and how to put it right
    Doctor(doctor::Doctor),
    /// Print a script with which a shell completes Tiller's commands
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

pub fn run() -> ExitCode {
    let result = match folder_named_like_a_command() {
        Some(folder) => window::open(None, Some(folder)),
        None => match Arguments::parse() {
            Arguments { host, folder, command: None } => window::open(host, folder),
            Arguments { host, folder: None, command: Some(command) } => {
                execute(command, host.clone()).map_err(|error| with_hints_for(host, error))
            }
            Arguments { folder: Some(folder), .. } => Err(Error::Usage(format!(
                "A command goes first, and \"{folder}\" is none. `tiller --help` lists them."
            ))),
        },
    };
    result.unwrap_or_else(|error| {
        say(&format!("tiller: {error}"));
        if matches!(error, Error::Usage(_)) { ExitCode::from(2) } else { ExitCode::FAILURE }
    })
}

/// The service names commands as they would be typed on its own machine.
fn with_hints_for(host: Option<Host>, error: Error) -> Error {
    let Some(host) = host else { return error };
    let from_here = |text: String| text.replace("`tiller ", &format!("`tiller --host {host} "));
    match error {
        Error::Usage(text) => Error::Usage(from_here(text)),
        Error::Failed(text) => Error::Failed(from_here(text)),
        other => other,
    }
}

fn folder_named_like_a_command() -> Option<String> {
    let [only] = std::env::args_os().skip(1).collect::<Vec<_>>().try_into().ok()?;
    only.into_string().ok().filter(|name| ALSO_FOLDERS.contains(&name.as_str()) && std::path::Path::new(name).is_dir())
}

fn execute(command: Command, host: Option<Host>) -> Result<ExitCode> {
    // Printing blocks, so a command that follows the service needs a further thread. The others start quicker with none.
    let runtime = match command {
        Command::Serve(_) => Builder::new_multi_thread().enable_all().build(),
        Command::Run(_) | Command::Race(_) | Command::Turns(_) | Command::Service(_) => {
            Builder::new_multi_thread().worker_threads(1).enable_all().build()
        }
        _ => Builder::new_current_thread().enable_all().build(),
    };
    let runtime = runtime.map_err(|error| Error::Failed(format!("Tiller cannot start: {error}.")))?;
    let place = || host.clone().map_or_else(|| Home::locate().map(Place::Here), |host| Ok(Place::Host(host)));
    let client = async || Client::connect(place()?, Role::Command).await;
    let result = runtime.block_on(async {
        match command {
            Command::Run(run) => run.execute(place()).await,
            Command::Race(race) => race.execute(place()?).await,
            Command::Turns(command) => command.execute(client().await?).await,
            Command::Threads(command) => command.execute(&client().await?).await,
            Command::Review(command) => command.execute(&client().await?).await,
            Command::Delivery(command) => command.execute(&client().await?).await,
            Command::Agents(command) => command.execute(&client().await?).await,
            Command::Trust(trust) => trust.execute(&client().await?).await,
            Command::Web(web) => web.execute(&client().await?).await,
            Command::Service(command) => command.execute(place()?).await,
            Command::Serve(command) => command.execute(place()?).await,
            Command::Doctor(doctor) => doctor.execute(place()).await,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "tiller", &mut script);
                print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
            }
        }
    });
    // A read of stdin may still be waiting, and cannot be cancelled.
    runtime.shutdown_background();
    result
}
