//! Greets local clients, and makes way for one that is newer or in another container.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::{SinkExt, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use tokio_util::codec::{Framed, LinesCodec};
use tokio_util::sync::CancellationToken;

use super::descent::is_agents;
use super::session::Sessions;
use crate::link::start_service;
use crate::os::socket::{Accepted, peer_process};
use crate::os::{ADOPTER, Environment, confinement, own_program};
use crate::service::Tiller;
use crate::thread::{Caller, Hold};
use crate::wire::{Build, Greeting, Hello, MAX_CALL_BYTES, Role, Welcome};
use crate::{Error, Result, new_id};

const TIME_TO_GREET: Duration = Duration::from_secs(30);
/// A queued message begins its turn within this time of the last one's end.
const BETWEEN_TURNS: Duration = Duration::from_millis(300);
const OUTDATED: &str = "An older Tiller is still at work in the background. This one takes over once no turn runs.";
const APART: &str = "Tiller's service runs in another container or namespace, and starts agents there.";

type Lines = Framed<Accepted, LinesCodec>;

pub(super) struct Reception {
    tiller: Tiller,
    sessions: Sessions,
    build: Build,
    confinement: String,
    /// The processes of the connected `tiller run`s, which may start supervisors too.
    runs: Mutex<HashSet<u32>>,
    /// A newer `tiller`, which waits for the turns to end.
    successor: Mutex<Option<PathBuf>>,
    is_outdated: CancellationToken,
    makes_way: CancellationToken,
    is_closed: AtomicBool,
}

impl Reception {
    pub fn new(tiller: Tiller, sessions: Sessions) -> Self {
        Self {
            build: Build::of(&own_program().unwrap_or_default()),
            confinement: confinement(),
            runs: Mutex::default(),
            successor: Mutex::default(),
            is_outdated: CancellationToken::new(),
            makes_way: CancellationToken::new(),
            is_closed: false.into(),
            tiller,
            sessions,
        }
    }

    /// `notices` are for this client alone.
    pub fn receive(self: &Arc<Self>, client: Accepted, notices: Vec<String>) {
        let reception = self.clone();
        self.sessions.spawn(async move {
            if let Err(error) = reception.serve(client, notices).await {
                tracing::debug!(%error, "a client left before it was greeted");
            }
        });
    }

    pub async fn has_made_way(&self) {
        let between_turns = async {
            self.is_outdated.cancelled().await;
            self.tiller.services().board.work().stays_empty(BETWEEN_TURNS).await;
        };
        self.makes_way.run_until_cancelled(between_turns).await;
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }

    /// Browsers cannot start it, and an older window would start its own again.
    pub fn start_successor(&self) {
        if let Some(Err(error)) = self.successor.lock().take().map(|program| start_service(&program, false)) {
            tracing::warn!(%error, "the newer service was not started");
        }
    }

    async fn serve(&self, client: Accepted, notices: Vec<String>) -> io::Result<()> {
        let process = peer_process(&client);
        let mut lines = lines(client);
        let hello = hear_hello(&mut lines).await?;
        let mut caller = Caller { is_apart: hello.confinement != self.confinement, ..Caller::new(hello.role) };
        if let Some(process) = process {
            let runs = self.runs.lock().clone();
            caller.is_agents = tokio::task::spawn_blocking(move || is_agents(process, &runs)).await?;
        }
        let mut welcome = Welcome { notices, ..Welcome::default() };
        if self.is_closed.load(Ordering::SeqCst) || self.gives_way_to(&hello, caller, &mut welcome) {
            self.makes_way.cancel();
            return greet(&mut lines, &Greeting::MakingWay).await;
        }
        let _hold = self.hold_for(caller.role);
        let services = self.tiller.services();
        welcome.has_window = services.audience.has(Role::Window);
        let mut environment: Environment = hello.environment.into_iter().filter(|(name, _)| name != ADOPTER).collect();
        welcome.adopts_at = (caller.is_apart && caller.role == Role::Run).then(|| format!("run-{}.sock", new_id()));
        let adopter = welcome.adopts_at.as_ref().map(|name| services.home.locks().join(name));
        environment.extend(adopter.clone().map(|socket| (ADOPTER.into(), socket.into())));
        let run = process.filter(|_| caller.role == Role::Run);
        self.runs.lock().extend(run);

        let tiller = self.tiller.for_caller(caller, Some(environment));
        if !matches!(caller.role, Role::Run | Role::Onlooker) {
            let threads = tiller.threads().clone();
            tokio::spawn(async move {
                if let Err(error) = threads.pick_up().await {
                    tracing::warn!(%error, "turns that went on were not picked up");
                }
            });
        }
        let session = self.sessions.open(tiller);
        session.say_first(serde_json::to_string(&Greeting::Welcome(welcome))?);
        let (answers, calls) = SinkExt::<Arc<str>>::sink_map_err(lines, io::Error::other).split();
        session.run(calls.map_err(io::Error::other).boxed(), Box::pin(answers), CancellationToken::new()).await;
        self.runs.lock().retain(|process| Some(*process) != run);
        adopter.map_or(Ok(()), std::fs::remove_file)
    }

    fn gives_way_to(&self, hello: &Hello, caller: Caller, welcome: &mut Welcome) -> bool {
        if caller.is_agents || caller.role == Role::Onlooker {
            return false;
        }
        let board = &self.tiller.services().board;
        let is_newer = hello.build > self.build;
        // Only a start looks into signs of damage.
        let wants_fresh_start = caller.is_apart || self.tiller.services().store.is_suspect();
        if (wants_fresh_start && board.uses().is_empty()) || (is_newer && !caller.is_apart && board.work().is_empty()) {
            return true;
        }
        if is_newer && !caller.is_apart {
            *self.successor.lock() = Some(hello.program.clone());
            self.is_outdated.cancel();
            welcome.notices.push(OUTDATED.into());
        }
        welcome.notices.extend((caller.is_apart && caller.role.is_viewer()).then(|| APART.into()));
        false
    }

    /// A viewer can connect again to a newer service. A command would fail.
    fn hold_for(&self, role: Role) -> Option<Hold> {
        let board = &self.tiller.services().board;
        match role {
            Role::Onlooker => None,
            Role::Command | Role::Run => Some(board.hold_at_work()),
            Role::Window | Role::Program | Role::Browser => Some(board.hold_in_use()),
        }
    }
}

/// Tells the starter why there is no service.
pub(super) async fn refuse(starter: Option<Accepted>, error: Error) -> Error {
    if let Some(mut lines) = starter.map(lines)
        && hear_hello(&mut lines).await.is_ok()
    {
        // If it has gone, the log has the error.
        greet(&mut lines, &Greeting::Refused(error.clone())).await.ok();
    }
    error
}

fn lines(client: Accepted) -> Lines {
    Framed::new(client, LinesCodec::new_with_max_length(MAX_CALL_BYTES))
}

async fn hear_hello(lines: &mut Lines) -> Result<Hello, io::Error> {
    let line = tokio::time::timeout(TIME_TO_GREET, lines.next()).await?.ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(serde_json::from_str(&line.map_err(io::Error::other)?)?)
}

async fn greet(lines: &mut Lines, greeting: &Greeting) -> io::Result<()> {
    lines.send(serde_json::to_string(greeting)?).await.map_err(io::Error::other)
}
