use crate::client::TerminalOutput;
use crate::service::{Blame, FolderEntry, ShellSummary, ViewedFile};

commands! {
    /// `folder` counts from the thread's.
    files.files_list(thread_id: String, folder: String) -> Vec<FolderEntry>;
    /// `known` is the stamp of what the caller has already.
    files.file_read(thread_id: String, path: String, known: Option<String>) -> ViewedFile;
    /// Which turn wrote each line. `path` is absolute.
    blames.blame_read(path: String) -> Blame;

    /// The user's own terminals in this thread, oldest first.
    shells.shells_list(thread_id: String) -> Vec<ShellSummary>;
    /// It runs until it is closed or exits, or the service is stopped.
    shells.shell_start(thread_id: String) -> ShellSummary;
    /// Returns once it has printed more than `from` bytes or has ended, or after 20 seconds.
    shells.shell_read(id: String, from: u64) -> TerminalOutput;
    shells.shell_write(id: String, text: String) -> ();
    shells.shell_resize(id: String, columns: u16, rows: u16) -> ();
    /// The names of the programs that run in it.
    shells.shell_status(id: String) -> Vec<String>;
    /// Ends it, and all that it has started.
    shells.shell_close(id: String) -> ();
}
