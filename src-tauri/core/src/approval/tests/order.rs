//! Every kind of action against every source of policy.

use proptest::prelude::*;

use super::*;
use crate::model::Effect::{Allow, Deny};
use crate::model::FolderAccess;
use crate::model::RuleKind::{Command, Edit, Read};

type Source = fn(&mut Sources, &Action);

/// The columns of [`table`].
const SOURCES: [(&str, Source); 11] = [
    ("nothing", |_, _| {}),
    ("allow rules", |sources, _| {
        let patterns = [(Read, "**"), (Edit, "**"), (Command, "git status"), (Command, "cp")];
        patterns.into_iter().for_each(|(kind, pattern)| sources.add_rule(Allow, kind, pattern));
    }),
    ("deny rules", |sources, _| {
        let patterns = [(Read, "src"), (Edit, "src"), (Edit, ".git"), (Command, "git status")];
        patterns.into_iter().for_each(|(kind, pattern)| sources.add_rule(Deny, kind, pattern));
    }),
    ("a grant of that action", |sources, action| sources.grants.keep(std::slice::from_ref(action), 0, false)),
    ("an opened folder", |sources, _| sources.grants.open_folder_of(&target("/out/a"), FolderAccess::Write)),
    ("writePolicy direct", |sources, _| sources.write_policy = WritePolicy::Direct),
    ("all edits allowed", |sources, _| {
        sources.set_mode("qwen", "default", false);
        sources.allows_all_edits = true;
    }),
    ("a direct mode that the user chose", |sources, _| sources.set_mode("qwen", "yolo", true)),
    ("a direct mode that the agent took", |sources, _| sources.set_mode("qwen", "yolo", false)),
    ("--approve edits", |sources, _| sources.approve = Approve::Edits),
    ("--approve all", |sources, _| sources.approve = Approve::All),
];

/// `+` permits, `?` asks and `-` denies.
fn table() -> Vec<(Doer, Action, &'static str)> {
    use Doer::{Agent, Tiller, TillerForRemote};
    let unnamed_write = Action::Write { place: Place::Unnamed, text: None };
    let summary = Run { is_partial: true, ..command("git status --short --branch --untracked-files=a...") };
    vec![
        (Tiller, read("src/a"), "++-++++++++"),
        (Agent, read("src/a"), "?+-???????+"),
        (Tiller, read("/out/a"), "???++??????"),
        (Agent, read("/out/a"), "???????????"),
        (Tiller, Action::Read(Place::Unfollowable), "???????????"),
        (Tiller, write("src/a"), "?+-+?+++?++"),
        (TillerForRemote, write("src/a"), "?+-+?++??++"),
        (Agent, write("src/a"), "?+-??++??++"),
        (Agent, unnamed_write, "?????++??++"),
        (Tiller, write("/out/a"), "???+???????"),
        (Agent, write("/out/a"), "???????????"),
        (Tiller, write(".git/config"), "??-+??????+"),
        (Agent, write(".claude/settings.json"), "??????????+"),
        (Tiller, run(command("git status")), "?+-+??????+"),
        (Agent, run(command("git status")), "?+-???????+"),
        (Tiller, run(command("PATH=. git status")), "??-+??????+"),
        (Tiller, run(command_in("/out", "git status")), "??-+??????+"),
        (Agent, run(summary), "??-???????+"),
        (Agent, run(command("cp a .git/hooks/pre-commit")), "??????????+"),
        (Agent, run(command("cp a b > src/log")), "??-???????+"),
        (Agent, Action::UseTool(Vec::new()), "??????????+"),
        (Agent, Action::UseTool(vec![named("src/a", Usage::Read)]), "??-???????+"),
        (Tiller, Action::Inform, "???????????"),
    ]
}

fn sources_of(columns: impl IntoIterator<Item = usize>, action: &Action) -> Sources {
    let mut sources = Sources::default();
    for column in columns {
        let (_, set) = SOURCES[column];
        set(&mut sources, action);
    }
    sources
}

#[test]
fn each_source_of_policy_answers_for_what_it_covers_and_no_more() {
    for (doer, action, expected) in table() {
        assert_eq!(expected.len(), SOURCES.len());
        for (column, (sign, (source, _))) in expected.chars().zip(SOURCES).enumerate() {
            let expected = match sign {
                '+' => Outcome::Permit,
                '?' => Outcome::Ask,
                _ => Outcome::Deny,
            };
            let outcome = sources_of([column], &action).outcome(doer, std::slice::from_ref(&action));
            assert_eq!(outcome, expected, "{source}: {doer:?} {action:?}");
        }
    }
}

#[test]
fn a_deny_rule_wins_over_all_other_sources_together() {
    for (doer, action, _) in table().into_iter().filter(|(_, _, expected)| expected.contains('-')) {
        let outcome = sources_of(0..SOURCES.len(), &action).outcome(doer, std::slice::from_ref(&action));
        assert_eq!(outcome, Outcome::Deny, "{action:?}");
    }
}

