//! Gets one reply from the model, through retries and a context that fills.

use std::collections::HashSet;

use agent_client_protocol::v1::schema::{ContentChunk, NoticeSeverity, SessionUpdate, UsageUpdate};
use tokio_util::sync::CancellationToken;

use super::gauge::{Gauge, Room};
use super::patience::Patience;
use super::summary::Summariser;
use crate::client::Client;
use crate::fault::{Fault, FaultKind};
use crate::history::{Context, Entry, History, Record, Reply, tokens_in};
use crate::model::{Answer, Delta, Ending, FORGOTTEN, Model, Part, Profile, Reasoning, Request, ToolSpec, dialogue};
use crate::{Error, Provider, new_id};

const MAX_OVERFLOWS: u32 = 4;
const NO_TOOLS: &str = "This model cannot call tools, so it cannot read or change files or run commands.";
const NO_IMAGES: &str = "This model cannot see images, so they are left out.";
const CUT: &str = "The server counted far less than it was sent, or all of its context, so it has probably cut the \
    conversation. Give the model a larger context on the server, or start a new thread.";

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

    pub fn with_tools(self, tools: Vec<ToolSpec>) -> Self {
        Self::new(self.instructions, tools)
    }
}

/// Keeps what it learns of the model's limits from one request to the next.
pub(super) struct Asker {
    client: Client,
    profile: Profile,
    reasoning: Reasoning,
    gauge: Gauge,
    dropped_thoughts: usize,
    warned: HashSet<&'static str>,
}

impl Asker {
    pub fn new(client: Client, provider: Provider) -> Self {
        Self {
            client,
            profile: Profile::unknown(provider),
            reasoning: Reasoning::default(),
            gauge: Gauge::default(),
            dropped_thoughts: 0,
            warned: HashSet::new(),
        }
    }

    /// `context` ends with the turn's prompt.
    pub async fn begin_turn(&mut self, model: &Model, context: &Context) -> Profile {
        if self.profile.context.is_none() || self.profile.may_be_local() {
            self.learn_profile(model).await;
        }
        self.reasoning.begin_turn(&self.profile, context.entries().len());
        self.warned.retain(|warning| *warning == NO_TOOLS);
        let has_image = matches!(context.entries().last(),
            Some(Entry::Prompt(blocks)) if blocks.iter().any(|block| Part::of(block).text().is_none()));
        self.warn_once(NO_IMAGES, has_image && !self.profile.takes_images);
        self.warn_once(NO_TOOLS, !self.profile.takes_tools);
        self.profile
    }

    /// `None` if the turn was cancelled. Text that the user saw before the turn ended early is kept.
    pub async fn ask(
        &mut self,
        model: &Model,
        briefing: &Briefing,
        history: &mut History,
        stop: &CancellationToken,
    ) -> Result<Option<(Reply, Ending)>, Error> {
        let mut reply = Reply::default();
        let reasoning = self.reasoning;
        match stop.run_until_cancelled(self.persist(model, briefing, history, &mut reply)).await.transpose()? {
            Some(Ok(ending)) => Ok(Some((reply, ending))),
            Some(Err(fault)) => {
                // Giving way on reasoning did not help, so that was not the cause.
                self.reasoning = reasoning;
                history.add_reply(reply)?;
                Err(give_up(model, history, fault)?)
            }
            None => history.add_reply(reply).map(|_| None),
        }
    }

    /// Asks until there is a whole reply, or a fault that nothing more can be done about.
    async fn persist(
        &mut self,
        model: &Model,
        briefing: &Briefing,
        history: &mut History,
        reply: &mut Reply,
    ) -> Result<Result<Ending, Fault>, Error> {
        if let Some(fault) = self.too_long(briefing.tokens + history.context.tokens_of_prompt()) {
            return Ok(Err(fault));
        }
        let room = self.gauge.room(self.context_size(), briefing.tokens);
        if history.context.tokens() > room.limit {
            self.summariser(model).make_room(history, &room).await?;
        }
        let mut patience = Patience::default();
        let mut overflows = 0;
        loop {
            *reply = Reply { model: model.full_name(), ..Reply::default() };
            let fault = match self.stream(model, briefing, &history.context, reply).await {
                Ok(answer) => {
                    self.take_note(briefing.tokens + history.context.tokens(), reply, &answer);
                    return Ok(Ok(answer.ending));
                }
                Err(fault) => fault,
            };
            if patience.outlasts(&fault, model, &self.client).await {
                continue;
            }
            if let Some(concession) = self.reasoning.concede(&fault, &self.profile, history.context.entries().len()) {
                self.reasoning = concession.reasoning;
                concession.notice.into_iter().for_each(|text| self.client.notice(NoticeSeverity::Warning, text));
            } else if overflows < MAX_OVERFLOWS && self.recover_from_overflow(model, briefing, history, &fault).await? {
                overflows += 1;
            } else {
                return Ok(Err(fault));
            }
        }
    }

