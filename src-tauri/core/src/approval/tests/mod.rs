mod grants;
mod order;
mod patterns;
mod stance;

use std::collections::BTreeMap;
use std::path::Path;

use tiller_rules::Usage;

use super::*;
use crate::agents::Profile;
use crate::config::WritePolicy;
use crate::model::{Approve, Effect, OptionValue, Rule, RuleKind, SessionOption, StoredRule, Target, shown_path};

const PROJECT: &str = "/home/ada/app";
const OWN_FOLDER: &str = "/home/ada/.local/share/tiller";

/// From the strictest to the most lenient.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Outcome {
    Deny,
    Ask,
    Permit,
}

/// Every source of policy, each off until a test sets it.
#[derive(Default)]
struct Sources {
    rules: Vec<StoredRule>,
    grants: Grants,
    write_policy: WritePolicy,
    profile: Option<&'static Profile>,
    options: Vec<SessionOption>,
    choices: BTreeMap<String, OptionValue>,
    allows_all_edits: bool,
    approve: Approve,
}

impl Sources {
    fn with_rules(rules: &[(Effect, RuleKind, &str)]) -> Self {
        let mut sources = Self::default();
        rules.iter().for_each(|&(effect, kind, pattern)| sources.add_rule(effect, kind, pattern));
        sources
    }

    fn add_rule(&mut self, effect: Effect, kind: RuleKind, pattern: &str) {
        self.rules.push(StoredRule { rule: rule(effect, kind, pattern), is_confirmed: true });
    }

    fn set_mode(&mut self, agent: &str, mode: &str, is_chosen: bool) {
        let value = OptionValue::Choice(mode.into());
        self.profile = Profile::by_settings(agent, "");
        self.choices.extend(is_chosen.then(|| ("mode".into(), value.clone())));
        let category = Some("mode".into());
        self.options = vec![SessionOption {
            id: "mode".into(),
            name: "Mode".into(),
            description: None,
            category,
            value,
            choices: Vec::new(),
        }];
    }

    fn stance(&self) -> Stance<'_> {
        let Self { write_policy, profile, allows_all_edits, .. } = *self;
        Stance { write_policy, profile, options: &self.options, choices: &self.choices, allows_all_edits }
    }

    fn decide(&self, request: Request) -> Ruling {
        let rules = &Rules::new(&self.rules, PROJECT);
        let protected = &Protected::new(vec![OWN_FOLDER.into()], vec![(Path::new(PROJECT).join(".bare"), ".git")]);
        decide(
            request,
            Policy {
                rules,
                grants: &self.grants,
                protected,
                stance: self.stance(),
                approve: self.approve,
                confinement: Default::default(),
            },
        )
    }

    fn outcome(&self, doer: Doer, actions: &[Action]) -> Outcome {
        match self.decide(Request { doer, actions: actions.to_vec() }) {
            Ruling::Permit(_) => Outcome::Permit,
            Ruling::Ask(_) => Outcome::Ask,
            Ruling::Deny(_) | Ruling::Refuse(_) => Outcome::Deny,
        }
    }
}

fn rule(effect: Effect, kind: RuleKind, pattern: &str) -> Rule {
    Rule { effect, kind, pattern: pattern.into(), project: Some(PROJECT.into()) }
}

fn target_in(project: &str, path: &str) -> Target {
    let real = Path::new(project).join(path);
    Target { shown: shown_path(&real, project.as_ref()), outside: !real.starts_with(project), real }
}

fn target(path: &str) -> Target {
    target_in(PROJECT, path)
}

fn read(path: &str) -> Action {
    Action::read(&target(path))
}

fn write(path: &str) -> Action {
    Action::write(&target(path), "text")
}

fn named(path: &str, usage: Usage) -> Named {
    Named { target: target(path), is_folder: false, usage }
}

fn command_in(folder: &str, line: &str) -> Run {
    let run = Run::new(line.into());
    let named = run.parsed.mentions().iter().map(|mention| named(&mention.path, mention.usage)).collect();
    Run { folder: Place::Here(target(folder)), leaves_project: target(folder).outside, named, ..run }
}

fn command(line: &str) -> Run {
    command_in(PROJECT, line)
}

fn run(run: Run) -> Action {
    Action::Run(Box::new(run))
}
