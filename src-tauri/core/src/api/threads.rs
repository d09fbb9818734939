use crate::thread::{Answer, OptionValue, Page, ThreadSnapshot};
use crate::transcript::{EntryDetail, EntryId};

commands! {
    /// The thread's state and last entries. It becomes the one that the next launch shows.
    thread_open(thread_id: String) -> ThreadSnapshot;
    thread_page(thread_id: String, from: EntryId, count: u32) -> Page;
    thread_delete(thread_id: String) -> ();
    /// Stores the composer's text. In a project prompted in before, it also starts the agent.
    thread_set_draft(thread_id: String, text: String) -> ();
    /// Refused during a turn. A thread with history continues by handover.
    thread_set_model(thread_id: String, model: String) -> ();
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

    queue_edit(thread_id: String, message_id: String, text: String) -> ();
    queue_remove(thread_id: String, message_id: String) -> ();
    /// Sends the queue as one prompt, stopping a running turn first.
    queue_send(thread_id: String) -> ();
}
