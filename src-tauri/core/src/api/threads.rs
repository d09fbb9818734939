use std::collections::BTreeMap;

use crate::acp::AgentSessions;
use crate::client::TerminalOutput;
use crate::model::{Answer, Block, EntryDetail, EntryId, OptionValue, Page, ThreadSnapshot};

commands! {
    /// The thread's state and last entries. It becomes the one that the next launch shows.
    /// `composer` names the box that takes its draft. A box replaces only the text that it wrote or was given.
    /// With `excerpts`, an agent's huge text comes as its start and its end: see `cuts`.
    history.thread_open(thread_id: String, composer: Option<String>, excerpts: Option<bool>) -> ThreadSnapshot;
    history.thread_page(thread_id: String, from: EntryId, count: u32, excerpts: Option<bool>) -> Page;
    /// With `atAgent`, the agent deletes its own copy first; if it cannot, nothing is deleted.
    sessions.thread_delete(thread_id: String, at_agent: Option<bool>) -> ();
    /// Stores the composer's text. In a project prompted in before, it also starts the agent.
    composer.thread_set_draft(thread_id: String, text: String, composer: Option<String>) -> ();
    /// What is half written in the thread's forms, comments and dialogs, by the names that the page gave them.
    composer.unsent_list(thread_id: String) -> BTreeMap<String, String>;
    /// With no text, it is forgotten.
    composer.unsent_set(thread_id: String, name: String, text: Option<String>) -> ();
    /// Refused during a turn. A thread with history continues by handover.
    threads.thread_set_model(thread_id: String, model: String) -> ();
    /// What the user has sent in this thread and then in others of its project, latest first.
    history.thread_prompts(thread_id: String) -> Vec<String>;
    history.entry_detail(thread_id: String, entry_id: EntryId, whole: Option<bool>) -> EntryDetail;

    /// Starts a turn, or queues the text behind a running one, and clears the draft. Returns once that is stored.
    /// A message whose `messageId` has come before is not sent again.
    composer.agent_prompt(thread_id: String, text: String, composer: Option<String>, message_id: Option<String>) -> ();
    /// As `agent_prompt`, but the text goes into a running turn if the agent takes it there.
    composer.agent_steer(thread_id: String, text: String, composer: Option<String>, message_id: Option<String>) -> ();
    /// Stops the turn, or the start it waits for. Queued messages stay queued.
    /// With `seen`, the number of entries that the caller knows of, a turn that began after those goes on.
    chat.agent_cancel(thread_id: String, seen: Option<EntryId>) -> ();
    chat.agent_retry(thread_id: String) -> ();
    /// Has the failed turn tried again once the plan's limit has reset, or calls that off. The service waits for it.
    chat.agent_wait_for_limit(thread_id: String, wait: bool) -> ();
    chat.agent_decide(thread_id: String, decision_id: String, answer: Answer) -> ();
    /// The choice is kept, and set again whenever the session is restored.
    sessions.agent_set_option(thread_id: String, option_id: String, value: OptionValue) -> ();
    /// Before the first prompt to an agent: sets the remembered options, and has the agent say what it offers.
    presets.agent_prepare(thread_id: String) -> ();
    /// New threads with this agent and project start with the option as it is now. False, unless `evenIfUnasked`,
    /// for a value with which the agent may stop asking.
    presets.agent_remember_option(thread_id: String, option_id: String, even_if_unasked: Option<bool>) -> bool;
    /// Ends the agent's process, and with it the running turns of all threads with this project and model.
    sessions.agent_restart(thread_id: String) -> ();
    /// Tries the session that could not be restored once more. A notice tells the result.
    sessions.agent_restore(thread_id: String) -> ();
    /// The last lines that the thread's agent wrote to stderr.
    sessions.agent_stderr(thread_id: String) -> String;

    /// The conversations that the thread's agent has stored for this project.
    sessions.agent_sessions(thread_id: String, cursor: Option<String>) -> AgentSessions;
    /// Fills a blank thread with one of them, and continues it there.
    sessions.thread_import(thread_id: String, session_id: String, title: Option<String>) -> ();

    /// Starts the agent, so that the thread's `session.agent` lists its ways to sign in.
    sign_in.sign_in_methods(thread_id: String) -> ();
    /// Begins a sign-in, which the thread's state follows. After it, a prompt that was refused goes again.
    sign_in.sign_in(thread_id: String, method_id: String) -> ();
    sign_in.sign_in_cancel(thread_id: String) -> ();
    /// Waits for output of the sign-in's terminal. That output is never stored.
    sign_in.sign_in_read(thread_id: String, from: u64) -> TerminalOutput;
    sign_in.sign_in_write(thread_id: String, text: String) -> ();
    sign_in.sign_in_resize(thread_id: String, columns: u16, rows: u16) -> ();
    sign_in.sign_out(thread_id: String) -> ();

    /// Types into the command on this card.
    chat.terminal_write(thread_id: String, entry_id: EntryId, text: String) -> ();
    chat.terminal_kill(thread_id: String, entry_id: EntryId) -> ();

    /// The project's files and folders that match best, for an `@` mention. A folder ends in `/`.
    composer.files_search(thread_id: String, query: String) -> Vec<String>;
    /// The files and folders that would go with this text. A folder ends in `/`.
    composer.files_mentioned(thread_id: String, text: String) -> Vec<String>;
    /// Attaches an image, given in base64, to the message in the composer.
    composer.image_attach(thread_id: String, name: String, data: String) -> ();
    composer.image_attach_file(thread_id: String, path: String) -> ();
    composer.image_remove(thread_id: String, image_id: String) -> ();
    composer.image_read(thread_id: String, image_id: String) -> Block;

    /// While a message is being edited, the queue does not go out. `queue_edit` ends the editing too.
    chat.queue_set_editing(thread_id: String, message_id: String, editing: bool) -> ();
    chat.queue_edit(thread_id: String, message_id: String, text: String) -> ();
    chat.queue_remove(thread_id: String, message_id: String) -> ();
    /// Undoes the latest `queue_remove`.
    chat.queue_put_back(thread_id: String, message_id: String) -> ();
    /// Has a queued message go into the running turn, if the agent takes it there.
    chat.queue_steer(thread_id: String, message_id: String) -> ();
    /// Sends the queue as one prompt, stopping a running turn first. A slash command gets a turn of its own.
    chat.queue_send(thread_id: String) -> ();
}
