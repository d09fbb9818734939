use crate::thread::{AgentSessions, Answer, OptionValue, Page, SignInOutput, ThreadSnapshot};
use crate::transcript::{Block, EntryDetail, EntryId};

commands! {
    /// The thread's state and last entries. It becomes the one that the next launch shows.
    thread_open(thread_id: String) -> ThreadSnapshot;
    thread_page(thread_id: String, from: EntryId, count: u32) -> Page;
    /// With `atAgent`, the agent deletes its own copy first; if it cannot, nothing is deleted.
    thread_delete(thread_id: String, at_agent: Option<bool>) -> ();
    /// Stores the composer's text. In a project prompted in before, it also starts the agent.
    thread_set_draft(thread_id: String, text: String) -> ();
    /// Refused during a turn. A thread with history continues by handover.
    thread_set_model(thread_id: String, model: String) -> ();
    /// What the user has sent in this thread and then in others of its project, latest first.
    thread_prompts(thread_id: String) -> Vec<String>;
    entry_detail(thread_id: String, entry_id: EntryId, whole: Option<bool>) -> EntryDetail;

    /// Starts a turn, or queues the text behind a running one, and clears the draft. Returns once that is stored.
    agent_prompt(thread_id: String, text: String) -> ();
    /// Stops the turn, or the start it waits for. Queued messages stay queued.
    agent_cancel(thread_id: String) -> ();
    agent_retry(thread_id: String) -> ();
    agent_decide(thread_id: String, decision_id: String, answer: Answer) -> ();
    /// The choice is kept, and set again whenever the session is restored.
    agent_set_option(thread_id: String, option_id: String, value: OptionValue) -> ();
    /// Ends the agent's process, and with it the running turns of all threads with this project and model.
    agent_restart(thread_id: String) -> ();
    /// Tries the session that could not be restored once more. A notice tells the result.
    agent_restore(thread_id: String) -> ();
    /// The last lines that the thread's agent wrote to stderr.
    agent_stderr(thread_id: String) -> String;

    /// The conversations that the thread's agent has stored for this project.
    agent_sessions(thread_id: String, cursor: Option<String>) -> AgentSessions;
    /// Fills a blank thread with one of them, and continues it there.
    thread_import(thread_id: String, session_id: String, title: Option<String>) -> ();

    /// Starts the agent, so that the thread's `session.agent` lists its ways to sign in.
    sign_in_methods(thread_id: String) -> ();
    /// Begins a sign-in, which the thread's state follows. After it, a prompt that was refused goes again.
    sign_in(thread_id: String, method_id: String) -> ();
    sign_in_cancel(thread_id: String) -> ();
    /// Waits for output of the sign-in's terminal. That output is never stored.
    sign_in_read(thread_id: String, from: u64) -> SignInOutput;
    sign_in_write(thread_id: String, text: String) -> ();
    sign_in_resize(thread_id: String, columns: u16, rows: u16) -> ();
    sign_out(thread_id: String) -> ();

    /// Types into the command on this card.
    terminal_write(thread_id: String, entry_id: EntryId, text: String) -> ();
    terminal_kill(thread_id: String, entry_id: EntryId) -> ();

    /// The project's files that match best, for an `@` mention.
    files_search(thread_id: String, query: String) -> Vec<String>;
    /// Attaches an image, given in base64, to the message in the composer.
    image_attach(thread_id: String, name: String, data: String) -> ();
    image_attach_file(thread_id: String, path: String) -> ();
    image_remove(thread_id: String, image_id: String) -> ();
    image_read(thread_id: String, image_id: String) -> Block;

    queue_edit(thread_id: String, message_id: String, text: String) -> ();
    queue_remove(thread_id: String, message_id: String) -> ();
    /// Sends the queue as one prompt, stopping a running turn first.
    queue_send(thread_id: String) -> ();
}
