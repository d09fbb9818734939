//! Rules as the user writes them: which are accepted, which are off, and which a question offers.

use std::path::{MAIN_SEPARATOR, Path};

use tiller_rules::{
    checked_command_pattern, checked_path_pattern, command_pattern_widened, literal_path_pattern, path_pattern_widened,
};

use super::action::{Action, Request};
use crate::model::{Effect, ListedRule, Rule, RuleKind, StoredRule};

/// In a pattern, `/` stands for the project. Before one of these, it more likely stands for the top of the disk.
const SYSTEM_FOLDERS: [&str; 12] =
    ["home", "Users", "root", "etc", "usr", "var", "tmp", "opt", "mnt", "proc", "private", "Volumes"];

/// The rule to store, or why it could never match.
pub(crate) fn checked_rule(rule: &Rule) -> Result<Rule, String> {
    let check = if rule.kind == RuleKind::Command { checked_command_pattern } else { checked_path_pattern };
    Ok(Rule { pattern: check(rule.pattern.trim())?, ..rule.clone() })
}

/// The first folder of a path rule that looks like an absolute path, such as `home`.
pub(crate) fn system_path(rule: &Rule) -> Option<&str> {
    let first = rule.pattern.strip_prefix('/')?.split('/').next()?;
    (rule.kind != RuleKind::Command && SYSTEM_FOLDERS.contains(&first)).then_some(first)
}

pub(crate) fn listed_rule(stored: StoredRule) -> ListedRule {
    let off = why_off(&stored);
    let confirmable = (off.is_some() && checked_rule(&in_own_project(&stored.rule)).is_ok()).then_some(true);
    ListedRule { rule: stored.rule, off, confirmable }
}

pub(super) fn why_off(StoredRule { rule, is_confirmed }: &StoredRule) -> Option<String> {
    // A deny rule for commands holds in spellings that are no longer accepted.
    if *is_confirmed || (rule.effect == Effect::Deny && rule.kind == RuleKind::Command) {
        return None;
    }
    let relative = in_own_project(rule);
    if let Err(why) = checked_rule(&relative) {
        return Some(format!("It matches nothing. {why}"));
    }
    let is_widened = match rule.kind {
        RuleKind::Command => command_pattern_widened(&rule.pattern),
        RuleKind::Edit | RuleKind::Read => relative != *rule || path_pattern_widened(&rule.pattern),
    };
    (rule.effect == Effect::Allow && is_widened)
        .then(|| "It allowed less when you made it than it would now, so it is off until you confirm it.".into())
}

fn in_own_project(rule: &Rule) -> Rule {
    rule.project.as_ref().map_or_else(|| rule.clone(), |project| within_project(rule, project))
}

/// Turns the absolute path of a file in `project` into a pattern.
pub(crate) fn within_project(rule: &Rule, project: &str) -> Rule {
    let rest = Path::new(rule.pattern.trim()).strip_prefix(project).ok();
    let pattern = match rest.filter(|_| rule.kind != RuleKind::Command) {
        Some(rest) if rest.as_os_str().is_empty() => "**".into(),
        Some(rest) => format!("/{}", rest.to_string_lossy().replace(MAIN_SEPARATOR, "/")),
        None => rule.pattern.clone(),
    };
    Rule { pattern, ..rule.clone() }
}

/// A rule that would settle this request and its like from now on.
pub(crate) fn suggest_rule(request: &Request, effect: Effect, project: &str) -> Option<Rule> {
    let (kind, pattern) = match (&request.actions[..], effect) {
        ([Action::Run(run)], Effect::Allow) if !run.is_partial && !run.leaves_project => {
            (RuleKind::Command, run.parsed.suggest_allow()?)
        }
        ([Action::Run(run), ..], Effect::Deny) if !run.is_partial => (RuleKind::Command, run.parsed.suggest_deny()?),
        ([Action::Read(place)], _) => (RuleKind::Read, path_pattern(place.in_project()?, effect)),
        ([Action::Write { place, .. }], _) => (RuleKind::Edit, path_pattern(place.in_project()?, effect)),
        _ => return None,
    };
    let rule = Rule { effect, kind, pattern, project: Some(project.into()) };
    let looks_absolute = system_path(&rule).is_some() || within_project(&rule, project) != rule;
    // A slash further on ties a pattern to the project's top just as well.
    match rule.pattern.strip_prefix('/').filter(|rest| looks_absolute && rest.contains('/')) {
        Some(rest) => Some(Rule { pattern: rest.into(), ..rule.clone() }),
        None => Some(rule),
    }
}

/// To allow, the file's folder. To deny, the file alone.
fn path_pattern(path: &str, effect: Effect) -> String {
    let path = path.replace(MAIN_SEPARATOR, "/");
    match path.rsplit_once('/').filter(|_| effect == Effect::Allow) {
        Some((folder, _)) => format!("{}/**", literal_path_pattern(folder)),
        None => literal_path_pattern(&path),
    }
}
