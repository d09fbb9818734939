//! What a thread can be told or asked. Each command says where its result goes.

use std::ops::Range;

use tokio::sync::{oneshot, watch};

use super::contact::AgentInstruction;
use super::queue::QueueEdit;
use super::work::{Closing, WorkInstruction};
use crate::Result;
use crate::acp::{Awaited, SessionChange, Update};
use crate::client::Printed;
use crate::model::{
    AgentOffer, Approve, Binding, Comment, EntryId, Image, Notice, OptionValue, Page, Step, ThreadSnapshot,
    ThreadSummary,
};

pub(crate) type Done<T = ()> = oneshot::Sender<Result<T>>;

pub(crate) enum Command {
    /// It applies to the thread as it is stored now, and is done once the result is stored.
    Instruct(Instruction, Done),
    /// A message from the composer takes the draft's images with it, and clears the draft.
    Prompt {
        text: String,
        is_from_composer: bool,
        done: Done,
    },
    Approve(Approve, Done),
    Retry(Done),
    SetDraft(String, Done),
    RemoveImage(String, Done),
    Rename(String, Done),
    Shelve {
        pinned: bool,
        archived: bool,
        done: Done,
    },
    MarkRead(Done),
    FollowRules(Done),
    Snapshot(Done<ThreadSnapshot>),
    Page(Range<EntryId>, Done<Page>),
    /// `None` unless this process drives a turn in it.
    RunningSummary(Done<Option<ThreadSummary>>),
    TurnSoFar(Done<Option<Closing>>),
    DecisionText {
        id: String,
        hunks: Option<Vec<usize>>,
        done: Done<String>,
    },
    /// `None` with no session. The caller waits for the agent, so that the thread goes on meanwhile.
    SetOption {
        id: String,
        value: OptionValue,
        done: Done<Option<Awaited<SessionChange>>>,
    },
    SignInOutput(Done<watch::Receiver<Printed>>),
    Delete(Done),
    Quit(Done),
}

pub(crate) enum Instruction {
    /// Nothing but to learn what other processes have stored.
    CatchUp,
    /// Fails during a turn.
    CheckMayRevert,
    Stop,
    SetModel(String),
    CancelSignIn,
    Import(Box<Import>),
    /// Stops a running turn first.
    SendQueue,
    EditQueued {
        id: String,
        edit: QueueEdit,
    },
    AttachImage(Image),
    AddComment(Comment),
    RemoveComment(Comment),
    /// The agent is told `note` with the next prompt.
    AddRestore {
        text: String,
        step: Step,
        note: Option<String>,
    },
    AddNotice(Notice),
    /// The agent has accepted a value for one of its options.
    KeepChoice {
        id: String,
        value: OptionValue,
        change: Option<SessionChange>,
    },
    /// Takes back "Allow all edits".
    AskAboutEdits,
    Agent(AgentInstruction),
    Work(WorkInstruction),
}

/// A conversation as its agent replayed it.
pub(crate) struct Import {
    pub updates: Vec<Update>,
    pub binding: Binding,
    pub title: Option<String>,
    pub agent: String,
    pub offer: AgentOffer,
}
