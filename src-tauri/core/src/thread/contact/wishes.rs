//! Options that were named before the agent had said what it offers, as on the command line. The prompt waits for them.

use std::collections::VecDeque;

use crate::acp::{self, AgentError, SessionChange};
use crate::model::{OptionValue, SessionOption};
use crate::thread::jobs::Jobs;
use crate::{Error, Result};

/// As a person writes it: by id, name or category, in any letter case.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct OptionWish {
    pub option: String,
    pub value: String,
}

#[derive(Default)]
pub(super) struct Wishes {
    /// In the order given, since a model decides which other options there are.
    open: VecDeque<OptionWish>,
    is_asking: bool,
    jobs: Jobs<Granted>,
}

pub(crate) struct Granted {
    pub(super) id: String,
    pub(super) value: OptionValue,
    pub(super) answer: Result<SessionChange, AgentError>,
}

impl Wishes {
    pub fn new(wishes: Vec<OptionWish>) -> Self {
        Self { open: wishes.into(), ..Self::default() }
    }

    /// Asks the agent for the next one. True once none is left.
    pub fn pursue(&mut self, session: &acp::Session, offered: &[SessionOption]) -> Result<bool> {
        let Some(wish) = self.open.front().filter(|_| !self.is_asking) else { return Ok(self.open.is_empty()) };
        let (id, value) = wish.resolve(offered)?;
        let answer = session.set_option(id.clone(), value.clone());
        self.is_asking = true;
        self.jobs.wait(async { Granted { id, value, answer: answer.await } });
        Ok(false)
    }

    /// Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Granted> {
        let granted = self.jobs.next().await;
        self.is_asking = false;
        self.open.pop_front();
        granted
    }
}

impl OptionWish {
    fn resolve(&self, offered: &[SessionOption]) -> Result<(String, OptionValue)> {
        let is_named = |text: &str| text.eq_ignore_ascii_case(&self.option);
        let by_id = offered.iter().find(|option| is_named(&option.id));
        let by_word = || offered.iter().find(|it| is_named(&it.name) || it.category.as_deref().is_some_and(is_named));
        let Some(option) = by_id.or_else(by_word) else {
            let names = offered.iter().map(|option| option.name.to_lowercase());
            return Err(refusal(format!("The agent has no option \"{}\".", self.option), names.collect()));
        };
        let values: Vec<_> = match option.value {
            OptionValue::Switch(_) => [("true", "on", true), ("false", "off", false)]
                .map(|(id, name, is_on)| (id, name, OptionValue::Switch(is_on)))
                .into(),
            OptionValue::Choice(_) => (option.choices.iter())
                .map(|choice| (choice.value.as_str(), choice.name.as_str(), OptionValue::Choice(choice.value.clone())))
                .collect(),
        };
        let by_id = values.iter().find(|(id, ..)| id.eq_ignore_ascii_case(&self.value));
        match by_id.or_else(|| values.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(&self.value))) {
            Some((.., value)) => Ok((option.id.clone(), value.clone())),
            None => {
                let what = format!("The agent has no {} \"{}\".", option.name.to_lowercase(), self.value);
                Err(refusal(what, values.iter().map(|(id, ..)| id.to_string()).collect()))
            }
        }
    }
}

fn refusal(what: String, offered: Vec<String>) -> Error {
    let offer = if offered.is_empty() { "none".into() } else { offered.join(", ") };
    Error::Usage(format!("{what} It offers {offer}. The message was not sent."))
}
