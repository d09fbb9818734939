//! The questions that wait for the user. Each holds a case, which leaves with exactly one answer.

use tiller_checkpoints::apply_hunks;
use tokio::task::AbortHandle;

use crate::approval::{Ask, Request};
use crate::changes::normalise;
use crate::model::{
    Answer, Decision, DecisionOption, Effect, FileChange, FormValues, OptionKind, Verdict, VerdictOutcome,
};
use crate::thread::jobs::Jobs;
use crate::{Error, Result};

/// Real agents have a handful open at once.
pub(super) const MAX_QUESTIONS: usize = 200;

pub(super) struct Questions<Case> {
    /// Oldest first, each with the wait for the agent to take it back.
    open: Vec<(Question<Case>, AbortHandle)>,
    withdrawals: Jobs<String>,
    /// The latest that a new rule has answered. Whoever added the rule may be about to give the same answer.
    settled: Vec<(Decision, Effect)>,
}

pub(super) struct Question<Case> {
    pub decision: Decision,
    pub ask: Ask,
    pub case: Case,
    alterable: Option<FileChange>,
}

/// What the user said, or a rule for them.
#[derive(Debug, Default)]
pub(super) struct Choice {
    /// `None` for a refusal where the agent offered no way to refuse.
    pub option: Option<DecisionOption>,
    pub reason: Option<String>,
    /// What the user wants written in place of the agent's text.
    pub altered: Option<String>,
    /// A form's values, checked.
    pub values: FormValues,
}

impl<Case> Default for Questions<Case> {
    fn default() -> Self {
        Self { open: Vec::new(), withdrawals: Jobs::default(), settled: Vec::new() }
    }
}

impl<Case> Questions<Case> {
    pub fn decisions(&self) -> impl Iterator<Item = &Decision> {
        self.open.iter().map(|(question, _)| &question.decision)
    }

    /// Each with its question's id.
    pub fn requests(&self) -> Vec<(String, Request)> {
        self.open.iter().map(|(question, _)| (question.decision.id.clone(), question.ask.request().clone())).collect()
    }

    pub fn is_full(&self) -> bool {
        self.open.len() >= MAX_QUESTIONS
    }

    pub fn text(&self, id: &str, hunks: Option<&[usize]>) -> Result<String> {
        self.get(id)?.text(hunks)
    }

    pub fn put(&mut self, question: Question<Case>, withdrawal: impl Future<Output = ()> + Send + 'static) {
        let id = question.decision.id.clone();
        let wait = self.withdrawals.wait(async {
            withdrawal.await;
            id
        });
        self.open.push((question, wait));
    }

    pub async fn next_withdrawn(&mut self) -> Result<String> {
        self.withdrawals.next().await
    }

    /// An answer that is refused leaves the question open. `None` if a rule has just given the same answer.
    pub fn answer(&mut self, id: &str, answer: Answer) -> Result<Option<(Question<Case>, Choice)>> {
        if let Some((decision, effect)) = self.settled.iter().find(|(decision, _)| decision.id == id) {
            let allows = chosen_option(decision, &answer)?.is_some_and(|option| option.kind.allows());
            let is_plain = answer.hunks.is_none() && answer.content.is_none();
            let too_late = || Error::Usage("A rule has answered that question already.".into());
            return (is_plain && allows == (*effect == Effect::Allow)).then_some(None).ok_or_else(too_late);
        }
        let choice = self.get(id)?.choice(answer)?;
        Ok(self.take(id).map(|question| (question, choice)))
    }

    /// Takes the question for a rule to answer. `None` if only the user can allow it.
    pub fn settle(&mut self, id: &str, effect: Effect) -> Option<Question<Case>> {
        let options = &self.get(id).ok()?.decision.options;
        if effect == Effect::Allow && !options.iter().any(|option| option.kind == OptionKind::AllowOnce) {
            return None;
        }
        let question = self.take(id)?;
        self.settled.insert(0, (question.decision.clone(), effect));
        self.settled.truncate(MAX_QUESTIONS);
        Some(question)
    }

    pub fn explain_anew(&mut self, id: &str, ask: Ask) {
        if let Some((question, _)) = self.open.iter_mut().find(|(question, _)| question.decision.id == id) {
            question.decision.why = ask.shortfall().map(str::to_owned);
            question.ask = ask;
        }
    }

    pub fn take(&mut self, id: &str) -> Option<Question<Case>> {
        let index = self.open.iter().position(|(question, _)| question.decision.id == id)?;
        let (question, withdrawal) = self.open.remove(index);
        withdrawal.abort();
        Some(question)
    }

    pub fn take_all(&mut self) -> Vec<Question<Case>> {
        self.withdrawals.clear();
        self.open.drain(..).map(|(question, _)| question).collect()
    }

    fn get(&self, id: &str) -> Result<&Question<Case>> {
        let found = self.open.iter().map(|(question, _)| question).find(|question| question.decision.id == id);
        found.ok_or_else(|| Error::Usage("That question is no longer open.".into()))
    }
}

