//! Keeping the user's rules, and each thread's copy of those that concern it.

use super::Threads;
use super::task::Task;
use crate::Result;
use crate::acp::Reply;
use crate::changes::{Asked, judge};
use crate::model::{Effect, Rule, RuleKind};

impl Threads {
    pub(crate) async fn rules_list(&self) -> Result<Vec<Rule>> {
        self.services.store.read(|db| db.review().rules()).await
    }

    pub(crate) async fn rule_add(&self, mut rule: Rule) -> Result<()> {
        if let Some(project) = rule.project {
            rule.project = Some(self.add_project(project).await?);
        }
        self.set_rule(rule.checked()?, true).await
    }

    pub(crate) async fn rule_remove(&self, rule: Rule) -> Result<()> {
        self.set_rule(rule, false).await
    }

    /// Threads of this process follow at once, and those of others from their next turn.
    async fn set_rule(&self, rule: Rule, present: bool) -> Result<()> {
        let rules = self
            .services
            .store
            .write(move |db| db.review().set_rule(rule, present).and_then(|()| db.review().rules()))
            .await?;
        self.live.post_to_all(move |task| task.take_rules(&rules)).await;
        Ok(())
    }
}

impl Task {
    pub async fn load_rules(&mut self) -> Result<()> {
        let rules = self.services.store.read(|db| db.review().rules()).await?;
        self.take_rules(&rules);
        Ok(())
    }

    fn take_rules(&mut self, rules: &[Rule]) {
        let applies =
            |rule: &&Rule| rule.project.as_ref().is_none_or(|project| *project == self.journal.stored.project);
        self.rules = rules.iter().filter(applies).cloned().collect();
    }

    /// For Tiller's own search tool, which reads too many files to ask about each.
    pub fn tell_denied_reads(&self, reply: Reply) {
        let denying = self.rules.iter().filter(|rule| rule.effect == Effect::Deny && rule.kind == RuleKind::Read);
        reply.ok(tiller_models::DeniedReads { patterns: denying.map(|rule| rule.pattern.clone()).collect() });
    }

    /// A deny rule holds also where nobody would have been asked.
    pub fn is_denied(&self, asked: &Asked) -> bool {
        matches!(judge(&self.rules, asked), Some((Effect::Deny, _)))
    }
}
