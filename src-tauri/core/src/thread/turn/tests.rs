use super::*;

fn running() -> Turn {
    let mut turn = Turn::default();
    turn.begin(Prompt { entry: 4, text: "go".into(), images: Vec::new() });
    turn.run();
    turn
}

fn answer(stop_reason: Result<&str, AgentError>) -> Answer {
    Answer { stop_reason: stop_reason.map(str::to_owned), agent: "Agent".into() }
}

fn answered() -> Turn {
    let mut turn = running();
    turn.note_reply();
    turn.take_answer(answer(Ok("end_turn")));
    turn
}

/// The notice's text, and whether the turn can be retried.
fn close(mut turn: Turn) -> (Option<String>, bool) {
    let closed = turn.close(&Circumstances::default()).unwrap();
    assert_eq!(turn.stage(), Stage::Idle);
    (closed.notice.map(|notice| notice.text), turn.can_retry())
}

/// What the next process makes of the turn as it is stored now.
fn after_a_crash(turn: &Turn) -> Turn {
    let mut record = ThreadRecord::default();
    turn.store(&mut record);
    let mut next = Turn::default();
    next.restore(&record);
    next.inherit(record.open_turn.unwrap(), false, Ending::Interrupted);
    next
}

#[test]
fn a_turn_that_the_agent_ended_is_not_interrupted_by_a_quit_or_a_crash() {
    assert_eq!(close(after_a_crash(&answered())), (None, false));
    let mut turn = answered();
    turn.interrupt();
    assert_eq!(close(turn), (None, false));
}

#[test]
fn a_turn_that_still_ran_is_interrupted_and_can_be_retried() {
    let interrupted = (Some("This turn was interrupted: Tiller's service ended before it did.".into()), true);
    assert_eq!(close(after_a_crash(&running())), interrupted);
    let mut turn = running();
    turn.interrupt();
    assert_eq!(close(turn), interrupted);
}

#[test]
fn a_stopped_turn_waits_for_the_agent_and_takes_any_answer() {
    let mut turn = running();
    turn.stop();
    assert!(turn.close(&Circumstances::default()).is_none());
    assert!(turn.take_answer(answer(Err(AgentError::Refused("aborted".into())))).is_none());
    assert_eq!(close(turn), (Some("Stopped.".into()), false));
}

#[test]
fn a_prompt_that_never_went_out_can_be_retried() {
    let mut turn = Turn::default();
    turn.begin(Prompt { entry: 0, text: "go".into(), images: Vec::new() });
    turn.stop();
    assert_eq!(close(turn), (Some("Stopped before the prompt was sent.".into()), true));
}

#[test]
fn a_prompt_goes_again_only_if_the_agent_has_not_acted_on_it() {
    let mut turn = running();
    assert!(turn.may_send_again());
    turn.note_reply();
    assert!(!turn.may_send_again());
}
