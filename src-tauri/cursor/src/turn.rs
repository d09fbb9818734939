//! One prompt: its run, the runs that steering adds, and cancelling them.

use std::pin::pin;
use std::time::Duration;

use agent_client_protocol::v1::Responder;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::api::{Api, Backoff, Delivery, Run, Status, persist};
use crate::follow::Follower;
use crate::report::Report;
use crate::start::{Repository, Start};
use crate::{Error, Result};

/// For what a cancelled run still has to tell, such as its branch.
const TIME_TO_WIND_UP: Duration = Duration::from_secs(3);
const LOOKS_FOR_QUEUED_RUN: u32 = 6;

/// A message for the turn that is running. Dropping it answers it.
pub(crate) struct Steer {
    prompt: Value,
    responder: Option<Responder>,
    outcome: &'static str,
}

pub(crate) struct Turn {
    pub api: Api,
    pub agent: String,
    pub model: Option<String>,
    pub repository: Option<Repository>,
    pub id: String,
    pub report: Report,
    pub steers: mpsc::Receiver<Steer>,
    pub cancel: CancellationToken,
    /// A run of this turn may be going on, or have ended, without the client having heard all of it.
    pub is_unsure: bool,
}

impl Steer {
    pub fn new(prompt: Value, responder: Responder) -> Self {
        Self { prompt, responder: Some(responder), outcome: "promptRequired" }
    }

    /// It is tried once, since steering has no idempotency key.
    async fn deliver(mut self, api: &Api, agent: &str, run: &str, report: &Report) {
        // A client takes `failed` for leave to send it again.
        self.outcome = "unknown";
        match api.steer(agent, run, self.prompt.take()).await {
            Ok(Delivery::Steered) => self.outcome = "injected",
            Ok(Delivery::Queued { run_id }) => {
                report.change_place(|place| place.queued.push(run_id.filter(|id| !id.is_empty())));
                self.outcome = "injected";
            }
            Err(error @ (Error::Answered { status: ..500, .. } | Error::KeyRefused)) => {
                tracing::info!(%error, "a run took no steering");
                self.outcome = "promptRequired";
            }
            Err(error) => tracing::warn!(%error, "steering may not have reached its run"),
        }
    }
}

impl Drop for Steer {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.responder.take().map(|it| it.respond(json!({ "outcome": self.outcome }))) {
            tracing::debug!(%error, "an answer came after the connection ended");
        }
    }
}

impl Turn {
    /// Returns the stop reason. `prompt` counts only if no run has begun for it.
    pub async fn run(mut self, prompt: Result<Value>) -> Result<&'static str> {
        let ending = self.drive(prompt).await;
        if !self.is_unsure {
            self.report.say_it_is_over();
        } else if let (Err(error), true) = (&ending, self.cancel.is_cancelled()) {
            // A client shows no error of a turn that it has cancelled.
            self.report.notice("warning", &format!("The run may go on. Stop it on Cursor's site. {error}"));
        }
        ending
    }

    async fn drive(&mut self, prompt: Result<Value>) -> Result<&'static str> {
        if !self.report.is_taken() {
            let prompt = prompt?;
            if self.report.place().has_more_to_tell() {
                self.report.notice("info", "First comes the rest of the earlier run.");
                let earlier = self.see_through().await?;
                self.leave_behind(&earlier);
            }
            if self.cancel.is_cancelled() && !self.is_unsure {
                return Ok("cancelled");
            }
            let Self { api, agent, report, model, repository, id: key, is_unsure, .. } = self;
            let start = Start { api, agent, report, model: model.as_deref(), repository: repository.as_ref(), key };
            report.take(start.run(prompt, is_unsure).await?);
        }
        self.is_unsure = true;
        let ended = self.see_through().await;
        self.is_unsure = !matches!(ended, Ok(_) | Err(Error::Forgotten));
        stop_reason(&ended?)
    }

    /// Returns the last run.
    async fn see_through(&mut self) -> Result<Run> {
        loop {
            let id = self.report.place().run.unwrap_or_default();
            let run =
                self.follow(&id).await.map_err(|error| if error.has_status(404) { Error::Forgotten } else { error })?;
            let Some(next) = self.next_queued(&id).await? else { return Ok(run) };
            self.leave_behind(&run);
            self.report.change_place(|place| {
                place.queued.remove(0);
                place.move_to(next);
            });
        }
    }

    async fn follow(&mut self, run: &str) -> Result<Run> {
        let Self { api, agent, report, steers, cancel, .. } = self;
        let mut ended = pin!(Follower::new(api, agent, run, report).until_it_ends());
        loop {
            tokio::select! {
                biased;
                () = cancel.cancelled() => break,
                // The run's end waits for this, so a message that Cursor takes belongs to this turn.
                Some(steer) = steers.recv(), if report.is_taken() => steer.deliver(api, agent, run, report).await,
                ended = &mut ended => return ended,
            }
        }
        match persist(|| api.cancel(agent, run)).await {
            // It has ended by itself.
            Err(error) if error.has_status(409) => {}
            cancelled => cancelled?,
        }
        // If it takes longer, the next turn tells the rest.
        tokio::time::timeout(TIME_TO_WIND_UP, ended).await.unwrap_or_else(|_| Ok(Run::cancelled()))
    }

    async fn next_queued(&self, ended: &str) -> Result<Option<String>> {
        let mut backoff = Backoff::default();
        loop {
            match self.report.place().queued.first() {
                None => return Ok(None),
                Some(Some(run)) => return Ok(Some(run.clone())),
                Some(None) => {}
            }
            if let Some(run) = persist(|| self.api.latest_run(&self.agent)).await?.filter(|run| run != ended) {
                return Ok(Some(run));
            }
            if backoff.failures() < LOOKS_FOR_QUEUED_RUN {
                backoff.pause(None).await;
                continue;
            }
            self.report.change_place(|place| drop(place.queued.remove(0)));
            self.report
                .notice("warning", "Cursor has queued a message that you sent during the run, and not begun on it.");
        }
    }

    /// For a run that is not the turn's last.
    fn leave_behind(&self, run: &Run) {
        if let Err(error) = stop_reason(run) {
            self.report.notice("warning", &error.to_string());
        }
        if !self.cancel.is_cancelled() {
            self.report.notice("info", "That run is over. The next one has your message.");
        }
    }
}

fn stop_reason(run: &Run) -> Result<&'static str> {
    match run.status {
        Some(Status::Cancelled) => Ok("cancelled"),
        Some(Status::Error) => Err(run.failure()),
        Some(Status::Expired) => Err(Error::RunExpired),
        // A run's record may lag behind the result in its stream.
        Some(Status::Finished | Status::Creating | Status::Running) | None => Ok("end_turn"),
    }
}
