//! What an agent asks of Tiller. A request that makes no sense is answered here, and never reaches a thread.

use std::path::PathBuf;

use agent_client_protocol::ErrorCode;
use serde_json::Value;
use tiller_models::DeniedReads;

use super::call_report::{CallReport, variables};
use super::form::read_form;
use super::reply::Reply;
use super::series::Series;
use crate::model::{DecisionOption, Form, Lenient, OptionKind};

/// What a thread gets from its agent.
pub(crate) enum Incoming {
    Updates(Series),
    Request(Box<Request>),
    /// The page of the URL elicitation with this id has done its job.
    PageDone(String),
    /// A message was past a limit. The sentence says which.
    Dropped(String),
    Steered(Steered),
}

/// What came of a message that was sent into the running turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Steered {
    Taken,
    /// The agent has not kept it.
    Declined,
    Unknown,
}

pub(crate) struct Request {
    pub wish: Wish,
    pub asker: Asker,
    pub reply: Reply,
}

/// Where the one who asks stands.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Asker {
    /// The user lets it use this machine's files and terminals, so its paths are this machine's.
    pub has_local_access: bool,
    pub is_remote: bool,
}

pub(crate) enum Wish {
    Permission(PermissionRequest),
    Read(ReadRequest),
    Write(WriteRequest),
    Run(RunRequest),
    Terminal {
        id: String,
        verb: TerminalVerb,
    },
    /// For Tiller's own search tool, which reads too many files to ask about each.
    DeniedReads,
    Form(FormRequest),
}

pub(crate) struct PermissionRequest {
    pub call: Box<CallReport>,
    pub options: Vec<DecisionOption>,
}

pub(crate) struct ReadRequest {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub limit: Option<usize>,
}

pub(crate) struct WriteRequest {
    pub path: PathBuf,
    pub content: String,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct RunRequest {
    pub command: String,
    pub args: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    pub output_limit: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum TerminalVerb {
    Output,
    WaitForExit,
    Kill,
    Release,
}

pub(crate) struct FormRequest {
    pub form: Form,
    pub page_id: Option<String>,
}

impl Asker {
    /// Publishing the project to a remote agent lets it read and write there through Tiller's tools.
    pub(super) const PROJECT_TOOLS: Self = Self { has_local_access: true, is_remote: true };
}

impl Incoming {
    /// `None` if the request has been refused.
    pub(super) fn request(method: &str, params: &Value, asker: Asker, reply: Reply) -> Option<Self> {
        match Wish::read(method, params, asker) {
            Some(Ok(mut wish)) => {
                if let (Wish::Permission(permission), Some(subagent)) = (&mut wish, reply.subagent()) {
                    permission.call.ascribe_to(subagent);
                }
                return Some(Self::Request(Box::new(Request { wish, asker, reply })));
            }
            Some(Err(why)) => reply.fail(ErrorCode::INVALID_PARAMS, why),
            None => reply.unknown_method(),
        }
        None
    }
}

impl Wish {
    pub fn may_change_files(&self) -> bool {
        matches!(self, Self::Permission(_) | Self::Write(_) | Self::Run(_))
    }

    /// A form may be about signing in, before the agent has read the prompt.
    pub fn acts_on_prompt(&self) -> bool {
        !matches!(self, Self::Form(_))
    }

    /// `None` for a method that this asker was not offered.
    fn read(method: &str, params: &Value, asker: Asker) -> Option<Result<Self, &'static str>> {
        let terminal = |verb| Ok(Self::Terminal { id: params.string_at("terminalId").unwrap_or_default(), verb });
        Some(match method {
            "session/request_permission" => Ok(Self::Permission(permission(params))),
            "elicitation/create" => read_form(params)
                .map(|form| Self::Form(FormRequest { form, page_id: params.string_at("elicitationId") })),
            _ if !asker.has_local_access => return None,
            "fs/read_text_file" => path(params).map(|path| {
                Self::Read(ReadRequest { path, line: params.parse_at("line"), limit: params.parse_at("limit") })
            }),
            "fs/write_text_file" => write(params).map(Self::Write),
            "terminal/create" => {
                run(params).map(Self::Run).ok_or("The request needs a command, and arguments that are text.")
            }
            "terminal/output" => terminal(TerminalVerb::Output),
            "terminal/wait_for_exit" => terminal(TerminalVerb::WaitForExit),
            "terminal/kill" => terminal(TerminalVerb::Kill),
            "terminal/release" => terminal(TerminalVerb::Release),
            DeniedReads::METHOD => Ok(Self::DeniedReads),
            _ => return None,
        })
    }
}

fn permission(params: &Value) -> PermissionRequest {
    let options = params.items_at("options").iter().filter_map(|option| {
        let id = option.string_at("optionId")?;
        let name = option.string_at("name").unwrap_or_else(|| id.clone());
        Some(DecisionOption { id, name, kind: option.parse_at("kind").unwrap_or(OptionKind::Other) })
    });
    PermissionRequest { call: Box::new(CallReport::read(&params["toolCall"])), options: options.collect() }
}

fn path(params: &Value) -> Result<PathBuf, &'static str> {
    params.str_at("path").filter(|path| !path.is_empty()).map(PathBuf::from).ok_or("The request needs a path.")
}

fn write(params: &Value) -> Result<WriteRequest, &'static str> {
    let path = path(params)?;
    Ok(WriteRequest { path, content: params.string_at("content").ok_or("The request needs the file's content.")? })
}

fn run(params: &Value) -> Option<RunRequest> {
    Some(RunRequest {
        command: params.string_at("command").filter(|command| !command.trim().is_empty())?,
        args: params.items_at("args").iter().map(|arg| arg.as_str().map(str::to_owned)).collect::<Option<_>>()?,
        variables: variables(&params["env"]),
        folder: params.str_at("cwd").map(PathBuf::from),
        output_limit: params.parse_at("outputByteLimit"),
    })
}
