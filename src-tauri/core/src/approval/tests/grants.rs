//! A permit covers exactly what the card showed, once.

use super::*;
use crate::approval::testing::permit_for;
use crate::model::OptionKind;

fn granting(action: Action, is_lasting: bool) -> Sources {
    let mut sources = Sources::default();
    sources.grants.keep(&[action], 0, is_lasting);
    sources
}

/// Whether a grant covered it.
fn use_grant(sources: &mut Sources, action: Action) -> bool {
    let Ruling::Permit(permit) = sources.decide(Request::of(Doer::Tiller, action)) else { return false };
    sources.grants.use_up(permit.grant().unwrap());
    true
}

#[test]
fn a_command_is_granted_only_with_its_own_variables_and_in_its_own_folder() {
    let mut sources = granting(run(command("ls")), false);
    for other in [command("PATH=. ls"), command("ls -l"), command_in("src", "ls"), command_in("/out", "ls")] {
        assert!(!use_grant(&mut sources, run(other.clone())), "{other:?}");
    }
    assert!(use_grant(&mut sources, run(Run { script: Some("ls".into()), ..command("bash -c ls") })));
    assert!(!use_grant(&mut sources, run(command("ls"))));
}

#[test]
fn a_write_is_granted_only_with_its_own_text() {
    let mut sources = granting(write("a"), true);
    assert!(!use_grant(&mut sources, Action::write(&target("a"), "other")));
    assert!(!use_grant(&mut sources, write("b")));
    assert!(use_grant(&mut sources, write("a")));
    assert!(!use_grant(&mut sources, write("a")));
}

#[test]
fn only_always_outlasts_the_turn_and_nothing_outlasts_the_session() {
    for is_lasting in [false, true] {
        let mut sources = granting(run(command("ls")), is_lasting);
        sources.grants.end_turn();
        assert_eq!([0; 2].map(|_| use_grant(&mut sources, run(command("ls")))), [is_lasting; 2]);
        sources.grants.end_session();
        assert!(!use_grant(&mut sources, run(command("ls"))));
    }
}

#[test]
fn a_permit_is_spent_only_on_its_own_action_and_only_by_tiller() {
    assert!(permit_for(Request::of(Doer::Tiller, write("a"))).spend_on(&write("a")));
    assert!(!permit_for(Request::of(Doer::Tiller, write("a"))).spend_on(&write("b")));
    assert!(!permit_for(Request::of(Doer::Agent, write("a"))).spend_on(&write("a")));
}

#[test]
fn only_the_user_can_alter_a_permit() {
    let altered = Action::write(&target("a"), "mine");
    assert!(permit_for(Request::of(Doer::Tiller, write("a"))).altered("mine").spend_on(&altered));
    let direct = Sources { write_policy: WritePolicy::Direct, ..Sources::default() };
    let Ruling::Permit(permit) = direct.decide(Request::of(Doer::Tiller, write("a"))) else { panic!("not direct") };
    assert!(!permit.altered("mine").spend_on(&altered));
}

#[test]
fn an_option_of_an_unknown_kind_permits_nothing() {
    assert!(testing::ask_about(write("a")).answer(OptionKind::Other).is_none());
}
