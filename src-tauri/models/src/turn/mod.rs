//! A turn: ask the model, run what it calls, and repeat until it has no more calls.

mod asking;
mod gauge;

use agent_client_protocol::v1::schema::{ContentBlock, NoticeSeverity, StopReason};
use tokio_util::sync::CancellationToken;

use self::asking::{Asker, Briefing};
use crate::history::{Call, History, Outcome, Record};
use crate::model::{Ending, Model};
use crate::tools::{Failure, Ran, Toolbox};
use crate::{Error, instructions};

const MAX_STEPS: usize = 200;
/// How many replies in a row may consist of nothing but malformed calls.
const MAX_MALFORMED_STEPS: usize = 3;

pub(crate) struct Conversation {
    pub toolbox: Toolbox,
    history: History,
    asker: Asker,
}

impl Conversation {
    pub fn new(history: History, toolbox: Toolbox) -> Self {
        Self { asker: Asker::new(toolbox.client.clone()), toolbox, history }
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
            let Some((mut reply, ending)) = self.asker.ask(model, &briefing, &mut self.history, stop).await? else {
                return Ok(StopReason::Cancelled);
            };
            if ending != Ending::Complete {
                // A call in a reply that was stopped may be missing its end.
                reply.calls.clear();
            }
            let calls = self.history.add_reply(reply)?;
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
        self.asker.learn_profile(model).await;
        let tools = self.toolbox.offer().await;
        Briefing::new(instructions::compose(&self.toolbox.project, &self.toolbox.client).await, tools)
    }

    /// In order, since a later call may rely on an earlier one. Tells whether any was well formed.
    async fn run_calls(&mut self, calls: &[Call], stop: &CancellationToken) -> Result<bool, Error> {
        let mut any_sound = false;
        for call in calls {
            let Ran { result, saw } = self.toolbox.run(call, &self.history.context, stop).await;
            any_sound |= !matches!(result, Err(Failure::Malformed(_)));
            let failed = result.is_err();
            let text = result.unwrap_or_else(|failure| failure.to_string());
            self.history.add(Record::Outcome(Outcome { call: call.id.clone(), text, failed, saw }))?;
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
