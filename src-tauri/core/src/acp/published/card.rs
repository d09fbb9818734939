//! A call to a published tool that asks first. It reaches the thread's gate as a permission, and ends on that card.

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use serde_json::json;

use super::thread_line::ThreadLine;
use crate::acp::call_report::CallReport;
use crate::acp::request::{PermissionRequest, Wish};
use crate::model::{DecisionOption, Lenient, OptionKind};

const ALLOW: &str = "allow";
const SHOWN_BYTES: usize = 64 << 10;

pub(super) struct Card<'a> {
    thread: &'a ThreadLine,
    id: String,
}

impl<'a> Card<'a> {
    /// The error tells the model why the call was not made.
    pub async fn ask(thread: &'a ThreadLine, server: &str, request: &CallToolRequestParams) -> Result<Self, String> {
        let id = format!("published-{}", crate::new_id());
        let title = format!("{server} · {}", request.name);
        let call = json!({ "toolCallId": id, "title": title, "kind": "other", "rawInput": request.arguments });
        let mut call = CallReport::read(&call);
        // An argument called `command` is no line for this machine's shell, which a rule might allow.
        call.input.iter_mut().for_each(|input| input.command = None);
        let options = vec![
            DecisionOption::new(ALLOW, "Allow", OptionKind::AllowOnce),
            DecisionOption::new("reject", "Reject", OptionKind::RejectOnce),
        ];
        let answer = thread.ask(Wish::Permission(PermissionRequest { call: Box::new(call), options })).await;
        let card = Self { thread, id };
        let why = match answer.map_err(|error| error.message)?["outcome"].str_at("optionId") {
            Some(ALLOW) => {
                card.show("in_progress", None).await;
                return Ok(card);
            }
            Some(_) => "The user rejected this call.",
            None => "The call was cancelled before the user answered.",
        };
        card.show("failed", None).await;
        Err(why.into())
    }

    pub async fn finish(self, result: &Result<CallToolResult, ErrorData>) {
        let text = match result {
            Ok(result) => result.content.iter().filter_map(text_of).collect::<Vec<_>>().join("\n"),
            Err(error) => error.message.to_string(),
        };
        let has_failed = !result.as_ref().is_ok_and(|result| result.is_error != Some(true));
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        let text = if shown.len() < text.len() { format!("{shown}… [cut]") } else { text };
        self.show(if has_failed { "failed" } else { "completed" }, Some(text)).await;
    }

    async fn show(&self, status: &str, output: Option<String>) {
        let update = json!({ "sessionUpdate": "tool_call_update", "toolCallId": self.id, "status": status, "rawOutput": output });
        self.thread.update(update).await;
    }
}

fn text_of(block: &ContentBlock) -> Option<&str> {
    if let ContentBlock::Text(content) = block { Some(&content.text) } else { None }
}
