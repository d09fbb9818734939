//! The user's rules: what is always allowed, and what never is, whichever agent asks.

use tiller_checkpoints::rules::{command_allowed, command_denied, path_denied, path_matches, suggest_prefix};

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
        self.pattern = self.pattern.trim().to_owned();
        let pattern = self.pattern.as_str();
        let is_valid = match self.kind {
            RuleKind::Command => command_allowed(&[pattern], pattern),
            _ => {
                !pattern.starts_with(['#', '!', '~'])
                    && ignore::gitignore::GitignoreBuilder::new("").add_line(None, pattern).is_ok()
            }
        };
        match self.kind {
            _ if is_valid && !pattern.is_empty() && !pattern.contains('\n') => Ok(self),
            RuleKind::Command => {
                Err(Error::Usage("Give the first words of one plain command, such as “git status”.".into()))
            }
            _ => {
                Err(Error::Usage("Give a path within the project as in .gitignore, such as “src/**” or “*.md”.".into()))
            }
        }
    }
}

impl Asked {
    /// A rule that would allow this and its like.
    pub fn suggest(&self, project: &str) -> Option<Rule> {
        let (kind, pattern) = match self {
            Self::Command(line) => (RuleKind::Command, suggest_prefix(line)?),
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
            let allowing = patterns(Effect::Allow, RuleKind::Command);
            let used = || allowing.iter().copied().filter(|prefix| command_denied(&[prefix], line)).collect::<Vec<_>>();
            let denied =
                patterns(Effect::Deny, RuleKind::Command).into_iter().find(|prefix| command_denied(&[prefix], line));
            (denied, command_allowed(&allowing, line).then(used))
        }
        Asked::Files(kind, targets) => {
            let matching = |effect, target: &Option<Target>| {
                let path = &target.as_ref().filter(|target| !target.outside)?.shown;
                let covers = if effect == Effect::Deny { path_denied } else { path_matches };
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
