//! Whom a thread works for. That caller's environment is its agent's, and a `tiller run` has the agent to itself.

use std::sync::Arc;

use super::conversation::Conversation;
use super::shared::Services;
use crate::wire::Role;

pub(super) struct Patron {
    present: Arc<Services>,
    /// Who has asked for the turn that is to follow.
    next: Option<Arc<Services>>,
    /// Who began the last turn, which may have kept an earlier caller's agent.
    began_turn: Role,
}

impl Patron {
    pub fn new(services: Arc<Services>) -> Self {
        Self { began_turn: services.caller.role, present: services, next: None }
    }

    pub fn services(&self) -> &Arc<Services> {
        &self.present
    }

    pub fn began_turn(&self) -> Role {
        self.began_turn
    }

    pub fn is_run(&self) -> bool {
        self.present.caller.role == Role::Run
    }

    pub fn ask_for_next_turn(&mut self, caller: Arc<Services>) {
        self.next = Some(caller);
    }

    /// The reason for a rejection is a message too, and must not go out on a run's terms.
    pub fn note_bystander(&mut self, caller: &Arc<Services>) {
        if self.is_run() && caller.caller.role != Role::Run {
            self.next.get_or_insert_with(|| caller.clone());
        }
    }

    pub fn take_next(&mut self) -> Arc<Services> {
        self.next.take().unwrap_or_else(|| self.present.clone())
    }

    /// For a thread with no turn. Unless a turn begins, only an agent that is yet to start is `caller`'s to choose.
    pub fn yields_to(&self, caller: &Services, conversation: &Conversation, begins_turn: bool) -> bool {
        let contact = conversation.contact();
        match caller.caller.role {
            _ if self.present.is_like(caller) => false,
            Role::Run | Role::Command if begins_turn => true,
            _ if self.is_run() => true,
            _ if contact.is_signing_in() => false,
            _ if contact.is_closed() => true,
            // A browser has no environment of its own.
            Role::Browser => false,
            _ => begins_turn && !contact.is_irreplaceable() && conversation.work().is_at_rest(),
        }
    }

    pub fn pass_to(&mut self, caller: Arc<Services>) {
        self.present = caller;
    }

    pub fn begin_turn(&mut self, role: Role) {
        self.began_turn = role;
    }
}