    /// Between the steps of a turn, the first of which has made the server load the model.
    pub async fn learn_loaded_size(&mut self, model: &Model) {
        if self.profile.is_unloaded {
            self.learn_profile(model).await;
        }
    }

    async fn learn_profile(&mut self, model: &Model) {
        let profile = model.profile().await;
        if profile.context != self.profile.context {
            self.gauge.learned_size = None;
        }
        self.profile = profile;
    }

    async fn stream(
        &self,
        model: &Model,
        briefing: &Briefing,
        context: &Context,
        reply: &mut Reply,
    ) -> Result<Answer, Fault> {
        if let Some(fault) = self.too_long(briefing.tokens + context.tokens()) {
            return Err(fault);
        }
        let client = &self.client;
        let request = Request {
            session: &client.session.0,
            instructions: &briefing.instructions,
            tools: &briefing.tools,
            messages: dialogue(context, &model.full_name(), &self.profile, self.reasoning),
            profile: self.profile,
            reasoning: self.reasoning,
        };
        // Each attempt is a message of its own, so that a retry is not shown as the rest of the broken one.
        let message = new_id();
        let thought = new_id();
        let chunk = |text: &str, id: &str| ContentChunk::new(text.into()).message_id(id);
        let show = |delta: Delta| match delta {
            Delta::Text(text) => client.update(SessionUpdate::AgentMessageChunk(chunk(text, &message))),
            Delta::Thought(text) => client.update(SessionUpdate::AgentThoughtChunk(chunk(text, &thought))),
        };
        model.ask(&request, reply, show).await
    }

    fn context_size(&self) -> u64 {
        self.gauge.learned_size.unwrap_or(self.profile.context_size())
    }

    /// Only what is too long by more than the estimate can be wrong.
    fn too_long(&self, estimate: u64) -> Option<Fault> {
        let size = self.profile.context.filter(|_| self.profile.may_be_local())?;
        (estimate * 4 / 5 > size).then(|| Fault::too_long(estimate, size))
    }

    fn take_note(&mut self, estimate: u64, reply: &Reply, answer: &Answer) {
        let counted = answer.input_tokens.filter(|tokens| *tokens > 0);
        let is_cut = self.profile.may_be_local()
            && counted.is_some_and(|it| self.gauge.looks_cut(estimate, it, self.profile.context));
        self.warn_once(CUT, is_cut);
        // The provider names the same thoughts with every request.
        self.warn_once(FORGOTTEN, answer.dropped_thoughts > self.dropped_thoughts);
        self.dropped_thoughts = answer.dropped_thoughts;
        let input = counted.unwrap_or(estimate);
        if !is_cut {
            self.gauge.calibrate(estimate, input);
        }
        let used = input.saturating_add(answer.output_tokens.unwrap_or_else(|| tokens_in(&reply.text)));
        self.client.update(SessionUpdate::UsageUpdate(UsageUpdate::new(used, self.context_size())));
    }

    fn warn_once(&mut self, warning: &'static str, applies: bool) {
        if applies && self.warned.insert(warning) {
            self.client.notice(NoticeSeverity::Warning, warning);
        }
    }

    fn summariser<'a>(&'a self, model: &'a Model) -> Summariser<'a> {
        Summariser { model, client: &self.client, profile: self.profile }
    }

    async fn recover_from_overflow(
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
        let room = self.gauge.room(self.context_size(), briefing.tokens);
        let tokens = history.context.tokens();
        let room = Room { target: room.target.min(tokens / 2), limit: room.limit.min(tokens * 3 / 4) };
        self.summariser(model).make_room(history, &room).await
    }
}

fn give_up(model: &Model, history: &mut History, fault: Fault) -> Result<Error, Error> {
    let is_at_fault = fault.lies_in_request();
    let error = fault.into_error(&model.endpoint);
    if !(is_at_fault && history.context.awaits_first_reply()) {
        return Ok(error);
    }
    // If it stayed in the history, a prompt that the provider cannot take would fail every later turn as well.
    history.add(Record::Withdrawal)?;
    Ok(Error::Provider(format!("{error} This message will not be sent to the model again.")))
}
