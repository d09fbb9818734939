//! A request that has been worked out, and can be put before the gate or the user.

use super::forms::Inquiry;
use super::permissions::Permission;
use super::questions::Choice;
use super::reads::PlannedRead;
use super::terminals::PlannedRun;
use super::writes::PlannedWrite;
use crate::acp::{Reply, Response};
use crate::approval::{Action, Ask, Doer, Permit, Request};
use crate::model::{Decision, DecisionOption, EntryId, FileChange, OptionKind, ToolStatus, Verdict, VerdictOutcome};
use crate::thread::transcript::Transcript;
use crate::thread::work::scene::Scene;

pub(super) struct Case {
    pub matter: Matter,
    pub reply: Reply,
}

pub(super) enum Matter {
    Permission(Box<Permission>),
    Read(PlannedRead),
    Write(Box<PlannedWrite>),
    Run(Box<PlannedRun>),
    Form(Inquiry),
}

impl Case {
    pub fn new(matter: Matter, reply: Reply) -> Self {
        Self { matter, reply }
    }

    pub fn request(&self) -> Request {
        match &self.matter {
            Matter::Permission(permission) => permission.request(),
            Matter::Read(read) => read.request(),
            Matter::Write(write) => write.request(),
            Matter::Run(run) => run.request(),
            Matter::Form(_) => Request::of(Doer::Tiller, Action::Inform),
        }
    }

    /// Empty where the options are Tiller's own.
    pub fn agents_options(&self) -> &[DecisionOption] {
        if let Matter::Permission(permission) = &self.matter { permission.options() } else { &[] }
    }

    /// Nothing but the user may pick an agent's "always".
    pub fn can_be_allowed_once(&self) -> bool {
        !matches!(self.matter, Matter::Permission(_))
            || self.agents_options().iter().any(|option| option.kind == OptionKind::AllowOnce)
    }

    /// A read does no harm, and an edit that was allowed before Stop should not be left half made.
    pub fn may_outlast_stop(&self, permit: &Permit) -> bool {
        matches!(self.matter, Matter::Read(_)) || (matches!(self.matter, Matter::Write(_)) && permit.grant().is_some())
    }

    /// Shows it on its card, which is `granting` if a permission asked for it there.
    pub fn put_on_card(&mut self, granting: Option<EntryId>, transcript: &mut Transcript) -> EntryId {
        transcript.ascribe(self.reply.subagent(), |transcript| match &mut self.matter {
            Matter::Permission(permission) => permission.card(),
            Matter::Read(read) => read.put_on_card(transcript),
            Matter::Write(write) => write.put_on_card(granting, transcript),
            Matter::Run(run) => run.put_on_card(granting, transcript),
            Matter::Form(form) => form.put_on_card(transcript),
        })
    }

    /// For a request that needed no new leave. A plain read gets no card.
    pub fn join_card(&mut self, granting: Option<EntryId>, transcript: &mut Transcript) {
        if !matches!(self.matter, Matter::Read(_)) {
            self.put_on_card(granting, transcript);
        }
    }

    /// Also returns the edit that the user may alter, if there is one.
    pub fn decision(&self, card: EntryId, ask: &Ask, scene: &Scene) -> (Decision, Option<FileChange>) {
        match &self.matter {
            Matter::Permission(permission) => permission.decision(scene),
            Matter::Read(read) => (read.decision(card, ask), None),
            Matter::Write(write) => write.decision(card, ask),
            Matter::Run(run) => (run.decision(card), None),
            Matter::Form(form) => (form.decision(card), None),
        }
    }

    /// Returns the user's reason if the answer has no place for it.
    pub fn reject(mut self, choice: Choice, transcript: &mut Transcript) -> Option<String> {
        let card = self.put_on_card(None, transcript);
        let what = match self.matter {
            Matter::Permission(_) => {
                self.reply.respond(Response::Permission(choice.option.map(|option| option.id)));
                // It goes as a message, and only the agent itself takes those.
                let asker = transcript.subagent_of(card).zip(transcript.calls().get(card));
                let about =
                    asker.map(|(name, call)| format!("I rejected “{}” by your subagent “{name}”: ", call.tool().label));
                return choice.reason.map(|reason| about.unwrap_or_default() + &reason);
            }
            Matter::Form(_) => {
                transcript.set_status(card, ToolStatus::Completed);
                self.reply.respond(Response::FormDeclined);
                return None;
            }
            Matter::Read(read) => format!("reading {}", read.path()),
            Matter::Write(write) => format!("the change to {}", write.path()),
            Matter::Run(_) => "the command".into(),
        };
        transcript.set_status(card, ToolStatus::Failed);
        let reason = choice.reason.map(|reason| format!(" Their reason: {reason}")).unwrap_or_default();
        self.reply.respond(Response::Failed(format!("The user rejected {what}.{reason}")));
        None
    }

    /// `why` is the sandbox's sentence.
    pub fn refuse(mut self, why: String, transcript: &mut Transcript) {
        let card = self.put_on_card(None, transcript);
        transcript.set_verdict(card, Verdict { notable: true, ..Verdict::new(VerdictOutcome::Rejected, why.clone()) });
        if let Matter::Permission(_) = self.matter {
            let choice = Choice::of_kind(OptionKind::RejectOnce, self.agents_options());
            return self.reply.respond(Response::Permission(choice.option.map(|option| option.id)));
        }
        transcript.set_status(card, ToolStatus::Failed);
        self.reply.respond(Response::Failed(why));
    }

    pub fn withdraw(mut self, transcript: &mut Transcript) {
        let card = self.put_on_card(None, transcript);
        let label = "Not answered".into();
        transcript.set_verdict(card, Verdict::new(VerdictOutcome::Withdrawn, label));
        let response = match self.matter {
            Matter::Permission(_) => return self.reply.respond(Response::Permission(None)),
            Matter::Form(_) => Response::FormCancelled,
            Matter::Read(_) | Matter::Write(_) | Matter::Run(_) => {
                Response::Cancelled("The request was cancelled before the user answered.")
            }
        };
        transcript.set_status(card, ToolStatus::Stopped);
        self.reply.respond(response);
    }
}
