use crate::changes::{ChangedFile, Comparison, Scope};
use crate::model::{Comment, EntryId, ListedRule, Rule, ThreadSummary};
use crate::service::{ForkPreview, Pick, RevertOutcome};

commands! {
    /// Gives up the checkpoint that is being recorded. The turn goes on without one.
    chat.checkpoint_skip(thread_id: String) -> ();

    /// What is left of the scope's changes after reverts, by path.
    changes.changes_list(thread_id: String, scope: Scope) -> Vec<ChangedFile>;
    changes.changes_compare(thread_id: String, scope: Scope, file: Pick) -> Comparison;
    /// Fetches the thread's `remoteBranch`, for the scope `remote`. The end of a turn does so too.
    changes.changes_fetch(thread_id: String) -> ();
    changes.changes_seen(thread_id: String, id: String) -> ();
    changes.changes_keep(thread_id: String, scope: Scope, files: Vec<Pick>) -> ();
    /// What `changes_revert` would do now.
    reverts.changes_preview(thread_id: String, scope: Scope, files: Vec<Pick>) -> Vec<RevertOutcome>;
    /// Refused during a turn. It adds a `restore` entry, whose own changes can be reverted in turn.
    reverts.changes_revert(thread_id: String, scope: Scope, files: Vec<Pick>) -> Vec<RevertOutcome>;

    /// The file as an alterable decision would leave it, with all its hunks or only these.
    chat.decision_text(thread_id: String, decision_id: String, hunks: Option<Vec<usize>>) -> String;

    /// Takes back "Allow all edits". If that was the agent's own option, it ends the agent, and is refused during a turn.
    chat.edits_ask_again(thread_id: String) -> ();

    /// It goes to the agent with the next prompt.
    composer.comment_add(thread_id: String, comment: Comment) -> ();
    composer.comment_remove(thread_id: String, comment: Comment) -> ();
    /// Sends or queues a message that asks for the comments to be addressed. The composer's draft stays.
    composer.comments_send(thread_id: String) -> ();

    /// A new thread with the entries before this message of the user's, and the message as its draft.
    history.thread_branch(thread_id: String, entry_id: EntryId) -> ThreadSummary;
    /// It may start the agent, to learn whether that can copy its memory.
    forks.thread_fork_preview(thread_id: String) -> ForkPreview;
    /// A new thread with all the entries. With `worktree`, it works in a copy of the files as they are now.
    /// Refused during a turn.
    forks.thread_fork(thread_id: String, worktree: Option<bool>) -> ThreadSummary;

    rules.rules_list() -> Vec<ListedRule>;
    /// It also answers the waiting questions that it covers, and confirms a stored rule that is off.
    rules.rule_add(rule: Rule) -> ();
    rules.rule_remove(rule: Rule) -> ();
}
