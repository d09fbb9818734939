//! One request to the model, in whichever wire format its server speaks.

mod answer;
mod dialogue;
mod formats;
mod profile;
mod reasoning;
mod request;

use self::answer::Draft;
pub(crate) use self::answer::{Answer, Delta, Ending};
pub(crate) use self::dialogue::{Message, Part, dialogue};
pub(crate) use self::profile::Profile;
pub(crate) use self::reasoning::{FORGOTTEN, Reasoning};
pub(crate) use self::request::{Request, ToolSpec};
use crate::api::Api;
use crate::fault::Fault;
use crate::history::Reply;
use crate::{Endpoint, Error};

pub(crate) struct Model {
    pub endpoint: Endpoint,
    api: Api,
    id: String,
}

impl Model {
    pub fn new(endpoint: &Endpoint, id: &str) -> Result<Self, Error> {
        Ok(Self { endpoint: endpoint.clone(), api: Api::new(endpoint)?, id: id.into() })
    }

    pub fn full_name(&self) -> String {
        format!("{}:{}", self.endpoint.provider.prefix(), self.id)
    }

    pub async fn profile(&self) -> Profile {
        Profile::look_up(&self.api, self.endpoint.provider, &self.id).await
    }

    /// Fills `reply` as the answer streams in, so that what came before a fault or a cancellation is not lost.
    pub async fn ask(
        &self,
        request: &Request<'_>,
        reply: &mut Reply,
        mut show: impl FnMut(Delta) + Send,
    ) -> Result<Answer, Fault> {
        let mut draft = Draft { reply, answer: Answer::default(), show: &mut show };
        formats::exchange(&self.api, &self.id, request, &mut draft).await?;
        Ok(draft.answer)
    }
}
