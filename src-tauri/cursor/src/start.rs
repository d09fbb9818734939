//! Starting the run for a prompt, and only one, however often the request or its answer is lost.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Api, persist};
use crate::place::Place;
use crate::report::Report;
use crate::{Error, Result};

/// A prompt's `_meta.remoteWork`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Terms {
    /// It is the same each time that the client sends this prompt.
    pub turn: Option<String>,
    /// The client has sent it before, and does not know what became of it.
    pub is_repeat: bool,
    pub place: Option<Place>,
    pub repository: Option<Repository>,
}

#[derive(Deserialize)]
pub(crate) struct Repository {
    url: String,
    branch: String,
}

pub(crate) struct Start<'a> {
    pub api: &'a Api,
    pub agent: &'a str,
    pub report: &'a Report,
    pub model: Option<&'a str>,
    pub repository: Option<&'a Repository>,
    pub key: &'a str,
}

impl Start<'_> {
    /// Returns the run's id. `is_unsure` says, before and after, whether a run may have begun unheard of.
    pub async fn run(&self, prompt: Value, is_unsure: &mut bool) -> Result<String> {
        let known = self.report.place().run;
        let latest = self.latest().await?;
        match &latest {
            // An idempotency key does not last for ever, so it is not relied on alone.
            Some(run) if latest != known && *is_unsure => return Ok(run.clone()),
            Some(run) if latest != known => {
                self.report.change_place(|place| {
                    place.move_to(run.clone());
                    place.has_ended = true;
                });
                self.report.notice("info", "This conversation has gone on elsewhere. Those runs are not shown here.");
            }
            None if known.is_some() => {
                *is_unsure = false;
                return Err(Error::Forgotten);
            }
            _ => *is_unsure = false,
        }
        let agent = latest.as_ref().map(|_| self.agent);
        let body = self.body(prompt, agent.is_none())?;
        let mut tries = 0;
        let started = persist(|| {
            tries += 1;
            self.api.start_run(agent, &body, self.key)
        });
        let error = match started.await {
            Ok(run) => return Ok(run),
            Err(error) => error,
        };
        *is_unsure = tries > 1 || matches!(error, Error::Unreadable(_));
        // What stands in the way may be an earlier try.
        if error.has_status(409) && (*is_unsure || error.has_code("agent_id_conflict")) {
            if let Some(run) = self.latest().await?.filter(|run| Some(run) != latest.as_ref()) {
                return Ok(run);
            }
            *is_unsure = false;
        }
        Err(error)
    }

    async fn latest(&self) -> Result<Option<String>> {
        persist(|| self.api.latest_run(self.agent)).await
    }

    fn body(&self, prompt: Value, is_first: bool) -> Result<Value> {
        let mut body = json!({ "prompt": prompt });
        if is_first {
            let Repository { url, branch } = self.repository.ok_or(Error::NoRepository)?;
            body["agentId"] = self.agent.into();
            body["repos"] = json!([{ "url": url, "startingRef": branch }]);
            body["autoCreatePR"] = false.into();
            self.model.into_iter().for_each(|id| body["model"] = json!({ "id": id }));
        }
        Ok(body)
    }
}
