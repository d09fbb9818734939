//! A card for each subagent, and the entries that belong within it.

use std::collections::HashMap;

use super::tool_calls::ToolCalls;
use crate::acp::{Chunk, Content, Letter, Plan, SubagentReport, Update, Voice};
use crate::model::{AsideVoice, Batch, Body, EntryId, PlanStatus, Subagent, Tool, ToolKind, ToolStatus, first_line};

const NAME_CHARACTERS: usize = 80;

/// By session id.
#[derive(Default)]
pub(super) struct Subagents(HashMap<String, Child>);

struct Child {
    card: EntryId,
    /// One that works again in a later turn gets a card there.
    is_in_turn: bool,
    /// Its last entry, if that is text which may go on.
    speech: Option<Speech>,
}

struct Speech {
    entry: EntryId,
    voice: AsideVoice,
    message_id: Option<String>,
}

/// Where cards and entries go.
pub(super) struct Sheet<'a> {
    pub calls: &'a mut ToolCalls,
    pub batch: &'a mut Batch,
}

impl Subagents {
    pub fn begin_turn(&mut self, calls: &ToolCalls) {
        self.0.retain(|_, child| calls.get(child.card).is_some());
        self.0.values_mut().for_each(|child| child.is_in_turn = false);
    }

    /// `parent` is the subagent that reports it, if one does.
    pub fn report(&mut self, report: &SubagentReport, parent: Option<&str>, sheet: &mut Sheet) {
        let known = self.0.get(&report.id).map(|child| child.card);
        let card = match known.filter(|_| report.status != Some(ToolStatus::InProgress)) {
            Some(card) => card,
            None => self.child(&report.id, sheet).card,
        };
        sheet.calls.change(card, sheet.batch, |call, _| {
            report.title.iter().for_each(|title| call.set_title(first_line(title, NAME_CHARACTERS)));
            report.status.into_iter().for_each(|status| call.set_status(status));
        });
        if let Some(parent) = parent.filter(|parent| *parent != report.id) {
            self.adopt(card, parent, sheet);
        }
    }

    /// Gives it a card in this turn.
    pub fn meet(&mut self, id: &str, sheet: &mut Sheet) {
        self.child(id, sheet);
    }

    /// Puts a call's card within the subagent's, which then shows it as what the subagent is doing.
    pub fn adopt(&mut self, card: EntryId, id: &str, sheet: &mut Sheet) {
        let child = self.child(id, sheet);
        let Some(tool) = sheet.calls.get(card).map(|call| call.tool()) else { return };
        // A card can only be drawn within one that comes before it.
        let (is_new, label) = (tool.within.is_none() && card > child.card, tool.label.clone());
        if is_new {
            child.speech = None;
            sheet.calls.change(card, sheet.batch, |call, _| call.place_within(child.card));
        }
        child.progress(sheet, |subagent| {
            subagent.calls += u32::from(is_new);
            subagent.last = subagent.last.max(card);
            if subagent.last == card {
                subagent.doing = Some(label);
            }
        });
    }

    /// For what a subagent says, thinks, plans or is told.
    pub fn hear(&mut self, id: &str, update: &Update, sheet: &mut Sheet) {
        match update {
            Update::Chunk(Chunk { voice, message_id, content: Content::Text(text) }) => {
                let voice = match voice {
                    Voice::User => AsideVoice::Task,
                    Voice::Agent => AsideVoice::Reply,
                    Voice::Thought => AsideVoice::Thought,
                };
                self.child(id, sheet).say(voice, message_id.as_ref(), text, sheet);
            }
            Update::Letter(letter) => self.child(id, sheet).receive(id, letter, sheet),
            Update::Plan { plan: Plan::Items(items), .. } => {
                if let Some(step) = items.iter().find(|item| item.status == PlanStatus::InProgress) {
                    self.child(id, sheet)
                        .progress(sheet, |subagent| subagent.doing = Some(first_line(&step.text, 200)));
                }
            }
            _ => {}
        }
    }

    fn child(&mut self, id: &str, sheet: &mut Sheet) -> &mut Child {
        let child = match self.0.remove(id) {
            Some(child) if child.is_in_turn => child,
            earlier => {
                let name = earlier.and_then(|child| Some(sheet.calls.get(child.card)?.tool().label.clone()));
                Child::begin(id, name.unwrap_or_else(|| "Subagent".into()), sheet)
            }
        };
        self.0.entry(id.into()).insert_entry(child).into_mut()
    }
}

impl Child {
    fn begin(id: &str, name: String, sheet: &mut Sheet) -> Self {
        let tool = Tool {
            call_id: id.into(),
            tool_kind: ToolKind::Think,
            status: ToolStatus::InProgress,
            subagent: Some(Subagent { last: sheet.batch.total, ..Subagent::default() }),
            ..Tool::default()
        };
        let card = sheet.calls.add(tool, sheet.batch);
        sheet.calls.change(card, sheet.batch, |call, _| call.set_title(name));
        Self { card, is_in_turn: true, speech: None }
    }

    fn receive(&mut self, own_id: &str, letter: &Letter, sheet: &mut Sheet) {
        let is_open = self.speech.as_ref().is_some_and(|speech| speech.message_id.as_ref() == Some(&letter.id));
        let is_incoming = letter.recipient.as_deref() == Some(own_id) || letter.sender.as_deref() != Some(own_id);
        // A letter that comes again whole has only had its sender filled in.
        if is_incoming && (letter.is_piece || !is_open) {
            self.say(AsideVoice::Task, Some(&letter.id), &letter.text, sheet);
        }
    }

    fn say(&mut self, voice: AsideVoice, message_id: Option<&String>, text: &str, sheet: &mut Sheet) {
        match &self.speech {
            Some(speech) if speech.voice == voice && speech.message_id.as_ref() == message_id => {
                sheet.batch.append(speech.entry, text);
            }
            _ if text.trim().is_empty() => {}
            _ => {
                let entry = sheet.batch.add(Body::Aside { within: self.card, voice, text: text.into() });
                self.speech = Some(Speech { entry, voice, message_id: message_id.cloned() });
                self.progress(sheet, |subagent| subagent.last = entry);
            }
        }
    }

    fn progress(&self, sheet: &mut Sheet, change: impl FnOnce(&mut Subagent)) {
        sheet.calls.change(self.card, sheet.batch, |call, _| call.subagent_mut().map(change).unwrap_or_default());
    }
}
