//! The questions of a turn that is followed in a terminal.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use serde_json::json;
use tiller_core::{Answer, Decision, Error, Result};

use super::approval::{self, Approve, Question};
use super::feed::Feed;
use super::output::{one_line, say};

/// A line that comes this soon after a question has taken another's place was meant for that one.
const TOO_SOON: Duration = Duration::from_secs(1);

/// What becomes of a question that is not put on the terminal.
#[derive(Clone, Copy)]
pub enum Otherwise {
    Reject(Option<Approve>),
    LeaveToOthers,
}

pub struct Questioning {
    otherwise: Otherwise,
    has_keyboard: bool,
    /// Those that have been put on the terminal, or answered.
    handled: HashSet<String>,
    /// The one that waits for a typed line.
    posed: Option<Decision>,
    /// The last question went away unanswered, so keys may have been typed for it.
    lost_question: bool,
    replaced_at: Option<Instant>,
    has_rejected: bool,
}

pub fn is_on_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

impl Questioning {
    pub fn new(otherwise: Otherwise) -> Self {
        let has_keyboard = is_on_terminal() && !matches!(otherwise, Otherwise::Reject(Some(_)));
        Self {
            otherwise,
            has_keyboard,
            handled: HashSet::new(),
            posed: None,
            lost_question: false,
            replaced_at: None,
            has_rejected: false,
        }
    }

    pub fn awaits_line(&self) -> bool {
        self.posed.is_some()
    }

    pub fn has_rejected(&self) -> bool {
        self.has_rejected
    }

    pub fn has_news(&self, open: &[Decision]) -> bool {
        self.posed
            .as_ref()
            .map_or_else(|| open.iter().any(|it| !self.handled.contains(&it.id)), |posed| !open.contains(posed))
    }

    pub async fn take(&mut self, open: &[Decision], feed: &Feed) -> Result<()> {
        if let Some(gone) = self.posed.take_if(|posed| !open.contains(posed)) {
            say("tiller: That question has changed, or was answered elsewhere.");
            self.handled.remove(&gone.id);
            self.lost_question = true;
        }
        for decision in open {
            if self.posed.is_some() || !self.handled.insert(decision.id.clone()) {
                continue;
            }
            match self.put(decision, feed).await {
                // It comes up again once the link is back.
                Err(Error::Disconnected(_)) => drop(self.handled.remove(&decision.id)),
                result => result?,
            }
        }
        Ok(())
    }

    /// `None` is the end of input.
    pub async fn on_typed(&mut self, line: Option<String>, feed: &Feed) -> Result<()> {
        let Some(decision) = self.posed.clone() else { return Ok(()) };
        let answer = match (line, self.otherwise) {
            (Some(_), _) if self.replaced_at.is_some_and(|at| at.elapsed() < TOO_SOON) => None,
            (Some(line), _) => approval::typed(&line, &decision),
            (None, Otherwise::Reject(_)) => Some(Answer::default()),
            (None, Otherwise::LeaveToOthers) => {
                (self.posed, self.has_keyboard) = (None, false);
                return Ok(());
            }
        };
        let Some(answer) = answer else {
            say("Type one of the numbers, y or n:");
            return Ok(());
        };
        self.posed = None;
        match self.decide(&decision, answer, feed).await {
            Err(Error::Disconnected(_)) => drop(self.handled.remove(&decision.id)),
            result => result?,
        }
        Ok(())
    }

    async fn put(&mut self, decision: &Decision, feed: &Feed) -> Result<()> {
        let title = one_line(&decision.headline());
        if self.has_keyboard && decision.form.is_none() {
            let question = Question::read(feed.client(), feed.thread(), decision.clone()).await?;
            if std::mem::take(&mut self.lost_question) {
                tiller_core::discard_typed_ahead();
                self.replaced_at = Some(Instant::now());
            }
            question.pose();
            self.posed = Some(decision.clone());
        } else if let Otherwise::Reject(approve) = self.otherwise {
            say(&format!("tiller: Rejected: {title}. {}", approval::why_rejected(decision, approve)));
            self.decide(decision, Answer::default(), feed).await?;
        } else {
            let tiller = feed.client().program();
            say(&format!("tiller: Waiting for an answer: {title}. `{tiller} questions {}` shows it.", feed.thread()));
        }
        Ok(())
    }

    async fn decide(&mut self, decision: &Decision, answer: Answer, feed: &Feed) -> Result<()> {
        let chosen = decision.options.iter().find(|option| Some(&option.id) == answer.option_id.as_ref());
        self.has_rejected |= !chosen.is_some_and(|option| option.kind.allows());
        let answer = json!({ "threadId": feed.thread(), "decisionId": decision.id, "answer": answer });
        match feed.client().call("agent_decide", answer).await {
            // The agent has withdrawn the question meanwhile, or another client has answered it.
            Err(Error::Usage(_)) => Ok(()),
            result => result,
        }
    }
}
