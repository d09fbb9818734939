use crate::projects::{Project, Startup};
use crate::thread::ThreadSummary;

commands! {
    /// All that the first screen needs. It starts no agent and no shell.
    app_start() -> Startup;

    /// Adds the folder to the sidebar.
    project_open(path: String) -> Project;
    /// Creates the demo agent's sample folder if need be, and opens it.
    project_sample() -> Project;
    /// Takes a project that has no threads off the sidebar.
    project_forget(path: String) -> ();

    /// Newest first.
    threads_list() -> Vec<ThreadSummary>;
    /// Returns the project's blank thread if it has one. `model` defaults to the one used last.
    thread_create(cwd: String, model: Option<String>) -> ThreadSummary;
    thread_rename(thread_id: String, title: String) -> ();
    thread_mark_read(thread_id: String) -> ();
}
