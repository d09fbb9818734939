use serde_json::Value;

use crate::client::TerminalOutput;
use crate::model::{FileDiff, ThreadSummary};
use crate::repo::{Branches, Preview, Start};
use crate::service::{ExportFormat, Folder, Found, Hit, Preferences, Project, SetupStatus, Startup, WindowSize};

commands! {
    /// What the first screen needs but for its threads. It starts no agent and no shell.
    projects.app_start() -> Startup;
    looks.preferences() -> Preferences;
    looks.preferences_set(preferences: Preferences) -> ();
    /// Keeps what the page needs to look the same next time, such as scroll positions. The core does not read it.
    looks.layout_save(layout: Value) -> ();
    /// Stands for all that the first screen would show now. Null if there is no last thread, or a turn runs in it.
    pictures.picture_stamp() -> Option<String>;
    /// Keeps the window's picture of its first screen, unless the stamp has changed. The core does not read it.
    pictures.picture_save(stamp: String, picture: String) -> bool;
    /// Null once its stamp has changed.
    pictures.picture_read() -> Option<String>;
    looks.window_size() -> WindowSize;
    looks.window_size_save(size: WindowSize) -> ();
    /// Brings the open window forward, on this thread. With none open, the next one shows it.
    bulletins.window_summon(thread_id: Option<String>) -> ();

    /// Most recently opened first.
    projects.projects_list() -> Vec<Project>;
    /// Adds the folder to the sidebar.
    projects.project_open(path: String) -> Project;
    /// Opens the folder, and makes its latest thread, or a new one, the thread that the next launch shows.
    projects.project_show(path: String) -> ThreadSummary;
    /// A folder on the service's machine. A relative path counts from the user's home, which is the default.
    folders.folder_list(path: Option<String>) -> Folder;
    /// Creates the demo agent's sample folder if need be, and opens it.
    projects.project_sample() -> Project;
    /// Tells Tiller that the project's folder is now at `to`. Its threads follow.
    projects.project_move(path: String, to: String) -> Project;
    /// Takes a project that has no threads off the sidebar.
    projects.project_forget(path: String) -> ();

    /// Newest first.
    threads.threads_list() -> Vec<ThreadSummary>;
    /// The threads with a turn that a window or `tiller api` began.
    threads.threads_running() -> Vec<ThreadSummary>;
    /// Those, and the ones in which a command has outlived such a turn.
    threads.threads_at_work() -> Vec<ThreadSummary>;
    /// Ends the thread's turn, its session and its commands at once, as the end of the service would.
    threads.thread_interrupt(thread_id: String) -> ();
    /// Returns the project's blank thread if it has one. `model` defaults to the one used last.
    threads.thread_create(cwd: String, model: Option<String>) -> ThreadSummary;
    /// Gives the thread's agent a further folder, whose changes are recorded too. Refused during a turn.
    /// False if the thread has it already, or a folder that holds it.
    added_folders.thread_add_folder(thread_id: String, path: String) -> bool;
    /// What was changed there can still be seen and undone.
    added_folders.thread_remove_folder(thread_id: String, path: String) -> ();
    /// Has the thread's agent, setup and check run in the sandbox from now on, or outside. Refused during a turn.
    sandboxes.thread_set_sandbox(thread_id: String, on: bool) -> ();
    /// The protected paths that were made in the sandbox. Each now has `.set-aside` after its name.
    sandboxes.set_aside_list(thread_id: String) -> Vec<String>;
    /// Gives one of them its name back, or leaves it aside for good.
    sandboxes.set_aside_decide(thread_id: String, path: String, accept: bool) -> ();
    threads.thread_rename(thread_id: String, title: String) -> ();
    threads.thread_mark_read(thread_id: String) -> ();
    /// It also takes the thread out of the archive.
    threads.thread_set_pinned(thread_id: String, pinned: bool) -> ();
    /// It also unpins the thread.
    threads.thread_set_archived(thread_id: String, archived: bool) -> ();
    export.thread_export(thread_id: String, format: ExportFormat) -> String;
    /// Opens a file, named from the thread's folder, in the user's editor.
    editor.editor_open(thread_id: String, path: String, line: Option<u32>) -> ();

    /// The newest entries that hold every word of the query, then the threads whose titles do, with room kept for them.
    search.search(query: String, limit: Option<u32>) -> Vec<Hit>;
    /// The thread's entries that hold the query as it is written, oldest first.
    search.thread_find(thread_id: String, query: String) -> Found;

    worktrees.worktree_branches(thread_id: String) -> Branches;
    /// Moves a thread that has no entries yet into a new worktree and branch, and starts a trusted setup there.
    worktrees.worktree_create(thread_id: String, start: Option<Start>) -> ();
    /// Brings the summaries' `branch` up to date with the worktree, where git may have renamed or switched it.
    worktrees.worktree_follow_branch(thread_id: String) -> ();
    /// What bringing the worktree's changes into the project would do there.
    worktrees.worktree_preview(thread_id: String) -> Preview;
    /// One file of a preview. Null for one that is binary or too large to show.
    worktrees.worktree_diff(thread_id: String, from: String, to: String, path: String) -> Option<FileDiff>;
    /// Does what the preview that ended in `to` showed, or only to these paths of it. Refused if either side has
    /// changed since. It adds a `restore` entry, which can be undone.
    worktrees.worktree_apply(thread_id: String, to: String, files: Option<Vec<String>>) -> ();
    /// Its threads go on in the project. Without `discard`, refused if it has changes that the project lacks.
    worktrees.worktree_remove(thread_id: String, discard: Option<bool>) -> Option<String>;

    /// Trusts the project's `.tiller/project.json` for as long as it has this digest.
    setup.project_trust(project: String, digest: String) -> ();
    setup.setup_status(thread_id: String) -> SetupStatus;
    /// Starts the project's trusted setup in the thread's worktree. Prompts wait for it, and a notice tells how it ended.
    setup.setup_run(thread_id: String) -> ();
    /// Returns once the setup has printed more than `from` bytes, or has ended.
    setup.setup_read(thread_id: String, from: u64) -> TerminalOutput;
    setup.setup_stop(thread_id: String) -> ();
}
