//! All that can happen to a thread.

use std::sync::Arc;

use super::command::Command;
use super::shared::Services;
use super::turn::Answer;
use super::{contact, work};
use crate::Error;
use crate::acp::Incoming;

pub(super) enum Event {
    /// With the services of its caller.
    Command(Command, Arc<Services>),
    Agent(Incoming),
    Job(Job),
    Timer(Timer),
}

/// What work outside the loop has come to.
pub(super) enum Job {
    Prompt(Answer),
    Contact(contact::Job),
    Work(work::Job),
    Panicked(Error),
}

pub(super) enum Timer {
    /// What has gathered is due to be stored and shown.
    Frame,
    /// The session has sat unused for too long.
    Idle,
    /// An agent that went on by itself has fallen silent.
    Silence,
    /// A wait may be over.
    Look,
}
