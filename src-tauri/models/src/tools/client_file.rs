//! A file as the built-in agent reaches it: through its client, and after asking.

use std::path::PathBuf;

use agent_client_protocol::ErrorCode;
use agent_client_protocol::v1::schema::{Diff, ReadTextFileRequest, WriteTextFileRequest};

use super::card::{Allowed, Card};
use super::failure::Failure;
use super::files::File;
use crate::client::Client;
use crate::project::Project;

pub(super) struct ClientFile<'a> {
    /// Absolute.
    pub path: PathBuf,
    pub client: &'a Client,
    pub project: &'a Project,
    pub card: &'a mut Card,
    pub always_allows_edits: &'a mut bool,
}

impl File for ClientFile<'_> {
    type Error = Failure;

    async fn read(&mut self) -> Result<Option<String>, Failure> {
        let request = ReadTextFileRequest::new(self.client.session.clone(), &self.path);
        let is_missing = || self.project.confine(&self.path).is_ok_and(|real| matches!(real.try_exists(), Ok(false)));
        match self.client.connection.send_request(request).block_task().await {
            Ok(file) => Ok(Some(file.content)),
            // Not every client uses that code for a missing file.
            Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND || is_missing() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn write(&mut self, before: Option<String>, after: String) -> Result<String, Failure> {
        let shown = self.project.relative(&self.path).display();
        if before.as_ref() == Some(&after) {
            return Ok(format!("{shown} already has this content."));
        }
        let verb = if before.is_some() { "Changed" } else { "Created" };
        self.card.show(Diff::new(&self.path, after.clone()).old_text(before).into());
        // "Always" is about the project: a file outside it neither grants it nor is covered by it.
        let inside = self.project.confine(&self.path).is_ok();
        if !(inside && *self.always_allows_edits) {
            *self.always_allows_edits |= self.card.ask_permission().await? == Allowed::Always && inside;
        }
        let request = WriteTextFileRequest::new(self.client.session.clone(), &self.path, after);
        self.client.connection.send_request(request).block_task().await?;
        Ok(format!("{verb} {shown}."))
    }
}
