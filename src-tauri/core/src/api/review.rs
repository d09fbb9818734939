use crate::review::{ChangedFile, Comparison, Rule, Scope};
use crate::thread::{Comment, Pick, RevertOutcome, ThreadSummary};
use crate::transcript::EntryId;

commands! {
    /// Gives up the checkpoint that is being recorded. The turn goes on without one.
    checkpoint_skip(thread_id: String) -> ();

    /// What is left of the scope's changes after reverts, by path.
    changes_list(thread_id: String, scope: Scope) -> Vec<ChangedFile>;
    changes_compare(thread_id: String, scope: Scope, file: Pick) -> Comparison;
    changes_seen(thread_id: String, id: String) -> ();
    changes_keep(thread_id: String, scope: Scope, files: Vec<Pick>) -> ();
    /// What `changes_revert` would do now.
    changes_preview(thread_id: String, scope: Scope, files: Vec<Pick>) -> Vec<RevertOutcome>;
    /// Refused during a turn. It adds a `restore` entry, whose own changes can be reverted in turn.
    changes_revert(thread_id: String, scope: Scope, files: Vec<Pick>) -> Vec<RevertOutcome>;

    /// The file as an alterable decision would leave it, with all its hunks or only these.
    decision_text(thread_id: String, decision_id: String, hunks: Option<Vec<usize>>) -> String;

    /// It goes to the agent with the next prompt.
    comment_add(thread_id: String, comment: Comment) -> ();
    comment_remove(thread_id: String, comment: Comment) -> ();

    /// A new thread with the entries before this message of the user's, and the message as its draft.
    thread_branch(thread_id: String, entry_id: EntryId) -> ThreadSummary;

    rules_list() -> Vec<Rule>;
    rule_add(rule: Rule) -> ();
    rule_remove(rule: Rule) -> ();
}
