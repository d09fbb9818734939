//! The user's rules: what is always allowed, and what never is, whichever agent asks.

use tiller_rules::{CommandLine, checked_command_pattern, checked_path_pattern, path_allowed, path_denied};

use crate::model::{Effect, Rule, RuleKind, Target};
use crate::{Error, Result};

/// What an agent asks for.
pub(crate) enum Asked {
    Command(String),
    /// `None` stands for a path that cannot be followed.
    Files(RuleKind, Vec<Option<Target>>),
    Other,
}

impl Rule {
    pub(crate) fn checked(mut self) -> Result<Self> {
        let check = if self.kind == RuleKind::Command { checked_command_pattern } else { checked_path_pattern };
        self.pattern = check(&self.pattern).map_err(Error::Usage)?;
        Ok(self)
    }
}

impl Asked {
    /// A rule that would allow this and its like.
    pub fn suggest(&self, project: &str) -> Option<Rule> {
        let (kind, pattern) = match self {
            Self::Command(line) => (RuleKind::Command, CommandLine::parse(line).suggest_allow()?),
            Self::Files(kind, targets) => {
                let [Some(Target { shown, outside: false, .. })] = &targets[..] else { return None };
                let path = shown.replace(std::path::MAIN_SEPARATOR, "/");
                (*kind, path.rsplit_once('/').map_or_else(|| format!("/{path}"), |(folder, _)| format!("/{folder}/**")))
            }
            Self::Other => return None,
        };
        Some(Rule { effect: Effect::Allow, kind, pattern, project: Some(project.into()) })
    }
}

/// What the rules make of a request, with a sentence for the transcript. One deny rule outweighs all others.
pub(crate) fn judge(rules: &[Rule], asked: &Asked) -> Option<(Effect, String)> {
    let patterns = |effect, kind| -> Vec<_> {
        rules
            .iter()
            .filter(|rule| rule.effect == effect && rule.kind == kind)
            .map(|rule| rule.pattern.as_str())
            .collect()
    };
    let (denied, allowed) = match asked {
        Asked::Command(line) => {
            let line = CommandLine::parse(line);
            let denied = patterns(Effect::Deny, RuleKind::Command).into_iter().find(|each| line.is_denied_by(each));
            // Nothing here checks where `cd` leads.
            let allowed = line.allowed_by(&patterns(Effect::Allow, RuleKind::Command)).ok();
            (denied, allowed.filter(|_| line.folders().is_empty()))
        }
        Asked::Files(kind, targets) => {
            let matching = |effect, target: &Option<Target>| {
                let path = &target.as_ref().filter(|target| !target.outside)?.shown;
                let covers = if effect == Effect::Deny { path_denied } else { path_allowed };
                patterns(effect, *kind).into_iter().find(|pattern| covers(pattern, path))
            };
            let allowed: Option<Vec<_>> = targets.iter().map(|target| matching(Effect::Allow, target)).collect();
            (targets.iter().find_map(|target| matching(Effect::Deny, target)), allowed.filter(|_| !targets.is_empty()))
        }
        Asked::Other => return None,
    };
    if let Some(pattern) = denied {
        return Some((Effect::Deny, format!("Denied by your rule “{pattern}”")));
    }
    allowed.map(|mut patterns| {
        patterns.dedup();
        (Effect::Allow, format!("Allowed by your rule “{}”", patterns.join("” and “")))
    })
}