impl<Case> Question<Case> {
    pub fn new(decision: Decision, alterable: Option<FileChange>, ask: Ask, case: Case) -> Self {
        let decision = Decision {
            outside: ask.is_outside(),
            protected: ask.protection().map(str::to_owned),
            why: ask.shortfall().map(str::to_owned),
            alterable: alterable.is_some(),
            ..decision
        };
        Self { decision, ask, case, alterable }
    }

    fn text(&self, hunks: Option<&[usize]>) -> Result<String> {
        let refusal = || Error::Usage("The agent writes this itself, so it cannot be altered first.".into());
        let change = self.alterable.as_ref().ok_or_else(refusal)?;
        match hunks {
            Some(hunks) => Ok(apply_hunks(change.before.as_deref().unwrap_or_default(), &change.after, hunks)?),
            None => Ok(change.after.clone()),
        }
    }

    fn choice(&self, answer: Answer) -> Result<Choice> {
        let mut choice = Choice { option: chosen_option(&self.decision, &answer)?.cloned(), ..Choice::default() };
        if !choice.kind().allows() {
            choice.reason = answer.reason.filter(|reason| !reason.trim().is_empty());
        } else if let Some(form) = &self.decision.form {
            choice.values = form.check(answer.values.unwrap_or_default()).map_err(Error::Usage)?;
        } else if answer.hunks.is_some() || answer.content.is_some() {
            let text = match answer.content {
                Some(content) => normalise(&content),
                None => self.text(answer.hunks.as_deref())?,
            };
            choice.altered = (text != self.text(None)?).then_some(text);
        }
        Ok(choice)
    }
}

impl Choice {
    pub fn of_kind(kind: OptionKind, options: &[DecisionOption]) -> Self {
        Self { option: options.iter().find(|option| option.kind == kind).cloned(), ..Self::default() }
    }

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
            by_user: true,
        }
    }
}

fn chosen_option<'a>(Decision { options, .. }: &'a Decision, answer: &Answer) -> Result<Option<&'a DecisionOption>> {
    let Some(chosen) = &answer.option_id else {
        return Ok(options.iter().find(|option| option.kind == OptionKind::RejectOnce));
    };
    let unknown = || Error::Usage(format!("\"{chosen}\" is not one of this question's options."));
    options.iter().find(|option| option.id == *chosen).map(Some).ok_or_else(unknown)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::approval::Action;
    use crate::approval::testing::ask_about;
    use crate::model::Subject;

    /// One open question about an edit of two hunks, and its id.
    fn asking(withdrawal: impl Future<Output = ()> + Send + 'static) -> (Questions<&'static str>, String) {
        let options = vec![
            DecisionOption::new("yes", "Yes", OptionKind::AllowOnce),
            DecisionOption::new("no", "No", OptionKind::RejectOnce),
        ];
        let decision = Decision::new(0, Subject::Edit, "Edit".into(), options);
        let id = decision.id.clone();
        let before = Some("a\n1\n2\n3\nb\n".into());
        let change = FileChange { path: "f".into(), before, after: "A\n1\n2\n3\nB\n".into(), placed: true };
        let mut questions = Questions::default();
        questions.put(Question::new(decision, Some(change), ask_about(Action::Inform), "case"), withdrawal);
        (questions, id)
    }

    fn pick(option: &str) -> Answer {
        Answer { option_id: Some(option.into()), ..Answer::default() }
    }

    #[tokio::test]
    async fn a_question_is_answered_once_and_a_wrong_answer_leaves_it_open() {
        let (mut questions, id) = asking(std::future::pending());
        assert!(questions.answer(&id, pick("maybe")).is_err());
        let (question, choice) = questions.answer(&id, pick("yes")).unwrap().unwrap();
        assert_eq!((question.case, choice.kind()), ("case", OptionKind::AllowOnce));
        assert!(questions.answer(&id, pick("yes")).is_err());
    }

    #[tokio::test]
    async fn only_an_answer_that_leaves_a_hunk_out_is_an_alteration() {
        for (hunks, altered) in [(vec![0], Some("A\n1\n2\n3\nb\n")), (vec![0, 1], None)] {
            let (mut questions, id) = asking(std::future::pending());
            let (_, choice) = questions.answer(&id, Answer { hunks: Some(hunks), ..pick("yes") }).unwrap().unwrap();
            assert_eq!(choice.altered.as_deref(), altered);
        }
    }

    #[tokio::test]
    async fn after_a_rule_has_answered_only_the_same_answer_succeeds() {
        let (mut questions, id) = asking(std::future::pending());
        assert!(questions.settle(&id, Effect::Allow).is_some());
        assert!(questions.answer(&id, pick("yes")).unwrap().is_none());
        assert!(questions.answer(&id, pick("no")).is_err());
    }

    #[tokio::test]
    async fn the_agent_can_take_a_question_back() {
        let (mut questions, id) = asking(async {});
        assert_eq!(questions.next_withdrawn().await.unwrap(), id);
    }
}
