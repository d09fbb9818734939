//! Questions for the user. Each holds an agent's request, which is answered exactly once.

use agent_client_protocol::ErrorCode;
use tiller_checkpoints::apply_hunks;
use tokio::task::AbortHandle;

use super::files::{Read, WriteRequest};
use super::permission::{self, Permission};
use super::task::Task;
use super::terminals::Run;
use crate::acp::Reply;
use crate::changes::{Asked, judge, normalise};
use crate::model::{
    Answer, Decision, DecisionOption, Effect, EntryId, Form, OptionKind, RuleKind, Subject, ToolStatus, Verdict,
    VerdictOutcome,
};
use crate::{Error, Result};

/// Real agents have a handful open at once.
const MAX_PENDING: usize = 200;

pub(super) struct Pending {
    pub decision: Decision,
    question: Question,
    reply: Reply,
    withdrawal: AbortHandle,
}

pub(super) enum Question {
    Permission(Permission),
    Read(Read),
    Write(Box<WriteRequest>),
    Command(Run),
    Form { form: Form, page_id: Option<String> },
}

impl Question {
    pub fn asked(&self) -> Asked {
        match self {
            Self::Permission(permission) => permission.asked(),
            Self::Read(read) => Asked::Files(RuleKind::Read, vec![Some(read.target.clone())]),
            Self::Write(request) => Asked::Files(RuleKind::Edit, vec![Some(request.write.target.clone())]),
            Self::Command(run) => Asked::Command(run.command.line()),
            Self::Form { .. } => Asked::Other,
        }
    }
}

impl Pending {
    /// The file as an alterable edit would leave it, with all its hunks or only these.
    pub fn text(&self, hunks: Option<&[usize]>) -> Result<String> {
        let change = match &self.question {
            Question::Write(request) => Some(request.write.change()),
            Question::Permission(permission) if self.decision.alterable => permission.only_change().cloned(),
            _ => None,
        };
        let change = change
            .ok_or_else(|| Error::Usage("The agent writes this itself, so it cannot be altered first.".into()))?;
        match hunks {
            Some(hunks) => Ok(apply_hunks(&change.before.unwrap_or_default(), &change.after, hunks)?),
            None => Ok(change.after),
        }
    }

    fn choice(&self, answer: Answer) -> Result<Choice> {
        let Decision { options, form, .. } = &self.decision;
        let option = match &answer.option_id {
            Some(chosen) => {
                let unknown = || Error::Usage(format!("\"{chosen}\" is not one of this question's options."));
                Some(options.iter().find(|option| option.id == *chosen).ok_or_else(unknown)?)
            }
            None => options.iter().find(|option| option.kind == OptionKind::RejectOnce),
        };
        let mut choice = Choice { option: option.cloned(), by_user: true, ..Choice::default() };
        if !choice.kind().allows() {
            choice.reason = answer.reason.filter(|reason| !reason.trim().is_empty());
        } else if let Some(form) = form {
            choice.values = form.check(answer.values.unwrap_or_default()).map_err(Error::Usage)?;
        } else if answer.hunks.is_some() || answer.content.is_some() {
            let text =
                answer.content.map_or_else(|| self.text(answer.hunks.as_deref()), |content| Ok(normalise(&content)))?;
            choice.altered = (text != self.text(None)?).then_some(text);
        }
        Ok(choice)
    }
}

/// What the user said, or a rule for them.
#[derive(Default)]
pub(super) struct Choice {
    /// `None` for a refusal where the agent offered no way to refuse.
    pub option: Option<DecisionOption>,
    pub reason: Option<String>,
    pub by_user: bool,
    /// What the user wants written in place of the agent's text.
    pub altered: Option<String>,
    /// A form's values, checked.
    pub values: serde_json::Map<String, serde_json::Value>,
}

impl Decision {
    pub(super) fn new(entry_id: EntryId, subject: Subject, title: String) -> Self {
        Self {
            id: crate::new_id(),
            entry_id,
            subject,
            title,
            warning: None,
            outside: false,
            options: Vec::new(),
            form: None,
            alterable: false,
            rule: None,
        }
    }

    /// With options of Tiller's own, each an id, a name and a kind.
    pub(super) fn offering<const N: usize>(self, options: [(&str, &str, OptionKind); N]) -> Self {
        Self {
            options: options.map(|(id, name, kind)| DecisionOption { id: id.into(), name: name.into(), kind }).into(),
            ..self
        }
    }
}

impl Choice {
    pub fn kind(&self) -> OptionKind {
        self.option.as_ref().map_or(OptionKind::RejectOnce, |option| option.kind)
    }

    pub fn verdict(&self) -> Verdict {
        let rejects = matches!(self.kind(), OptionKind::RejectOnce | OptionKind::RejectAlways);
        Verdict {
            outcome: if rejects { VerdictOutcome::Rejected } else { VerdictOutcome::Allowed },
            label: match &self.altered {
                Some(_) => "You altered this before it was written".into(),
                None => self.option.as_ref().map_or("Declined", |option| &option.name).into(),
            },
            reason: self.reason.clone(),
            notable: self.altered.is_some(),
        }
    }
}

