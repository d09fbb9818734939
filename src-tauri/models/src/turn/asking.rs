//! Gets one reply from the model, through retries and trimming.

use agent_client_protocol::v1::schema::{ContentChunk, NoticeSeverity, SessionUpdate, UsageUpdate};
use tokio_util::sync::CancellationToken;

use super::gauge::{Gauge, Room};
use crate::catalogue::Profile;
use crate::client::Client;
use crate::history::{History, Record, Reply, tokens_in};
use crate::model::{Answer, Delta, Ending, Fault, FaultKind, Model, Reasoning, Request, ToolSpec, seconds};
use crate::{Error, new_id};

const MAX_OVERFLOWS: u32 = 4;
const TRIMMED: &str = "The context was full, so the model no longer sees the oldest tool output or messages.";

/// What goes with every request of a turn.
pub(super) struct Briefing {
    instructions: String,
    tools: Vec<ToolSpec>,
    tokens: u64,
}

impl Briefing {
    pub fn new(instructions: String, tools: Vec<ToolSpec>) -> Self {
        let sizes = tools.iter().map(|tool| tokens_in(&tool.description) + tokens_in(&tool.schema.to_string()));
        Self { tokens: tokens_in(&instructions) + sizes.sum::<u64>(), instructions, tools }
    }
}

/// Keeps what it learns of the model's limits from one request to the next.
pub(super) struct Asker {
    client: Client,
    profile: Profile,
    reasoning: Reasoning,
    gauge: Gauge,
}

impl Asker {
    pub fn new(client: Client) -> Self {
        Self { client, profile: Profile::default(), reasoning: Reasoning::default(), gauge: Gauge::default() }
    }

    /// A local server knows the context's size only once it has loaded the model, so this asks until it is known.
    pub async fn learn_profile(&mut self, model: &Model) {
        if self.profile.context.is_none() {
            self.profile = model.profile().await;
        }
    }

    /// `None` if the turn was cancelled. Text that the user saw before the turn ended early is kept.
    pub async fn ask(
        &mut self,
        model: &Model,
        briefing: &Briefing,
        history: &mut History,
        stop: &CancellationToken,
    ) -> Result<Option<(Reply, Ending)>, Error> {
        let room = self.gauge.room(self.context_size(model), briefing.tokens);
        if history.context.tokens() > room.limit {
            self.trim(history, &room)?;
        }
        let mut retries = 0;
        let mut overflows = 0;
        let reasoning = self.reasoning;
        loop {
            let mut reply = Reply { model: model.full_name(), ..Reply::default() };
            let fault = match stop.run_until_cancelled(self.stream(model, briefing, history, &mut reply)).await {
                Some(Ok(answer)) => {
                    self.report_usage(model, briefing, history, &reply, &answer);
                    return Ok(Some((reply, answer.ending)));
                }
                Some(Err(fault)) => fault,
                None => return history.add_reply(reply).map(|_| None),
            };
            if let Some(wait) = fault.wait(retries) {
                retries += 1;
                let text = format!("{}. Trying again in {}.", fault.summary(&model.endpoint), seconds(wait));
                self.client.notice(NoticeSeverity::Warning, text);
                if stop.run_until_cancelled(tokio::time::sleep(wait)).await.is_none() {
                    return history.add_reply(reply).map(|_| None);
                }
            } else if let Some(less) = model.less_reasoning(self.reasoning).filter(|_| fault.is_about_reasoning()) {
                tracing::info!("the provider refused the reasoning settings, so less is asked for");
                self.reasoning = less;
            } else if overflows < MAX_OVERFLOWS && self.recover_from_overflow(model, briefing, history, &fault)? {
                overflows += 1;
            } else {
                // Asking for less reasoning did not help, so it was not the cause.
                self.reasoning = reasoning;
                history.add_reply(reply)?;
                return Err(give_up(model, history, fault)?);
            }
        }
    }

    async fn stream(
        &self,
        model: &Model,
        briefing: &Briefing,
        history: &History,
        reply: &mut Reply,
    ) -> Result<Answer, Fault> {
        let client = &self.client;
        let request = Request {
            session: &client.session.0,
            instructions: &briefing.instructions,
            tools: &briefing.tools,
            context: &history.context,
            profile: self.profile,
            reasoning: self.reasoning,
        };
        // Each attempt is a message of its own, so that a retry is not shown as the rest of the broken one.
        let message = new_id();
        let thought = new_id();
        let chunk = |text: String, id: &str| ContentChunk::new(text.into()).message_id(id);
        let show = |delta| match delta {
            Delta::Text(text) => client.update(SessionUpdate::AgentMessageChunk(chunk(text, &message))),
            Delta::Thought(text) => client.update(SessionUpdate::AgentThoughtChunk(chunk(text, &thought))),
        };
        model.ask(&request, reply, show).await
    }

    fn context_size(&self, model: &Model) -> u64 {
        self.gauge.learned_size.or(self.profile.context).unwrap_or_else(|| model.assumed_context())
    }

    fn report_usage(&mut self, model: &Model, briefing: &Briefing, history: &History, reply: &Reply, answer: &Answer) {
        let estimate = briefing.tokens + history.context.tokens();
        let input = answer.input_tokens.unwrap_or(estimate);
        self.gauge.calibrate(estimate, input);
        let used = input + answer.output_tokens.unwrap_or_else(|| tokens_in(&reply.text));
        self.client.update(SessionUpdate::UsageUpdate(UsageUpdate::new(used, self.context_size(model))));
    }

    fn trim(&self, history: &mut History, room: &Room) -> Result<bool, Error> {
        let Some(trim) = history.context.trimmed(room.target, room.limit) else { return Ok(false) };
        history.add(trim)?;
        self.client.notice(NoticeSeverity::Info, TRIMMED);
        Ok(true)
    }

    fn recover_from_overflow(
        &mut self,
        model: &Model,
        briefing: &Briefing,
        history: &mut History,
        fault: &Fault,
    ) -> Result<bool, Error> {
        if fault.kind != FaultKind::Overflow {
            return Ok(false);
        }
        self.gauge.learned_size = fault.context_size().or(self.gauge.learned_size);
        // The estimate has just proved too low, so it is not trusted to say how much is enough.
        let room = self.gauge.room(self.context_size(model), briefing.tokens);
        let tokens = history.context.tokens();
        self.trim(history, &Room { target: room.target.min(tokens / 2), limit: room.limit.min(tokens * 3 / 4) })
    }
}

fn give_up(model: &Model, history: &mut History, fault: Fault) -> Result<Error, Error> {
    let is_at_fault = matches!(fault.kind, FaultKind::Rejected | FaultKind::Overflow);
    let error = fault.into_error(&model.endpoint);
    if !(is_at_fault && history.context.awaits_first_reply()) {
        return Ok(error);
    }
    // If it stayed in the history, a prompt that the provider cannot take would fail every later turn as well.
    history.add(Record::Withdrawal)?;
    Ok(Error::Provider(format!("{error} This message will not be sent to the model again.")))
}
