//! An agent's ways to sign in and out.

use std::collections::BTreeMap;
use std::ffi::OsString;

use agent_client_protocol::v1::schema::{AuthenticateRequest, LogoutRequest};
use serde_json::Value;

use super::error::AgentError;
use super::link::Connection;
use super::opening::Asides;
use super::remote_work::works_remotely;
use super::request::Incoming;
use crate::agents::Environment;
use crate::model::{AgentOffer, Lenient, SignInMethod};
use crate::{Error, Result};

/// What to run in a terminal in order to sign in.
pub(crate) struct SignInProgram {
    pub program: OsString,
    pub args: Vec<String>,
    pub environment: Environment,
}

pub(crate) fn offer_of(connection: &Connection) -> AgentOffer {
    AgentOffer {
        images: Some(connection.offers("promptCapabilities/image")),
        sign_in: connection.auth_methods().iter().filter_map(|method| describe(method, connection)).collect(),
        sign_out: connection.offers("auth/logout"),
        works_remotely: works_remotely(connection),
        steers: connection.steers(),
        forks: Some(connection.offers("sessionCapabilities/fork")),
    }
}

/// Signs in, unless that takes a program, which the caller then runs. The agent may ask the user something meanwhile,
/// such as to open a page.
pub(crate) async fn sign_in(
    connection: &Connection,
    method_id: String,
    asides: Asides,
) -> Result<Option<SignInProgram>, AgentError> {
    let method = connection.auth_methods().iter().find(|method| method["id"] == *method_id);
    let method = method.ok_or_else(|| AgentError::Refused("The agent does not offer that way to sign in.".into()))?;
    if let Some(program) = program_of(method, connection) {
        return Ok(Some(program));
    }
    let mut inbox = connection.inbox();
    let mut answer = connection.request(AuthenticateRequest::new(method_id));
    loop {
        tokio::select! {
            answer = &mut answer => return answer.map(|_| None),
            Some(message) = inbox.messages.recv() => match message {
                Incoming::Request(_) | Incoming::PageDone(_) => drop(asides.send(message)),
                // These belong to a session, and there is none yet.
                Incoming::Updates(_) | Incoming::Steered(_) | Incoming::Dropped(_) => {}
            },
        }
    }
}

pub(crate) async fn sign_out(connection: &Connection) -> Result<()> {
    let agent = &connection.launch.title;
    if !connection.offers("auth/logout") {
        return Err(Error::Usage(format!("{agent} cannot be signed out from here. Use its own command line.")));
    }
    connection.request(LogoutRequest::new()).await.map(drop).map_err(|error| error.failure(agent))
}

fn describe(method: &Value, connection: &Connection) -> Option<SignInMethod> {
    let id = method.string_at("id")?;
    let command = program_of(method, connection).map(|SignInProgram { program, args, .. }| {
        [program.to_string_lossy().into_owned()].into_iter().chain(args).collect::<Vec<_>>().join(" ")
    });
    let name = method.string_at("name").unwrap_or_else(|| id.clone());
    let can_run = command.is_some() || method["type"] != "terminal";
    can_run.then(|| SignInMethod { id, name, description: method.string_at("description"), command })
}

/// Agents describe a terminal sign-in in three ways. Only one that runs on this machine may name a program.
fn program_of(method: &Value, connection: &Connection) -> Option<SignInProgram> {
    let launch = &connection.launch;
    let own = launch.program().filter(|_| launch.remote_cwd().is_none())?;
    let meta = &method["_meta"];
    let older = &meta["terminal-auth"];
    let (program, mut args, source) = match [method, meta].into_iter().find(|each| each["type"] == "terminal") {
        Some(source) => (own.path.clone().into(), own.args.clone(), source),
        None => (older.str_at("command")?.into(), Vec::new(), older),
    };
    args.extend(source.parse_at::<Vec<String>>("args").unwrap_or_default());
    let mut environment = launch.environment();
    let added = source.parse_at::<BTreeMap<String, String>>("env").unwrap_or_default();
    environment.extend(added.into_iter().map(|(name, value)| (name.into(), value.into())));
    Some(SignInProgram { program, args, environment })
}
