//! Rules do what they seem to.

use super::*;
use crate::model::Effect::{Allow, Deny};
use crate::model::RuleKind::{Command, Edit, Read};

fn from_first_release(effect: Effect, kind: RuleKind, pattern: &str) -> Sources {
    let rules = vec![StoredRule { rule: rule(effect, kind, pattern), is_confirmed: false }];
    Sources { rules, ..Sources::default() }
}

#[test]
fn a_stored_allow_rule_that_matched_nothing_stays_off_and_can_be_confirmed() {
    for (kind, pattern, action) in [
        (Command, "mkdir *", run(command("mkdir a"))),
        (Edit, "app/[id]/page.tsx", write("app/[id]/page.tsx")),
        (Edit, "/home/ada/app/src/**", write("src/a")),
    ] {
        let mut sources = from_first_release(Allow, kind, pattern);
        assert_eq!(sources.outcome(Doer::Agent, std::slice::from_ref(&action)), Outcome::Ask, "{pattern}");
        let listed = listed_rule(sources.rules.remove(0));
        assert_eq!((listed.off.is_some(), listed.confirmable), (true, Some(true)), "{pattern}");
        sources.add_rule(Allow, kind, &checked_rule(&within_project(&listed.rule, PROJECT)).unwrap().pattern);
        assert_eq!(sources.outcome(Doer::Agent, &[action]), Outcome::Permit, "{pattern}");
    }
}

#[test]
fn a_stored_rule_that_worked_or_denies_needs_no_confirming() {
    for (effect, kind, pattern, action, outcome) in [
        (Allow, Command, "git status", run(command("git status")), Outcome::Permit),
        (Allow, Edit, "/src/**", write("src/a"), Outcome::Permit),
        (Deny, Command, "rm *", run(command("rm a")), Outcome::Deny),
        (Deny, Read, "/home/ada/app/.env", read(".env"), Outcome::Deny),
    ] {
        let mut sources = from_first_release(effect, kind, pattern);
        assert_eq!(sources.outcome(Doer::Agent, &[action]), outcome, "{pattern}");
        assert_eq!(listed_rule(sources.rules.remove(0)).off, None, "{pattern}");
    }
}

#[test]
fn a_suggested_rule_settles_the_request_that_it_was_made_for() {
    let actions =
        [write("a"), write("app/[id]/page.tsx"), write("tmp/a b*"), read("x/.env"), run(command("npm test -- a"))];
    for (effect, outcome) in [(Allow, Outcome::Permit), (Deny, Outcome::Deny)] {
        for action in &actions {
            let rule = suggest_rule(&Request::of(Doer::Agent, action.clone()), effect, PROJECT).unwrap();
            assert_eq!(system_path(&rule), None);
            let sources = Sources::with_rules(&[(effect, rule.kind, &checked_rule(&rule).unwrap().pattern)]);
            assert_eq!(sources.outcome(Doer::Agent, std::slice::from_ref(action)), outcome, "{rule:?}");
            assert_eq!(sources.outcome(Doer::Agent, &[write("app/d/page.tsx")]), Outcome::Ask, "{rule:?}");
        }
    }
}

#[test]
fn a_question_says_why_a_rule_fell_short() {
    let sources = Sources::with_rules(&[(Allow, Command, "npm test")]);
    let why = |command| match sources.decide(Request::of(Doer::Agent, run(command))) {
        Ruling::Ask(ask) => ask.shortfall().map(str::to_owned),
        other => panic!("{other:?}"),
    };
    assert_eq!(why(command("make")), None);
    assert!(why(command("npm test && rm x")).unwrap().contains("“npm test” does not cover"));
    assert!(why(command_in("/out", "npm test")).unwrap().contains("outside the project"));
}
