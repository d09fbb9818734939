use crate::client::TerminalOutput;
use crate::config::ProjectFile;
use crate::model::{Approve, Bookmark, EntryId, ThreadSnapshot};
use crate::service::{Finding, ReadyThread, RunThread, ThreadPatch, Undone};
use crate::thread::OptionWish;

commands! {
    /// The whole id that begins so.
    threads.thread_resolve(start: String) -> String;
    /// The thread's state, with every entry from `from` on, or else those of its running turn.
    history.thread_follow(thread_id: String, from: Option<EntryId>) -> ThreadSnapshot;

    /// Finds or makes a run's thread, unless its agent cannot start. `model` defaults to the one used last.
    runs.run_thread(thread: RunThread, model: Option<String>, added_folders: Option<Vec<String>>, sandbox: Option<bool>) -> ReadyThread;
    /// Begins a turn, unless one runs, and leaves the draft alone. With `approve`, no question waits for a client.
    runs.run_prompt(thread_id: String, text: String, approve: Option<Approve>, options: Option<Vec<OptionWish>>) -> Bookmark;
    /// Returns once all that a `tiller run` has started has ended. For another caller it does nothing.
    runs.run_end() -> ();

    /// What `tiller diff` prints.
    changes.changes_patch(thread_id: String) -> ThreadPatch;
    /// Reverts what the last turn changed, except where that may not be the agent's work.
    reverts.changes_undo(thread_id: String) -> Undone;

    /// What is missing or wrong on the service's machine. It holds no secret.
    doctor.doctor_report() -> Vec<Finding>;

    setup.project_file(project: String) -> ProjectFile;
    /// A new worktree's setup as whole lines of plain text. Without `from`: what runs, or why nothing does.
    setup.setup_narrate(thread_id: String, from: Option<u64>) -> TerminalOutput;
}
