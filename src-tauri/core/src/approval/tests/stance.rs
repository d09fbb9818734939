//! What the composer says of edits.

use super::*;
use crate::model::EditApproval;

#[test]
fn the_composer_promises_only_what_the_catalogue_knows() {
    for (agent, mode, expected) in [
        ("qwen", "default", EditApproval::Asks),
        ("qwen", "yolo", EditApproval::Direct),
        ("qwen", "brand-new", EditApproval::Unknown),
        ("other", "default", EditApproval::Unknown),
    ] {
        let mut sources = Sources::default();
        sources.set_mode(agent, mode, false);
        assert_eq!(sources.stance().edit_approval(), expected, "{agent} {mode}");
    }
}

#[test]
fn always_allow_answers_for_the_user_only_with_a_known_agent() {
    for (agent, expected) in [("gemini", Outcome::Permit), ("other", Outcome::Ask)] {
        let mut sources = Sources { allows_all_edits: true, ..Sources::default() };
        sources.set_mode(agent, "default", false);
        assert_eq!(sources.stance().edit_approval(), EditApproval::Direct);
        assert_eq!(sources.outcome(Doer::Tiller, &[write("a")]), Outcome::Permit);
        assert_eq!(sources.outcome(Doer::Agent, &[write("a")]), expected, "{agent}");
    }
}
