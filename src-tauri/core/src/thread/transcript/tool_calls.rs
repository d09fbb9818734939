//! Tool calls. Any mention of one creates or updates it, since agents announce them late or never.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::call::Call;
use super::unannounced::Unannounced;
use crate::acp::CallReport;
use crate::changes::Opportunity;
use crate::model::{Batch, Body, EntryId, Tool, VerdictOutcome};

/// Finished calls are remembered this far back, for updates that come late.
const REMEMBERED: usize = 1000;

#[derive(Debug)]
pub(crate) struct ToolCalls {
    project: PathBuf,
    calls: BTreeMap<EntryId, Call>,
    by_call_id: HashMap<String, EntryId>,
    /// So that finding the oldest takes no walk past those that an agent leaves open.
    finished: BTreeSet<EntryId>,
    /// What this turn's forgotten calls may have changed, which must still count as the agent's work.
    forgotten: Vec<(EntryId, Opportunity)>,
    unannounced: Unannounced,
}

impl ToolCalls {
    pub(super) fn new(project: PathBuf) -> Self {
        Self {
            project,
            calls: BTreeMap::new(),
            by_call_id: HashMap::new(),
            finished: BTreeSet::new(),
            forgotten: Vec::new(),
            unannounced: Unannounced::default(),
        }
    }

    pub(super) fn project(&self) -> &Path {
        &self.project
    }

    pub fn get(&self, card: EntryId) -> Option<&Call> {
        self.calls.get(&card)
    }

    pub fn since(&self, entry: EntryId) -> impl Iterator<Item = &Call> {
        self.calls.range(entry..).map(|(_, call)| call)
    }

    /// Of this turn's calls from `entry` on, each with its card.
    pub fn opportunities_since(&self, entry: EntryId) -> impl Iterator<Item = (EntryId, Opportunity)> {
        let remembered = self.since(entry).filter_map(|call| Some((call.card(), call.opportunity(&self.project)?)));
        self.forgotten.iter().filter(move |(card, _)| *card >= entry).cloned().chain(remembered)
    }

    pub(super) fn begin_turn(&mut self) {
        self.forgotten.clear();
        self.unannounced = Unannounced::default();
    }

    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.calls.values().filter(|call| call.tool().status.is_open())
    }

    pub fn is_known(&self, report: &CallReport) -> bool {
        self.known(report).is_some()
    }

    /// An id that belongs to a finished call names a new one: some agents count from 0 in every turn.
    pub(super) fn announce(&mut self, report: &CallReport, batch: &mut Batch) -> EntryId {
        let known = self.known(report).filter(|call| call.tool().status.is_open()).map(Call::card);
        let known = known.or_else(|| self.card_that_asked(report));
        self.absorb(known, report, false, batch)
    }

    pub(super) fn update(&mut self, report: &CallReport, batch: &mut Batch) -> EntryId {
        self.absorb(self.known(report).map(Call::card), report, false, batch)
    }

    pub(super) fn mention_in_question(
        &mut self,
        report: &CallReport,
        prompt: Option<EntryId>,
        batch: &mut Batch,
    ) -> EntryId {
        let is_same_call = |call: &&Call| {
            // A call that completed in this turn may ask again; one from an earlier turn has only lent its id.
            let is_current = call.tool().status.is_open() || prompt.is_none_or(|prompt| call.card() >= prompt);
            // A card shows one thing, so a question about another gets a card of its own.
            let is_taken = call.awaits_verdict() || call.terminal_id().is_some();
            is_current && !(is_taken && call.differs_from(report)) && !self.unannounced.is_another(call.card(), report)
        };
        let known = self.known(report).filter(is_same_call).map(Call::card);
        let card = self.absorb(known, report, true, batch);
        if known.is_none() {
            self.unannounced.add(card, report);
        }
        self.change(card, batch, |call, _| call.await_verdict());
        card
    }

    pub(super) fn add(&mut self, tool: Tool, batch: &mut Batch) -> EntryId {
        let at = crate::now();
        let card = batch.add_at(at, Body::Tool(tool.clone()));
        self.by_call_id.insert(tool.call_id.clone(), card);
        self.calls.insert(card, Call::new(card, at, tool));
        if self.calls.len() > REMEMBERED {
            self.forget_oldest_finished();
        }
        self.change(card, batch, |_, _| {});
        card
    }

    pub(super) fn take_up(&mut self, card: EntryId, at: i64, tool: Tool) {
        self.by_call_id.insert(tool.call_id.clone(), card);
        self.calls.insert(card, Call::new(card, at, tool));
    }

    pub(super) fn change(&mut self, card: EntryId, batch: &mut Batch, change: impl FnOnce(&mut Call, &mut Batch)) {
        let Some(call) = self.calls.get_mut(&card) else { return };
        let before = call.tool().clone();
        change(call, batch);
        if call.tool().status.is_open() || call.awaits_verdict() {
            self.finished.remove(&card);
        } else {
            self.finished.insert(card);
        }
        let entry = call.refresh(&self.project);
        if *call.tool() != before {
            batch.replace(entry);
        }
    }

    fn known(&self, report: &CallReport) -> Option<&Call> {
        self.calls.get(self.by_call_id.get(report.id.as_ref()?)?)
    }

    fn absorb(&mut self, known: Option<EntryId>, report: &CallReport, is_question: bool, batch: &mut Batch) -> EntryId {
        let next_entry = batch.total;
        let card = known.unwrap_or_else(|| {
            let call_id = report.id.clone().unwrap_or_else(crate::new_id);
            match self.card_of_terminal(report).filter(|_| !is_question) {
                Some(card) => *self.by_call_id.entry(call_id).insert_entry(card).get(),
                None => self.add(Tool { call_id, ..Tool::default() }, batch),
            }
        });
        if !is_question {
            self.unannounced.remove(card);
        }
        let project = self.project.clone();
        self.change(card, batch, |call, batch| {
            call.absorb(report, is_question, &project, batch);
            if card == next_entry && !call.tool().status.is_open() {
                call.forget_beginning();
            }
        });
        card
    }

    /// The card of an allowed question about this very call, which from now on goes by the call's id.
    fn card_that_asked(&mut self, report: &CallReport) -> Option<EntryId> {
        let is_allowed = |card: &EntryId| {
            let tool = self.calls.get(card).map(Call::tool).filter(|tool| tool.status.is_open());
            tool.and_then(|tool| tool.verdict.as_ref()).is_some_and(|it| it.outcome == VerdictOutcome::Allowed)
        };
        let card = self.unannounced.cards_about(report).find(is_allowed)?;
        let id = report.id.clone()?;
        self.by_call_id.retain(|_, each| *each != card);
        self.by_call_id.insert(id, card);
        Some(card)
    }

    /// An agent may start a command first, and only then announce the call that shows it.
    fn card_of_terminal(&self, report: &CallReport) -> Option<EntryId> {
        let terminal = report.terminal_id.as_deref()?;
        self.calls.values().rfind(|call| call.terminal_id() == Some(terminal)).map(Call::card)
    }

    fn forget_oldest_finished(&mut self) {
        let Some(call) = self.finished.pop_first().and_then(|card| self.calls.remove(&card)) else { return };
        self.forgotten.extend(call.opportunity(&self.project).map(|opportunity| (call.card(), opportunity)));
        if self.by_call_id.get(&call.tool().call_id) == Some(&call.card()) {
            self.by_call_id.remove(&call.tool().call_id);
        }
    }
}
