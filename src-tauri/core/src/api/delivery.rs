use crate::client::TerminalOutput;
use crate::model::FileDiff;
use crate::repo::{MergeSide, Position, PullRequest, Source};
use crate::service::{
    CheckNarration, CheckSettings, CheckStatus, CommitOutcome, CommitPlan, Freshness, GitRefusal, Pick,
    PullRequestDraft, PullRequestOutcome,
};

commands! {
    /// It looks at the files, to tell whether the last result still holds.
    checks.check_status(thread_id: String) -> CheckStatus;
    /// For the thread's project.
    checks.check_configure(thread_id: String, settings: CheckSettings) -> ();
    /// Starts the check in the thread's folder, unless it is running there. Returns the command.
    checks.check_run(thread_id: String) -> String;
    /// Returns once the latest check has printed more than `from` bytes or has ended, or after 20 seconds.
    checks.check_read(thread_id: String, from: u64) -> TerminalOutput;
    /// The same as whole lines of plain text.
    checks.check_narrate(thread_id: String, from: u64) -> CheckNarration;
    checks.check_stop(thread_id: String) -> ();
    /// Sends or queues a message with the last check's failure.
    checks.check_send(thread_id: String) -> ();
    /// Sends or queues `request`, with the end of `quote` fenced below it. The composer's draft stays.
    composer.agent_tell(thread_id: String, request: String, quote: String) -> ();

    /// The thread's changes that the last commit lacks, without anyone else's edits.
    commits.commit_preview(thread_id: String) -> CommitPlan;
    /// One file of a preview. Null for one that is not text.
    commits.commit_diff(thread_id: String, file: Pick) -> Option<FileDiff>;
    /// Without `files`, all of a preview that has no caution. Refused during a turn.
    commits.commit_create(thread_id: String, message: String, files: Option<Vec<Pick>>) -> CommitOutcome;

    /// Null outside a git repository. It asks no remote.
    git_branch.branch_status(thread_id: String) -> Option<Position>;
    /// Makes a branch at the last commit, and switches to it. No file changes.
    git_branch.branch_start(thread_id: String, name: String) -> ();
    git_branch.branch_fetch(thread_id: String) -> Option<GitRefusal>;
    /// It never forces.
    git_branch.branch_push(thread_id: String) -> Option<GitRefusal>;
    /// Merges another branch's new commits. Conflicts are no refusal: `branch_status` then lists them.
    git_branch.branch_take_in(thread_id: String, from: Source) -> Option<GitRefusal>;
    /// Settles a conflict that has no markers.
    git_branch.merge_choose(thread_id: String, path: String, side: MergeSide) -> ();
    /// Stages the files that were in conflict, and commits. Refused while one is not resolved.
    git_branch.merge_finish(thread_id: String) -> Option<GitRefusal>;
    /// It adds a `restore` entry, which can be undone.
    git_branch.merge_abort(thread_id: String) -> Option<GitRefusal>;

    pull_requests.pull_request_preview(thread_id: String) -> PullRequestDraft;
    /// Pushes the branch first.
    pull_requests.pull_request_create(thread_id: String, title: String, body: String, base: String, draft: Option<bool>) -> PullRequestOutcome;
    /// That of the branch that the thread's folder is on.
    pull_requests.pull_request_status(thread_id: String, freshness: Freshness) -> Option<PullRequest>;
    /// The end of a check's log, up to its last error.
    pull_requests.pull_request_log(thread_id: String, job: String) -> String;
}