impl Task {
    pub fn ask(&mut self, mut decision: Decision, question: Question, reply: Reply) {
        if self.phase.is_ending() || (self.link.is_closed() && !self.sign_in.is_running()) {
            return self.withdraw(decision.entry_id, &question, reply);
        }
        let asked = question.asked();
        if let Some((effect, label)) = judge(&self.rules, &asked) {
            let kind = if effect == Effect::Allow { OptionKind::AllowOnce } else { OptionKind::RejectOnce };
            let choice = Choice {
                option: decision.options.iter().find(|option| option.kind == kind).cloned(),
                ..Choice::default()
            };
            // A rule allows a command in the project, and no more than once.
            let is_elsewhere = matches!(&question, Question::Command(run) if !run.command.runs_in(&self.project));
            if effect == Effect::Deny || (choice.option.is_some() && !is_elsewhere) {
                let verdict = Verdict { label, notable: true, ..choice.verdict() };
                return self.carry_out(decision, question, choice, verdict, reply);
            }
        }
        if self.pending.len() >= MAX_PENDING {
            self.withdraw(decision.entry_id, &question, reply);
            let label = format!("Not asked: {MAX_PENDING} questions are open");
            let verdict = Verdict { outcome: VerdictOutcome::Withdrawn, label, reason: None, notable: true };
            return self.set_verdict(decision.entry_id, Some(verdict));
        }
        decision.rule = asked.suggest(&self.journal.stored.project);
        let (cancellation, id) = (reply.cancellation(), decision.id.clone());
        let withdrawal = self.wait(async move { cancellation.cancelled().await }, move |task, ()| {
            if let Some(pending) = task.take_pending(&id) {
                task.withdraw(pending.decision.entry_id, &pending.question, pending.reply);
            }
        });
        self.set_verdict(decision.entry_id, None);
        self.pending.push(Pending { decision, question, reply, withdrawal });
    }

    pub fn open_question(&self, id: &str) -> Result<&Pending> {
        self.pending
            .iter()
            .find(|pending| pending.decision.id == id)
            .ok_or_else(|| Error::Usage("That question is no longer open.".into()))
    }

    pub fn decide(&mut self, id: &str, answer: Answer) -> Result<()> {
        let choice = self.open_question(id)?.choice(answer)?;
        if let Some(Pending { decision, question, reply, .. }) = self.take_pending(id) {
            let verdict = choice.verdict();
            self.carry_out(decision, question, choice, verdict, reply);
        }
        Ok(())
    }

    fn carry_out(&mut self, decision: Decision, question: Question, choice: Choice, verdict: Verdict, reply: Reply) {
        if let Some(turn) = self.phase.turn() {
            turn.had_rejection |= !choice.kind().allows();
        }
        self.fold.calls.change(decision.entry_id, &mut self.journal.batch, |call, _| {
            // It has done nothing while it waited.
            (call.tool.verdict, call.span.0) = (Some(verdict), crate::now());
        });
        match question {
            Question::Permission(permission) => self.answer_permission(permission, choice, reply),
            Question::Read(read) => self.answer_read(decision.entry_id, read, choice, reply),
            Question::Write(write) => self.answer_write(*write, choice, reply),
            Question::Command(run) => self.answer_command(run, choice, reply),
            Question::Form { form, page_id } => self.answer_form(decision.entry_id, &form, page_id, choice, reply),
        }
    }

    pub fn withdraw_all(&mut self) {
        for pending in std::mem::take(&mut self.pending) {
            pending.withdrawal.abort();
            self.withdraw(pending.decision.entry_id, &pending.question, pending.reply);
        }
    }

    fn take_pending(&mut self, id: &str) -> Option<Pending> {
        let pending = self.pending.remove(self.pending.iter().position(|pending| pending.decision.id == id)?);
        pending.withdrawal.abort();
        Some(pending)
    }

    pub fn withdraw(&mut self, entry: EntryId, question: &Question, reply: Reply) {
        let verdict =
            Verdict { outcome: VerdictOutcome::Withdrawn, label: "Not answered".into(), reason: None, notable: false };
        self.set_verdict(entry, Some(verdict));
        if matches!(question, Question::Permission(_)) {
            return permission::respond(reply, None);
        }
        self.set_status(entry, ToolStatus::Stopped);
        match question {
            Question::Form { .. } => reply.ok(serde_json::json!({ "action": "cancel" })),
            _ => reply.fail(ErrorCode::REQUEST_CANCELLED, "The request was cancelled before the user answered."),
        }
    }

    pub fn is_asked_about(&self, entry: EntryId) -> bool {
        self.pending.iter().any(|pending| pending.decision.entry_id == entry)
    }
}
