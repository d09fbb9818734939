//! A call as the user sees it, and the question whether it may go ahead.

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, SessionUpdate,
    ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields, ToolKind,
};

use super::failure::Failure;
use super::specs::BuiltIn;
use crate::client::Client;
use crate::history::Call;
use crate::project::Project;

const ONCE: &str = "allow_once";
const ALWAYS: &str = "allow_always";
const REJECT: &str = "reject_once";

/// Copes with any arguments, since malformed calls are shown too.
pub(crate) fn card(call: &Call, project: &Project) -> ToolCall {
    let text = |name: &str| call.arguments[name].as_str();
    let tool = BuiltIn::named(&call.name);
    let path = text("path").map(|path| project.absolute(path));
    let shown =
        path.as_deref().map(|path| project.relative(path).display().to_string()).filter(|path| !path.is_empty());
    let title = match tool {
        Some(BuiltIn::ReadFile) => shown.map(|path| format!("Read {path}")),
        Some(BuiltIn::WriteFile) => shown.map(|path| format!("Write {path}")),
        Some(BuiltIn::EditFile) => shown.map(|path| format!("Edit {path}")),
        Some(BuiltIn::ListFiles) => Some(format!("List {}", shown.as_deref().unwrap_or("files"))),
        Some(BuiltIn::Search) => text("pattern").map(|pattern| format!("Search for {pattern}")),
        Some(BuiltIn::Shell) => text("command").map(str::to_owned),
        Some(BuiltIn::UpdatePlan) => Some("Update the plan".into()),
        None => None,
    };
    let kind = tool.map_or(ToolKind::Other, BuiltIn::kind);
    let file = path.filter(|_| matches!(kind, ToolKind::Read | ToolKind::Edit));
    ToolCall::new(call.id.clone(), title.unwrap_or_else(|| call.name.clone()))
        .name(call.name.clone())
        .kind(kind)
        .locations(file.into_iter().map(ToolCallLocation::new).collect::<Vec<_>>())
        .raw_input(call.arguments.clone())
}

pub(super) struct Card {
    client: Client,
    call: ToolCall,
}

#[derive(PartialEq, Eq)]
pub(super) enum Allowed {
    Once,
    Always,
}

impl Card {
    pub fn announce(client: &Client, call: ToolCall) -> Self {
        client.update(SessionUpdate::ToolCall(call.clone()));
        Self { client: client.clone(), call }
    }

    pub fn show(&mut self, content: ToolCallContent) {
        self.call.content = vec![content];
        self.update(ToolCallUpdateFields::new().content(self.call.content.clone()));
    }

    pub fn start(&self) {
        self.update(ToolCallUpdateFields::new().status(ToolCallStatus::InProgress));
    }

    /// A diff or a terminal says more than the text for the model would, unless something went wrong.
    pub fn finish(mut self, result: &Result<String, Failure>) {
        let (status, text) = match result {
            Ok(text) => (ToolCallStatus::Completed, self.call.content.is_empty().then(|| text.clone())),
            Err(Failure::Exited(_) | Failure::Rejected | Failure::Cancelled) => (ToolCallStatus::Failed, None),
            Err(failure) => (ToolCallStatus::Failed, Some(failure.to_string())),
        };
        let content = text.map(|text| {
            self.call.content.push(text.into());
            self.call.content.clone()
        });
        self.update(ToolCallUpdateFields::new().status(status).content(content));
    }

    pub async fn ask_permission(&self) -> Result<Allowed, Failure> {
        let offers_always = self.call.kind == ToolKind::Edit;
        let options = [
            Some(PermissionOption::new(ONCE, "Allow", PermissionOptionKind::AllowOnce)),
            offers_always
                .then(|| PermissionOption::new(ALWAYS, "Always allow edits", PermissionOptionKind::AllowAlways)),
            Some(PermissionOption::new(REJECT, "Reject", PermissionOptionKind::RejectOnce)),
        ];
        let options = options.into_iter().flatten().collect();
        let request = RequestPermissionRequest::new(self.client.session.clone(), self.call.clone().into(), options);
        match self.client.connection.send_request(request).block_task().await?.outcome {
            RequestPermissionOutcome::Selected(choice) => match &*choice.option_id.0 {
                ONCE => Ok(Allowed::Once),
                ALWAYS if offers_always => Ok(Allowed::Always),
                _ => Err(Failure::Rejected),
            },
            _ => Err(Failure::Cancelled),
        }
    }

    fn update(&self, fields: ToolCallUpdateFields) {
        self.client.update(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(self.call.tool_call_id.clone(), fields)));
    }
}
