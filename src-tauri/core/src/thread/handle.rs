//! The way to a live thread.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};

use super::command::{Command, Done, Instruction};
use super::shared::Services;
use crate::model::Activity;
use crate::{Error, Result};

pub(super) type Letter = (Command, Arc<Services>);

#[derive(Clone)]
pub(crate) struct Handle {
    caller: Arc<Services>,
    /// Unbounded, since commands come at a person's pace and their callers wait.
    commands: mpsc::UnboundedSender<Letter>,
    activity: watch::Receiver<Activity>,
}

impl Handle {
    pub(super) fn new(
        caller: Arc<Services>,
        commands: mpsc::UnboundedSender<Letter>,
        activity: watch::Receiver<Activity>,
    ) -> Self {
        Self { caller, commands, activity }
    }

    pub(super) fn for_caller(&self, caller: &Arc<Services>) -> Self {
        Self { caller: caller.clone(), ..self.clone() }
    }

    /// `command` is given the place for its result.
    pub async fn send<T>(&self, command: impl FnOnce(Done<T>) -> Command) -> Result<T> {
        let closed = || Error::Failed("This thread has been closed.".into());
        let (done, result) = oneshot::channel();
        self.commands.send((command(done), self.caller.clone())).map_err(|_| closed())?;
        result.await.map_err(|_| closed())?
    }

    pub async fn instruct(&self, instruction: Instruction) -> Result<()> {
        self.send(|done| Command::Instruct(instruction, done)).await
    }

    pub(super) fn activity(&self) -> Activity {
        *self.activity.borrow()
    }

    pub(super) fn is_open(&self) -> bool {
        !self.commands.is_closed()
    }
}
