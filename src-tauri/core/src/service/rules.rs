//! Keeping the user's rules.

use std::path::Path;
use std::sync::Arc;

use crate::approval::{checked_rule, listed_rule, system_path, within_project};
use crate::model::{ListedRule, Rule};
use crate::thread::{Services, Threads};
use crate::{Error, Result};

pub(crate) struct RuleBook {
    services: Arc<Services>,
    threads: Threads,
}

impl RuleBook {
    pub(super) fn new(services: Arc<Services>, threads: Threads) -> Self {
        Self { services, threads }
    }

    pub async fn rules_list(&self) -> Result<Vec<ListedRule>> {
        Ok(self.services.store.read(|db| db.rules().list()).await?.into_iter().map(listed_rule).collect())
    }

    pub async fn rule_add(&self, mut typed: Rule) -> Result<()> {
        if let Some(project) = typed.project {
            typed.project = Some(self.threads.add_project(project).await?);
        }
        let projects = self.services.store.read(|db| db.projects().list()).await?;
        let rule = checked_rule(&relative(&typed, &projects)?).map_err(Error::Usage)?;
        let stored = self.services.store.write(move |db| {
            // A rule of the first release is stored as it was typed.
            db.rules().remove(&typed)?;
            db.rules().add(rule)
        });
        stored.await?;
        self.threads.follow_rules().await;
        Ok(())
    }

    pub async fn rule_remove(&self, rule: Rule) -> Result<()> {
        self.services.store.write(move |db| db.rules().remove(&rule)).await?;
        self.threads.follow_rules().await;
        Ok(())
    }
}

/// `/src/**` counts from the project, but `/home/ada/app/src/**` is meant as an absolute path.
fn relative(rule: &Rule, projects: &[String]) -> Result<Rule> {
    let first_folder = rule.pattern.trim().strip_prefix('/').and_then(|rest| rest.split('/').next());
    let has_first_folder = |project: &String| first_folder.is_some_and(|name| Path::new(project).join(name).is_dir());
    let holds_path = |project: &&String| within_project(rule, project) != *rule && !has_first_folder(project);
    let refuse = |advice: String| Err(Error::Usage(format!("That is an absolute path. {advice}")));
    match (&rule.project, projects.iter().filter(holds_path).max_by_key(|project| project.len())) {
        (Some(own), _) if holds_path(&own) => Ok(within_project(rule, own)),
        (_, Some(project)) => {
            let pattern = within_project(rule, project).pattern;
            refuse(format!("Make the rule for the project {project}, or write it as “{pattern}”."))
        }
        (own, None) if system_path(rule).is_some() && !own.as_ref().is_some_and(has_first_folder) => refuse(
            "Rules match only files in the project, and files outside it always ask. Give a path such as “src/**”."
                .into(),
        ),
        (_, None) => Ok(rule.clone()),
    }
}
