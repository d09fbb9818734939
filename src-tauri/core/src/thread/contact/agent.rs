//! What a thread knows of its agent, and which of the agent's options the user has set.

use std::collections::BTreeMap;
use std::sync::Arc;

use tiller_sandbox::Plan;

use crate::acp::{Connection, SessionChange, Update, offer_of};
use crate::agents::{Agents, Profile, Writer};
use crate::approval::Stance;
use crate::config::WritePolicy;
use crate::model::{AgentOffer, OptionValue, SessionInfo, Spending, Usage};
use crate::store::ThreadRecord;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Agent {
    model: Option<String>,
    write_policy: WritePolicy,
    profile: Option<&'static Profile>,
    /// Known once its process has started.
    version: Option<String>,
    process: Option<u32>,
    /// That of its open session's process.
    sandbox: Option<Arc<Plan>>,
    info: SessionInfo,
    choices: BTreeMap<String, OptionValue>,
    spending: Spending,
}

pub(crate) struct Chosen {
    pub is_mode: bool,
}

impl Agent {
    /// Only what the thread has cost stays.
    pub(super) fn replace(&mut self, model: String) {
        *self = Self { model: Some(model), spending: std::mem::take(&mut self.spending), ..Self::default() };
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The child process that ran it when its session last opened.
    pub fn process(&self) -> Option<u32> {
        self.process
    }

    pub fn sandbox(&self) -> Option<&Arc<Plan>> {
        self.sandbox.as_ref()
    }

    pub(super) fn set_sandbox(&mut self, sandbox: Option<Arc<Plan>>) {
        self.sandbox = sandbox;
    }

    pub fn profile(&self) -> Option<&'static Profile> {
        self.profile
    }

    /// `None` for an agent that the catalogue does not know.
    pub fn writer(&self) -> Option<Writer> {
        self.profile.map(|profile| profile.writer)
    }

    pub fn info(&self) -> &SessionInfo {
        &self.info
    }

    pub fn stance(&self, allows_all_edits: bool) -> Stance<'_> {
        let Self { write_policy, profile, .. } = *self;
        Stance { write_policy, profile, options: &self.info.options, choices: &self.choices, allows_all_edits }
    }

    /// Whether `text` begins with one of its slash commands.
    pub fn has_command(&self, text: &str) -> bool {
        let name = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        self.info.commands.iter().any(|command| Some(command.name.as_str()) == name)
    }

    pub(super) fn restore(&mut self, record: &ThreadRecord, info: SessionInfo) {
        if self.model != record.model {
            *self = Self { model: record.model.clone(), ..Self::default() };
        }
        self.choices.clone_from(&record.memory.choices);
        self.spending = record.memory.spending.clone();
        self.info = info;
    }

    pub(super) fn store(&self, record: &mut ThreadRecord) {
        record.model.clone_from(&self.model);
        record.memory.choices.clone_from(&self.choices);
        record.memory.spending = self.spending.clone();
    }

    pub(super) fn choices(&self) -> &BTreeMap<String, OptionValue> {
        &self.choices
    }

    pub(super) fn recognise(&mut self, agents: &Agents) {
        (self.write_policy, self.profile) = agents.recognise(self.model().unwrap_or_default()).unwrap_or_default();
    }

    /// A session has opened, and `info` is what it said of itself.
    pub(super) fn meet(&mut self, connection: &Connection, mut info: SessionInfo, is_restored: bool) {
        self.write_policy = connection.launch.write_policy;
        self.profile = connection.profile();
        self.process = connection.process;
        self.sandbox = connection.launch.sandbox().cloned();
        self.version = Some(connection.agent_version().unwrap_or_default().into());
        let earlier = std::mem::take(&mut self.info);
        for option in &info.options {
            self.choices
                .entry(option.id.clone())
                .and_modify(|value| *value = option.now_spelt(value, &earlier.options));
        }
        let cost = info.usage.as_ref().and_then(|usage| usage.cost.clone());
        if cost.is_some() || !is_restored {
            self.spending.count_from(cost);
        }
        info.limit = info.limit.or(earlier.limit);
        if is_restored {
            info.usage = info.usage.or(earlier.usage);
        }
        if info.commands.is_empty() {
            info.commands = earlier.commands;
        }
        self.info = SessionInfo { agent: offer_of(connection), ..info };
    }

    pub(super) fn note_offer(&mut self, offer: AgentOffer) {
        self.info.agent = offer;
    }

    /// Unless the thread has met its agent, or got another, meanwhile.
    pub(super) fn preview(&mut self, model: &str, info: SessionInfo) {
        if self.model() == Some(model) && self.version.is_none() {
            self.info = info;
        }
    }

    pub(super) fn preset(&mut self, model: &str, choices: BTreeMap<String, OptionValue>) {
        if self.model() == Some(model) && self.choices.is_empty() {
            for (id, value) in choices {
                self.keep_choice(id, value, None);
            }
        }
    }

    pub(super) fn signs_in_unattended(&self, method_id: &str) -> bool {
        self.info.agent.sign_in.iter().any(|method| method.id == method_id && method.command.is_none())
    }

    pub(super) fn follow(&mut self, change: &SessionChange) {
        change.apply(&mut self.info);
        if let SessionChange::Usage(Some(Usage { cost: Some(cost), .. }), _) = change {
            self.spending.count(cost);
        }
        // When the agent leaves a mode, after a plan is approved say, a restore must not put it back there.
        for option in self.info.options.iter().filter(|option| option.mode().is_some()) {
            self.choices.retain(|id, value| *id != option.id || *value == option.value);
        }
    }

    pub(super) fn check_choice(&self, id: &str, value: &OptionValue) -> Result<()> {
        let is_offered = self.info.options.iter().any(|option| option.id == id && option.accepts(value));
        is_offered.then_some(()).ok_or_else(|| Error::Usage("The agent does not offer that option or value.".into()))
    }

    /// `change` is the agent's answer, if it was running to give one.
    pub(super) fn keep_choice(&mut self, id: String, value: OptionValue, change: Option<SessionChange>) -> Chosen {
        let unheard = || SessionChange::OptionSet { id: id.clone(), value: value.clone(), options: None };
        change.unwrap_or_else(unheard).apply(&mut self.info);
        let is_mode = self.info.options.iter().any(|option| option.id == id && option.mode().is_some());
        self.choices.insert(id, value);
        Chosen { is_mode }
    }

    pub(super) fn is_bookkeeping(&self, update: &Update) -> bool {
        let prefix = self.profile.and_then(|profile| profile.bookkeeping_prefix);
        prefix.zip(update.text()).is_some_and(|(prefix, text)| text.starts_with(prefix))
    }
}
