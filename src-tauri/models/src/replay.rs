//! `session/load`: tells a client that keeps no transcript what was said.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{ContentChunk, SessionUpdate, ToolCallStatus};

use crate::client::Client;
use crate::history::Record;
use crate::project::Project;
use crate::{new_id, tools};

pub(crate) fn replay(records: &[Record], project: &Project, client: &Client) {
    let outcomes = records.iter().filter_map(|record| match record {
        Record::Outcome(outcome) => Some((&outcome.call, outcome)),
        _ => None,
    });
    let outcomes: HashMap<_, _> = outcomes.collect();
    for record in records {
        let message = new_id();
        let chunk = |content| ContentChunk::new(content).message_id(message.as_str());
        match record {
            Record::Prompt { content, .. } => {
                content.iter().for_each(|block| client.update(SessionUpdate::UserMessageChunk(chunk(block.clone()))));
            }
            Record::Reply(reply) => {
                if !reply.thought.is_empty() {
                    client.update(SessionUpdate::AgentThoughtChunk(ContentChunk::new(reply.thought.as_str().into())));
                }
                if !reply.text.is_empty() {
                    client.update(SessionUpdate::AgentMessageChunk(chunk(reply.text.as_str().into())));
                }
                for call in &reply.calls {
                    let outcome = outcomes.get(&call.id);
                    let failed = outcome.is_none_or(|outcome| outcome.failed);
                    let status = if failed { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
                    let content = outcome.iter().map(|outcome| outcome.text.as_str().into()).collect::<Vec<_>>();
                    client.update(SessionUpdate::ToolCall(tools::card(call, project).status(status).content(content)));
                }
            }
            Record::Outcome(_) | Record::Trim { .. } | Record::Withdrawal => {}
        }
    }
}
