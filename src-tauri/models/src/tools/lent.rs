//! The tools that work on a project, for lending to an agent on another machine.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::ToolKind;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::arguments::parse;
pub use super::failure::Failure;
pub use super::files::{File, FileCall, FileResult};
use super::finding::{self, Scope, Search};
use super::specs::BuiltIn;
use crate::denied_reads::DeniedReads;
use crate::project::Project;
pub use crate::seen::Seen;

const LENT: [BuiltIn; 5] =
    [BuiltIn::ListFiles, BuiltIn::Search, BuiltIn::ReadFile, BuiltIn::WriteFile, BuiltIn::EditFile];
const WHERE: &str = "The project is on the user's machine, not on yours. Paths are relative to its root.";

pub enum LentCall {
    File(FileCall),
    Find(FindCall),
}

/// `list_files` or `search`.
pub struct FindCall {
    query: Query,
}

enum Query {
    List(Scope),
    Search(Search),
}

pub fn tools() -> Vec<Tool> {
    let describe = |tool: BuiltIn| {
        let spec = tool.spec();
        let writes = tool.kind() == ToolKind::Edit;
        let review = if writes { " The user reviews it first." } else { "" };
        let schema: JsonObject = spec.schema.as_object().cloned().unwrap_or_default();
        Tool::new(spec.name, format!("{}{review} {WHERE}", spec.description), schema)
            .with_annotations(ToolAnnotations::new().read_only(!writes))
    };
    LENT.map(describe).into()
}

impl LentCall {
    /// `None` if no such tool is lent.
    pub fn parse(name: &str, arguments: &Value) -> Option<Result<Self, Failure>> {
        let tool = BuiltIn::named(name).filter(|tool| LENT.contains(tool))?;
        let schema = tool.spec().schema;
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(missing) = required.find(|argument| arguments[argument].is_null()) {
            return Some(Err(Failure::Malformed(format!("The argument {missing} is missing."))));
        }
        let find = |query| Self::Find(FindCall { query });
        Some(match tool {
            BuiltIn::ListFiles => parse(arguments).map(Query::List).map(find),
            BuiltIn::Search => parse(arguments).map(Query::Search).map(find),
            _ => FileCall::new(tool, arguments).map(Self::File),
        })
    }
}

impl FindCall {
    /// Where the model asked to look, if not everywhere.
    pub fn path(&self) -> Option<&Path> {
        match &self.query {
            Query::List(scope) => scope.path(),
            Query::Search(search) => search.scope.path(),
        }
    }

    /// Blocks until it is done or `stop` is cancelled.
    pub fn run(self, folder: PathBuf, denied: &DeniedReads, stop: &CancellationToken) -> Result<String, Failure> {
        let project = Project::open(folder, &[]).map_err(|error| Failure::Failed(error.to_string()))?;
        match self.query {
            Query::List(scope) => finding::list_files(&project, scope, stop),
            Query::Search(search) => finding::search(&project, search, denied, stop),
        }
    }
}
