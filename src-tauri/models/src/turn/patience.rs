//! Waiting out a fault that may pass.

use agent_client_protocol::v1::schema::NoticeSeverity;

use crate::client::Client;
use crate::fault::{Fault, seconds};
use crate::model::Model;

/// For one request.
#[derive(Default)]
pub(super) struct Patience {
    retries: u32,
}

impl Patience {
    /// Tells, after the wait, whether to try again.
    pub async fn outlasts(&mut self, fault: &Fault, model: &Model, client: &Client) -> bool {
        let Some(wait) = fault.wait(self.retries) else { return false };
        self.retries += 1;
        let text = format!("{}. Trying again in {}.", fault.summary(&model.endpoint), seconds(wait));
        client.notice(NoticeSeverity::Warning, text);
        tokio::time::sleep(wait).await;
        true
    }
}
