//! Where the conversation stands when the agent's work is looked at.

use crate::model::EntryId;
use crate::thread::contact::Agent;
use crate::thread::transcript::Transcript;

pub(crate) struct Moment<'a> {
    pub transcript: &'a mut Transcript,
    pub agent: &'a Agent,
    /// Of the turn that this process drives.
    pub prompt: Option<EntryId>,
    /// The turn is ending or the agent is gone, so nothing new is asked or begun.
    pub takes_no_more: bool,
}

impl Moment<'_> {
    pub(super) fn again(&mut self) -> Moment<'_> {
        Moment { transcript: self.transcript, ..*self }
    }
}
