use crate::model::ThreadSummary;
use crate::repo::{Preview, Start};
use crate::service::{CheckResult, Race};

commands! {
    /// Makes a thread and a worktree for each model, all from the same files, and starts a trusted setup in each.
    /// A named branch gets each thread's number after it. Nothing is sent.
    lineup.race_create(cwd: String, models: Vec<String>, title: String, start: Option<Start>, added_folders: Option<Vec<String>>, sandbox: Option<bool>) -> Vec<ThreadSummary>;
    /// The same with a blank thread's project, folders and sandbox. It sends the text to all, with the draft's images.
    lineup.race_start(thread_id: String, models: Vec<String>, text: String, start: Option<Start>, composer: Option<String>) -> Vec<ThreadSummary>;
    /// Sends or queues a message in each of the race's threads, or `only` these, but for those that are archived or
    /// have lost their worktree.
    lineup.race_send(race_id: String, text: String, only: Option<Vec<String>>) -> ();
    standings.race_status(race_id: String) -> Race;
    /// Returns once the check has a result for the thread's files as they are. Null with no check, or once archived.
    standings.race_check(thread_id: String) -> Option<CheckResult>;
    /// As `worktree_apply`, and then stops and archives the race's other threads. Returns what there was to bring back.
    /// What another thread was kept for is taken out first, so call `race_undo` before a preview.
    verdict.race_keep(thread_id: String, to: Option<String>, files: Option<Vec<String>>) -> Preview;
    /// Takes what was kept out of the project again, and the race's threads out of the archive.
    verdict.race_undo(race_id: String) -> ();
}
