//! Puts one conversation's events in order. Each live thread is one task, which runs [`main_loop::MainLoop`].

mod briefing;
mod command;
mod contact;
mod conversation;
mod digest;
mod driver;
mod event;
mod handle;
mod jobs;
mod journal;
mod live;
mod lock;
mod main_loop;
mod prompt;
mod queue;
mod shared;
mod threads;
mod transcript;
mod turn;
mod unprompted;
mod work;

pub(crate) use command::{Command, Import, Instruction};
pub(crate) use contact::AgentInstruction;
pub use contact::OptionWish;
pub(crate) use queue::QueueEdit;
pub use queue::check_prompt;
pub(crate) use shared::Services;
pub use threads::Threads;
pub(crate) use work::WorkInstruction;
