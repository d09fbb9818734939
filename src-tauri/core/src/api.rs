//! Every command of the core, declared once. The window calls them by name, and their TypeScript types come from here.

use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::agents::AgentList;
use crate::projects::{Project, Startup};
use crate::thread::{Answer, OptionValue, Page, ThreadSnapshot, ThreadSummary};
use crate::transcript::{EntryDetail, EntryId};
use crate::{Error, Result, Tiller};

macro_rules! commands {
    ($($(#[doc = $doc:literal])* $name:ident($($arg:ident: $ty:ty),*) -> $output:ty;)*) => {
        /// The arguments of each command, as the JSON object that callers send.
        #[allow(non_camel_case_types)]
        mod arguments {
            use super::*;
            $(
                #[derive(Deserialize, TS)]
                #[serde(rename_all = "camelCase")]
                #[ts(optional_fields = nullable)]
                pub struct $name { $(pub $arg: $ty),* }
            )*
        }

        impl Tiller {
            /// Runs the command called `name`.
            pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
                match name {
                    $(stringify!($name) => {
                        let arguments::$name { $($arg),* } = serde_json::from_value(arguments)
                            .map_err(|error| Error::Usage(format!("Wrong arguments for {name}: {error}.")))?;
                        let output: $output = self.$name($($arg),*).await?;
                        Ok(serde_json::to_value(output)?)
                    })*
                    _ => Err(Error::Usage(format!("Tiller has no command called {name}."))),
                }
            }
        }

        #[cfg(test)]
        pub(crate) fn declare(bindings: &mut crate::bindings::Bindings) {
            $(bindings.command::<arguments::$name, $output>(stringify!($name), &[$($doc),*]);)*
        }
    };
}

commands! {
    /// All that the first screen needs. It starts no agent and no shell.
    app_start() -> Startup;
    /// Reads the settings again. The first call waits for the login shell.
    agents_list() -> AgentList;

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
    /// The thread's state and last entries. It becomes the one that the next launch shows.
    thread_open(thread_id: String) -> ThreadSnapshot;
    thread_page(thread_id: String, from: EntryId, count: u32) -> Page;
    thread_rename(thread_id: String, title: String) -> ();
    thread_delete(thread_id: String) -> ();
    thread_mark_read(thread_id: String) -> ();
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
