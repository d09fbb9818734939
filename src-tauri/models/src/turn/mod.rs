//! A turn: ask the model, run what it calls, and repeat until it has no more calls.

mod asking;
mod gauge;

use agent_client_protocol::v1::schema::{ContentBlock, NoticeSeverity, StopReason};
use tokio_util::sync::CancellationToken;

use self::asking::Briefing;
use self::gauge::Gauge;
use crate::catalogue::Profile;
use crate::history::{Call, History, Outcome, Record, Reply};
use crate::model::{Ending, Model, Reasoning};
use crate::tools::{Failure, Toolbox};
use crate::{Error, instructions, new_id};

const MAX_STEPS: usize = 200;
/// How many replies in a row may consist of nothing but malformed calls.
const MAX_MALFORMED_STEPS: usize = 3;

pub(crate) struct Conversation {
    pub toolbox: Toolbox,
    history: History,
    profile: Profile,
    reasoning: Reasoning,
    gauge: Gauge,
}

impl Conversation {
    pub fn new(history: History, toolbox: Toolbox) -> Self {
        Self { toolbox, history, profile: Profile::default(), reasoning: Reasoning::default(), gauge: Gauge::default() }
    }

    pub async fn turn(
        &mut self,
        model: &Model,
        mut content: Vec<ContentBlock>,
        stop: &CancellationToken,
    ) -> Result<StopReason, Error> {
        // Anthropic refuses a blank block.
        content.retain(|block| !matches!(block, ContentBlock::Text(block) if block.text.trim().is_empty()));
        if content.is_empty() {
            return Err(Error::EmptyPrompt);
        }
        self.history.catch_up().await?;
        self.history.add(Record::Prompt { content })?;
        let Some(briefing) = stop.run_until_cancelled(self.prepare(model)).await else {
            return Ok(StopReason::Cancelled);
        };
        let mut malformed_steps = 0;
        for _ in 0..MAX_STEPS {
            let Some((mut reply, ending)) = self.ask(model, &briefing, stop).await? else {
                return Ok(StopReason::Cancelled);
            };
            if ending != Ending::Complete {
                // A call in a reply that was stopped may be missing its end.
                reply.calls.clear();
            }
            let calls = self.keep(reply)?;
            match ending {
                Ending::MaxTokens => return Ok(StopReason::MaxTokens),
                // The protocol promises that a refused prompt is not part of the next.
                Ending::Refusal => return self.history.add(Record::Withdrawal).map(|()| StopReason::Refusal),
                Ending::Complete if calls.is_empty() => return Ok(self.finish()),
                Ending::Complete => {}
            }
            malformed_steps = if self.run_calls(&calls, stop).await? { 0 } else { malformed_steps + 1 };
            if stop.is_cancelled() {
                return Ok(StopReason::Cancelled);
            } else if malformed_steps == MAX_MALFORMED_STEPS {
                return Err(Error::MalformedCalls);
            }
        }
        Ok(StopReason::MaxTurnRequests)
    }

    async fn prepare(&mut self, model: &Model) -> Briefing {
        // A local server knows the size only once it has loaded the model, so keep asking.
        if self.profile.context.is_none() {
            self.profile = model.profile().await;
        }
        let tools = self.toolbox.offer().await;
        Briefing::new(instructions::compose(&self.toolbox.project, &self.toolbox.client).await, tools)
    }

    /// Stores a reply, unless it is empty, which providers would refuse to be sent.
    fn keep(&mut self, mut reply: Reply) -> Result<Vec<Call>, Error> {
        if reply.text.trim().is_empty() && reply.calls.is_empty() {
            return Ok(Vec::new());
        }
        let mut calls: Vec<Call> = Vec::new();
        for mut call in reply.calls {
            // Some local servers leave ids out or repeat them; the client and the next provider need sound ones.
            let taken = self.history.context.has_call(&call.id) || calls.iter().any(|other| other.id == call.id);
            if taken || !is_identifier(&call.id) {
                call.id = new_id();
            }
            if !is_identifier(&call.name) {
                call.name = "invalid_name".into();
            }
            calls.push(call);
        }
        reply.calls = calls.clone();
        self.history.add(Record::Reply(reply)).map(|()| calls)
    }

    /// In order, since a later call may rely on an earlier one. Tells whether any was well formed.
    async fn run_calls(&mut self, calls: &[Call], stop: &CancellationToken) -> Result<bool, Error> {
        let mut any_sound = false;
        for call in calls {
            let result = self.toolbox.run(call, stop).await;
            any_sound |= !matches!(result, Err(Failure::Malformed(_)));
            let (failed, text) = (result.is_err(), result.unwrap_or_else(|failure| failure.to_string()));
            self.history.add(Record::Outcome(Outcome { call: call.id.clone(), text, failed }))?;
        }
        Ok(any_sound)
    }

    fn finish(&self) -> StopReason {
        if self.history.context.awaits_first_reply() {
            self.toolbox.client.notice(NoticeSeverity::Warning, "The model gave no answer. Try asking again.");
        }
        StopReason::EndTurn
    }
}

fn is_identifier(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