#[test]
fn a_command_that_a_deny_rule_may_cover_is_left_to_the_user() {
    let mut sources = Sources::with_rules(&[(Allow, Command, "cp"), (Deny, Read, ".env"), (Deny, Command, "git push")]);
    sources.approve = Approve::All;
    let summary = Run { is_partial: true, ..command("cp a...") };
    for (command, why) in [
        (command("cp .env x"), "It names .env, which your rule “.env” denies reading."),
        (summary, "Your deny rules cannot be checked, since the agent did not send the whole command."),
    ] {
        let Ruling::Ask(ask) = sources.decide(Request::of(Doer::Agent, run(command))) else { panic!("{why}") };
        assert_eq!(ask.shortfall(), Some(why));
    }
}

#[test]
fn protected_paths_are_known_at_any_depth_in_any_case_and_through_links() {
    let sources = Sources { write_policy: WritePolicy::Direct, ..Sources::default() };
    for path in
        [".git/config", "sub/.GIT/hooks/x", ".bare/config", ".tiller/project.json", ".mcp.json", ".github/hooks/a"]
    {
        assert_eq!(sources.outcome(Doer::Tiller, &[write(path)]), Outcome::Ask, "{path}");
    }
    for path in [".gitignore", ".github/workflows/ci.yml", "docs/claude.md", "hooks/a"] {
        assert_eq!(sources.outcome(Doer::Tiller, &[write(path)]), Outcome::Permit, "{path}");
    }
}

#[test]
fn tillers_own_folder_is_protected_but_not_from_a_thread_that_works_in_it() {
    let mut sources = Sources { write_policy: WritePolicy::Direct, ..Sources::default() };
    let outcome = |sources: &Sources, target| sources.outcome(Doer::Tiller, &[Action::write(&target, "text")]);
    let settings = format!("{OWN_FOLDER}/settings.json");
    assert_eq!(outcome(&sources, target_in("/home/ada", &settings)), Outcome::Ask);
    assert_eq!(outcome(&sources, target_in(OWN_FOLDER, &settings)), Outcome::Ask);
    assert_eq!(outcome(&sources, target_in(&format!("{OWN_FOLDER}/worktrees/1/app"), "src/a")), Outcome::Permit);
    sources.grants.open_folder_of(&target(&settings), FolderAccess::Write);
    sources.approve = Approve::All;
    assert_eq!(outcome(&sources, target(&settings)), Outcome::Ask);
}

fn any_request() -> impl Strategy<Value = (Doer, Vec<Action>)> {
    let path = || "(/out/|src/|\\.git/|)(a|\\.env|b\\.pem)";
    let line = "(uv run |K=v |)(git status|git push|cat \\.env|cp a src/a|ls)( && ls| > b\\.pem| 2>&1 \\| tail -3|)";
    let action = prop_oneof![
        path().prop_map(|path| read(&path)),
        path().prop_map(|path| write(&path)),
        line.prop_map(|line| run(command(&line))),
        proptest::sample::select(table().into_iter().map(|(_, action, _)| action).collect::<Vec<_>>()),
    ];
    let doer = proptest::sample::select(vec![Doer::Agent, Doer::Tiller, Doer::TillerForRemote]);
    (doer, proptest::collection::vec(action, 1..4))
}

fn any_rule() -> impl Strategy<Value = (RuleKind, String)> {
    let path = || "\\*\\*|src/\\*\\*|\\.env|\\*\\.pem|\\.git|a";
    prop_oneof![(Just(Read), path()), (Just(Edit), path()), (Just(Command), "git|git push|uv run|cat|cp|ls|tail")]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn adding_a_deny_rule_never_allows_more(
        (doer, actions) in any_request(),
        columns in proptest::collection::vec(0..SOURCES.len(), 0..4),
        allowed in proptest::collection::vec(any_rule(), 0..4),
        denied in proptest::collection::vec(any_rule(), 1..4),
    ) {
        let mut sources = sources_of(columns, &actions[0]);
        allowed.iter().for_each(|(kind, pattern)| sources.add_rule(Allow, *kind, pattern));
        for (kind, pattern) in denied {
            let before = sources.outcome(doer, &actions);
            sources.add_rule(Deny, kind, &pattern);
            prop_assert!(sources.outcome(doer, &actions) <= before);
        }
    }

    #[test]
    fn a_request_gets_the_strictest_answer_of_its_actions(
        (doer, actions) in any_request(),
        columns in proptest::collection::vec(0..SOURCES.len(), 0..4),
    ) {
        let sources = sources_of(columns, &actions[0]);
        let each: Vec<_> = actions.chunks(1).map(|action| sources.outcome(doer, action)).collect();
        let whole = sources.outcome(doer, &actions);
        prop_assert!(each.contains(&whole) && each.iter().all(|outcome| whole <= *outcome));
    }
}
