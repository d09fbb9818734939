//! The user's rules that hold in one project, and what they make of an action.

use std::cell::LazyCell;
use std::path::Path;

use tiller_rules::{CommandLine, Usage, path_allowed, path_denied};

use super::action::{Action, Named, Place, Run};
use super::patterns::{why_off, within_project};
use crate::model::{Effect, Rule, RuleKind, StoredRule, Target};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Rules {
    rules: Vec<Rule>,
    added_folders: Vec<String>,
}

impl Rules {
    pub fn new(stored: &[StoredRule], project: &str) -> Self {
        let mut rules = Vec::new();
        for stored in stored.iter().filter(|stored| stored.rule.project.as_ref().is_none_or(|own| own == project)) {
            let denies = stored.rule.effect == Effect::Deny;
            if denies || why_off(stored).is_none() {
                rules.push(stored.rule.clone());
            }
            // The first release stored absolute paths as they were typed.
            if denies && !stored.is_confirmed {
                rules.push(within_project(&stored.rule, project));
            }
        }
        rules.dedup();
        Self { rules, added_folders: Vec::new() }
    }

    /// A deny rule's path counts from each of these too. What is allowed in the project is not allowed there.
    pub fn also_denying_in(self, added_folders: &[String]) -> Self {
        Self { added_folders: added_folders.to_vec(), ..self }
    }

    pub fn denied_reads(&self) -> Vec<String> {
        self.patterns(Effect::Deny, RuleKind::Read).map(str::to_owned).collect()
    }

    pub fn denied_edits(&self) -> Vec<String> {
        self.patterns(Effect::Deny, RuleKind::Edit).map(str::to_owned).collect()
    }

    /// The pattern that denies this command line.
    pub fn denying_command(&self, line: &str) -> Option<&str> {
        let parsed = LazyCell::new(|| CommandLine::parse(line));
        self.patterns(Effect::Deny, RuleKind::Command).find(|pattern| parsed.is_denied_by(pattern))
    }

    pub(super) fn denying(&self, action: &Action) -> Option<&str> {
        let at = |kind, place: &Place| self.denying_path(kind, self.within_folder(place.target()?)?);
        let own = match action {
            Action::Read(place) => at(RuleKind::Read, place),
            Action::Write { place, .. } => at(RuleKind::Edit, place),
            Action::Run(run) => {
                self.patterns(Effect::Deny, RuleKind::Command).find(|pattern| run.parsed.is_denied_by(pattern))
            }
            Action::UseTool(_) | Action::Inform => None,
        };
        own.or_else(|| {
            action.named().iter().find_map(|named| match named.usage {
                Usage::Read => self.denying_named(RuleKind::Read, named),
                Usage::Write => self.denying_named(RuleKind::Edit, named),
                Usage::Unknown => None,
            })
        })
    }

    /// A sentence, if it cannot be told whether a deny rule covers the action.
    pub(super) fn may_deny(&self, action: &Action) -> Option<String> {
        let denies = |kinds: &[RuleKind]| kinds.iter().any(|kind| self.patterns(Effect::Deny, *kind).next().is_some());
        if let Action::Run(run) = action {
            if run.is_partial && denies(&[RuleKind::Command, RuleKind::Read, RuleKind::Edit]) {
                return Some(
                    "Your deny rules cannot be checked, since the agent did not send the whole command.".into(),
                );
            }
            if run.names_more && denies(&[RuleKind::Read, RuleKind::Edit]) {
                return Some("It names too many files to check against your deny rules.".into());
            }
        }
        action.named().iter().filter(|named| named.usage == Usage::Unknown).find_map(|named| {
            let path = &named.target.shown;
            let sentence = |verb, pattern| format!("It names {path}, which your rule “{pattern}” denies {verb}.");
            let read = self.denying_named(RuleKind::Read, named).map(|pattern| sentence("reading", pattern));
            read.or_else(|| self.denying_named(RuleKind::Edit, named).map(|pattern| sentence("editing", pattern)))
        })
    }

    /// The patterns that allow the action. Otherwise why a rule fell short, if one came close.
    pub(super) fn allowing(&self, action: &Action) -> Result<Vec<&str>, Option<String>> {
        let (kind, place) = match action {
            Action::Read(place) => (RuleKind::Read, place),
            Action::Write { place, .. } => (RuleKind::Edit, place),
            Action::Run(run) => return self.allowing_run(run),
            Action::UseTool(_) | Action::Inform => return Err(None),
        };
        let path = place.in_project().ok_or(None)?;
        self.patterns(Effect::Allow, kind).find(|pattern| path_allowed(pattern, path)).map(|one| vec![one]).ok_or(None)
    }

    fn allowing_run(&self, run: &Run) -> Result<Vec<&str>, Option<String>> {
        let patterns: Vec<_> = self.patterns(Effect::Allow, RuleKind::Command).collect();
        let used = run.parsed.allowed_by(&patterns)?;
        let falls_short = |of: &str| Err(used.first().map(|rule| format!("Your rule “{rule}” does not cover {of}.")));
        if run.is_partial {
            falls_short("a command of which the agent sent only a part")
        } else if run.leaves_project {
            falls_short("a command that runs outside the project")
        } else {
            Ok(used)
        }
    }

    fn denying_named(&self, kind: RuleKind, named: &Named) -> Option<&str> {
        let path = self.within_folder(&named.target)?;
        // `secrets/**` matches what is in the folder, and not the folder's own name.
        let any_file_in_it = || self.denying_path(kind, &format!("{path}/-")).filter(|_| named.is_folder);
        self.denying_path(kind, path).or_else(any_file_in_it)
    }

    fn within_folder<'a>(&self, target: &'a Target) -> Option<&'a str> {
        if !target.outside {
            return Some(&target.shown);
        }
        self.added_folders.iter().find_map(|folder| Path::new(&target.shown).strip_prefix(folder).ok())?.to_str()
    }

    fn denying_path(&self, kind: RuleKind, path: &str) -> Option<&str> {
        self.patterns(Effect::Deny, kind).find(|pattern| path_denied(pattern, path))
    }

    fn patterns(&self, effect: Effect, kind: RuleKind) -> impl Iterator<Item = &str> {
        self.rules
            .iter()
            .filter(move |rule| rule.effect == effect && rule.kind == kind)
            .map(|rule| rule.pattern.as_str())
    }
}
