//! A turn: ask the model, run what it calls, and repeat until it has no more calls.

mod asking;
mod gauge;
mod patience;
mod steering;
mod summary;

use agent_client_protocol::v1::schema::{ContentBlock, NoticeSeverity, StopReason};
use tokio_util::sync::CancellationToken;

use self::asking::{Asker, Briefing};
use self::steering::Inbox;
pub(crate) use self::steering::{Steer, Steering, SteeringRequest};
use crate::history::{Call, History, Outcome, Record};
use crate::model::{Ending, Model};
use crate::tools::{Failure, Ran, Toolbox};
use crate::{Error, Provider, instructions};

const MAX_STEPS: usize = 200;
/// How many replies in a row may consist of nothing but malformed calls.
const MAX_MALFORMED_STEPS: usize = 3;

pub(crate) struct Conversation {
    pub toolbox: Toolbox,
    history: History,
    asker: Asker,
}

impl Conversation {
    pub fn new(history: History, toolbox: Toolbox, provider: Provider) -> Self {
        Self { asker: Asker::new(toolbox.client.clone(), provider), toolbox, history }
    }

    pub async fn turn(
        &mut self,
        model: &Model,
        content: Vec<ContentBlock>,
        inbox: Inbox,
        stop: &CancellationToken,
    ) -> Result<StopReason, Error> {
        let content = without_blanks(content).ok_or(Error::EmptyPrompt)?;
        self.history.catch_up().await?;
        self.history.add(Record::Prompt { content, steers: false })?;
        let Some(mut briefing) = stop.run_until_cancelled(self.prepare(model)).await else {
            return Ok(StopReason::Cancelled);
        };
        let mut malformed_steps = 0;
        for step in 1..=MAX_STEPS {
            let Some((mut reply, ending)) = self.asker.ask(model, &briefing, &mut self.history, stop).await? else {
                return Ok(StopReason::Cancelled);
            };
            if ending != Ending::Complete {
                // A call in a reply that was stopped may be missing its end.
                reply.calls.clear();
                reply.verbatim.clear();
            }
            let calls = self.history.add_reply(reply)?;
            match ending {
                Ending::MaxTokens => return Ok(StopReason::MaxTokens),
                // The protocol promises that a refused prompt is not part of the next.
                Ending::Refusal => return self.history.add(Record::Withdrawal).map(|()| StopReason::Refusal),
                Ending::Complete => {}
            }
            malformed_steps =
                if calls.is_empty() || self.run_calls(&calls, &inbox, stop).await? { 0 } else { malformed_steps + 1 };
            if !calls.is_empty() {
                stop.run_until_cancelled(self.asker.learn_loaded_size(model)).await;
            }
            if stop.is_cancelled() {
                return Ok(StopReason::Cancelled);
            } else if malformed_steps == MAX_MALFORMED_STEPS {
                return Err(Error::MalformedCalls);
            }
            let is_steered = step < MAX_STEPS && self.take_steering(&inbox)?;
            if calls.is_empty() && !is_steered {
                return Ok(self.finish());
            }
            // An MCP server may have changed its tools.
            let Some(tools) = stop.run_until_cancelled(self.toolbox.offer()).await else {
                return Ok(StopReason::Cancelled);
            };
            briefing = briefing.with_tools(tools);
        }
        Ok(StopReason::MaxTurnRequests)
    }

    async fn prepare(&mut self, model: &Model) -> Briefing {
        let takes_tools = self.asker.begin_turn(model, &self.history.context).await.takes_tools;
        let tools = if takes_tools { self.toolbox.offer().await } else { Vec::new() };
        Briefing::new(instructions::compose(&self.toolbox.project, &self.toolbox.client).await, tools)
    }

    /// In order, since a later call may rely on an earlier one. Tells whether any was well formed.
    async fn run_calls(&mut self, calls: &[Call], inbox: &Inbox, stop: &CancellationToken) -> Result<bool, Error> {
        let (mut any_sound, mut any_rejected) = (false, false);
        for call in calls {
            let Ran { result, saw } = self.toolbox.run(call, &self.history.context, stop).await;
            any_sound |= !matches!(result, Err(Failure::Malformed(_)));
            any_rejected |= matches!(result, Err(Failure::Rejected));
            let failed = result.is_err();
            let text = result.unwrap_or_else(|failure| failure.to_string());
            self.history.add(Record::Outcome(Outcome { call: call.id.clone(), text, failed, saw }))?;
        }
        if any_rejected {
            stop.run_until_cancelled(inbox.wait_for_reason()).await;
        }
        Ok(any_sound)
    }

    /// Only when the model is about to be asked again. Tells whether there was any.
    fn take_steering(&mut self, inbox: &Inbox) -> Result<bool, Error> {
        let mut any = false;
        for steer in inbox.take() {
            if let Some(content) = without_blanks(steer.content().to_vec()) {
                self.history.add(Record::Prompt { content, steers: true })?;
                steer.confirm();
                any = true;
            }
        }
        Ok(any)
    }

    fn finish(&self) -> StopReason {
        if self.history.context.awaits_first_reply() {
            self.toolbox.client.notice(NoticeSeverity::Warning, "The model gave no answer. Try asking again.");
        }
        StopReason::EndTurn
    }
}

/// Anthropic refuses a blank block. `None` if nothing else is left.
fn without_blanks(mut content: Vec<ContentBlock>) -> Option<Vec<ContentBlock>> {
    content.retain(|block| !matches!(block, ContentBlock::Text(block) if block.text.trim().is_empty()));
    Some(content).filter(|content| !content.is_empty())
}
