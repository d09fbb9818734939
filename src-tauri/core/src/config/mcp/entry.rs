//! One server of a file, from how it is written to how it is run.

use std::collections::BTreeMap;
use std::sync::Arc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::inputs::Input;
use super::server::{McpServer, UnlockedServer};
use super::variables::{Answers, Variables, spell_input};
use super::written::{Transport, WrittenServer, ignored_keys, is_enabled};
use crate::config::document::{Document, Fields};
use crate::config::{Reference, digest, variable};
use crate::os::Environment;

pub(crate) struct McpEntry {
    pub name: String,
    pub enabled: bool,
    /// Of its text.
    pub digest: String,
    /// The keys that Tiller does nothing with.
    pub ignored: Vec<String>,
    /// Here and below, the error is a sentence that names the file and line.
    pub written: Result<WrittenServer, String>,
    /// What is in the keychain is left as it is written.
    pub server: Result<McpServer, String>,
    place: String,
    variables: Arc<Variables>,
    inputs: Vec<Input>,
    /// Where the keychain has the answer, by the id of its input.
    accounts: BTreeMap<String, String>,
}

/// Where an input's value comes from: the first of these that has one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "McpInputSource")]
pub enum InputSource {
    Answer,
    Variable,
    Default,
    Missing,
}

impl McpEntry {
    pub(super) fn new(
        name: &str,
        value: &Value,
        written: Result<WrittenServer, String>,
        document: &Document,
        variables: Arc<Variables>,
    ) -> Self {
        let mut inputs: Vec<Input> = Vec::new();
        for input in written.iter().flat_map(WrittenServer::texts).flat_map(|text| variables.inputs_in(text)) {
            match inputs.iter_mut().find(|earlier| earlier.id == input.id) {
                Some(earlier) => earlier.default = earlier.default.take().and(input.default),
                None => inputs.push(input),
            }
        }
        let fields = value.as_object().map(Fields);
        let place = document.place(value.start());
        Self {
            name: name.into(),
            enabled: fields.is_none_or(is_enabled),
            digest: digest(value.text(&document.text)),
            ignored: fields.map(ignored_keys).unwrap_or_default(),
            server: expand(&written, &variables, &Answers::new(), &place),
            accounts: BTreeMap::new(),
            written,
            place,
            variables,
            inputs,
        }
    }

    /// The command or the host: too little to hold a secret.
    pub fn outline(&self) -> String {
        self.written.as_ref().map(WrittenServer::outline).unwrap_or_default()
    }

    /// All that it would run or send, with variables left as written. An input's default is part of that.
    pub fn spelling(&self) -> String {
        let spelling = self.written.as_ref().map(WrittenServer::spelling).unwrap_or_default();
        let defaults = self.inputs.iter().filter_map(|input| Some((spell_input(&input.id), input.default.as_ref()?)));
        defaults.fold(spelling, |spelling, (input, default)| format!("{spelling} ({input} defaults to {default:?})"))
    }

    /// As it is written. `None` for an entry that cannot be read.
    pub fn transport(&self) -> Option<Transport> {
        self.written.as_ref().ok().map(|it| it.transport_to(it.url.as_deref().unwrap_or_default()))
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&Input, InputSource)> {
        self.inputs.iter().map(|input| match input.default {
            _ if self.accounts.contains_key(&input.id) => (input, InputSource::Answer),
            _ if self.has_variable(input) => (input, InputSource::Variable),
            Some(_) => (input, InputSource::Default),
            None => (input, InputSource::Missing),
        })
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Input> {
        self.inputs().filter(|(_, source)| *source == InputSource::Missing).map(|(input, _)| input)
    }

    pub(super) fn set_accounts(&mut self, accounts: &BTreeMap<String, String>) {
        let account_of = |input: &Input| Some((input.id.clone(), accounts.get(&input.id)?.clone()));
        self.accounts = self.inputs.iter().filter_map(account_of).collect();
        if !self.accounts.is_empty() {
            let spellings = self.accounts.keys().map(|id| (id.clone(), spell_input(id))).collect();
            self.server = expand(&self.written, &self.variables, &spellings, &self.place);
        }
    }

    pub async fn unlock(&self) -> Result<UnlockedServer, String> {
        let mut server = self.server.clone()?;
        let mut answers = Answers::new();
        for input in &self.inputs {
            let Some(account) = self.accounts.get(&input.id) else { continue };
            match self.secret(&format!("The input {}", input.id), account.clone()).await {
                Ok(answer) => drop(answers.insert(input.id.clone(), answer)),
                Err(_) if self.has_variable(input) => {}
                Err(why) => return Err(format!("{why} Or set the variable {}.", input.variable)),
            }
        }
        if !self.accounts.is_empty() {
            let hide = |why: String, (id, answer): (&String, &String)| why.replace(answer, &spell_input(id));
            server = McpServer::of(self.written.as_ref()?, &self.variables, &answers).map_err(|why| {
                format!("{}: {}.", self.place, answers.iter().filter(|(_, it)| !it.is_empty()).fold(why, hide))
            })?;
        }
        let mut secrets: Vec<_> = answers.into_values().collect();
        for (name, account) in self.written.as_ref()?.keychain_accounts() {
            let secret = self.secret(&name, account).await?;
            secrets.push(secret.clone());
            server.values_mut().insert(name, secret);
        }
        Ok(UnlockedServer { server, secrets })
    }

    fn has_variable(&self, input: &Input) -> bool {
        variable(&self.variables.environment, &input.variable).is_some()
    }

    async fn secret(&self, what: &str, account: String) -> Result<String, String> {
        let what = format!("{what} for {}", self.name);
        Reference::Keychain(account).resolve(&Environment::new(), &what).await.map_err(|error| error.to_string())
    }
}

/// What cannot be shown for the user to judge must not run.
fn expand(
    written: &Result<WrittenServer, String>,
    variables: &Variables,
    answers: &Answers,
    place: &str,
) -> Result<McpServer, String> {
    McpServer::of(written.as_ref()?, variables, answers).map_err(|why| format!("{place}: {why}."))
}
