//! All that a request may touch beside its own part.

use super::gate::Gate;
use super::recording::Recording;
use crate::model::EntryId;
use crate::thread::contact::Agent;
use crate::thread::transcript::Transcript;

pub(crate) struct Scene<'a> {
    pub transcript: &'a mut Transcript,
    pub agent: &'a Agent,
    /// Of the turn that this process drives.
    pub prompt: Option<EntryId>,
    /// The turn is ending or the agent is gone, so nothing new is asked or begun.
    pub takes_no_more: bool,
    pub gate: &'a mut Gate,
    pub recording: &'a mut Recording,
    pub aftermath: &'a mut Vec<Aftermath>,
}

/// What the rest of the thread must learn of a request.
pub(crate) enum Aftermath {
    Rejection,
    /// The protocol has no place for why a permission was rejected, so that goes as a message.
    Reason(String),
    /// A note for the agent, whose edit the user altered.
    Alteration(String),
}
