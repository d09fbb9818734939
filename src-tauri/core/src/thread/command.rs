//! What a thread can be told or asked. Each command says where its result goes.

use std::ops::Range;

use tokio::sync::{oneshot, watch};

use super::contact::{AgentInstruction, OptionWish};
use super::queue::QueueEdit;
use super::work::{Closing, WorkInstruction};
use crate::Result;
use crate::acp::{Awaited, SessionChange, Update};
use crate::client::Printed;
use crate::model::{
    AgentOffer, Approve, Binding, Bookmark, Comment, EntryId, Image, Notice, OptionValue, Page, Reading, Step,
    ThreadSnapshot, ThreadSummary,
};

pub(crate) type Done<T = ()> = oneshot::Sender<Result<T>>;

pub(crate) enum Command {
    /// It applies to the thread as it is stored now, and is done once the result is stored.
    Instruct(Instruction, Done),
    Prompt {
        text: String,
        sender: Sender,
        done: Done<Bookmark>,
    },
    Retry(Done),
    SetDraft {
        composer: String,
        text: String,
        done: Done,
    },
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
    /// A snapshot whose draft goes into this composer.
    Open(String, Reading, Done<ThreadSnapshot>),
    /// A snapshot with all entries from this one on, or else those of the running turn.
    Follow(Option<EntryId>, Done<ThreadSnapshot>),
    Page(Range<EntryId>, Reading, Done<Page>),
    Summary(Done<ThreadSummary>),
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
    /// Ends the turn, the session and its commands, as the end of the service would.
    Interrupt(Done),
    /// A `tiller run` is over. If the thread works for it, it is interrupted.
    Leave(Done),
    Quit(Done),
}

pub(crate) enum Sender {
    /// The message takes the draft's images with it, and clears the draft. One whose id is known is not sent again.
    Composer {
        composer: String,
        message_id: Option<String>,
        /// It goes into a running turn, if the agent takes it there.
        steers: bool,
    },
    Tiller,
    /// It is refused during a turn.
    Run(Terms, Vec<OptionWish>),
}

/// What `tiller run` was told of its turn's questions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    pub approve: Approve,
    /// No client is to be asked.
    pub rejects_the_rest: bool,
}

pub(crate) enum Instruction {
    /// Nothing but to learn what was stored past the thread.
    CatchUp,
    /// Fails during a turn.
    CheckMayRevert,
    /// A turn that began after the `seen` entries is not meant.
    Stop {
        seen: Option<EntryId>,
    },
    SetModel(String),
    /// Begins or ends the wait for the plan's limit to reset.
    WaitForLimit(bool),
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
