//! Puts one conversation's events in order. Each live thread is one task, which runs [`main_loop::MainLoop`].

mod attention;
mod audience;
mod board;
mod briefing;
mod command;
mod contact;
mod conversation;
mod digest;
mod draft;
mod driver;
mod event;
mod handle;
mod jobs;
mod journal;
mod limit_wait;
mod live;
mod main_loop;
mod patron;
mod prompt;
mod queue;
mod shared;
mod threads;
mod transcript;
mod turn;
mod unprompted;
mod work;

pub(crate) use attention::Notification;
pub(crate) use board::{Hold, Tally};
pub(crate) use command::{Command, Import, Instruction, Sender, Terms};
pub(crate) use contact::AgentInstruction;
pub use contact::OptionWish;
pub(crate) use queue::QueueEdit;
pub use queue::check_prompt;
pub(crate) use shared::{Caller, Services, TurnEnd};
pub(crate) use threads::Threads;
pub(crate) use work::WorkInstruction;
