//! Noticing that the settings no longer allow an agent that is running.

use std::time::Duration;

use super::launch::{Launch, Reach};
use super::roster::Roster;
use super::settings_file::SettingsFile;
use crate::Home;
use crate::config::{AgentSettings, revision};

/// For changes that this process did not make.
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// An editor may empty the file before it writes it.
const SECOND_LOOK: Duration = Duration::from_millis(200);

pub(crate) struct Withdrawal {
    home: Home,
    roster: Roster,
    file: SettingsFile,
    launch: Launch,
}

impl Withdrawal {
    pub(super) fn new(home: Home, roster: Roster, file: SettingsFile, launch: Launch) -> Self {
        Self { home, roster, file, launch }
    }

    /// Returns [`Self::reason`] as soon as there is one.
    pub async fn wait(self) -> String {
        let paths = [self.home.settings(), self.home.installed_agents()];
        let mut edits = self.file.edits();
        let mut seen = None;
        loop {
            let is_own_edit = tokio::time::timeout(LOOK_EVERY, edits.changed()).await.is_ok();
            let now = Some(revision(&paths));
            if !is_own_edit && (std::mem::replace(&mut seen, now.clone()) == now || !self.seems_withdrawn().await) {
                continue;
            }
            if let Some(reason) = self.reason() {
                return reason;
            }
        }
    }

    async fn seems_withdrawn(&self) -> bool {
        let is_withdrawn = self.reason().is_some();
        if is_withdrawn {
            tokio::time::sleep(SECOND_LOOK).await;
        }
        is_withdrawn
    }

    /// A sentence. A mistake in the settings is no reason: the user may be half way through an edit.
    pub fn reason(&self) -> Option<String> {
        let id = self.launch.model.strip_prefix("acp:")?;
        let settings = self.roster.settings();
        if settings.problem_with(id).is_some() {
            return None;
        }
        let what = match self.roster.candidates(&settings).into_iter().find(|candidate| candidate.has_id(id)) {
            None => "it was removed",
            Some(candidate) if !candidate.settings.enabled => "it was disabled",
            Some(candidate) if self.has_lost_access(&candidate.settings) => "its address or its access was changed",
            Some(candidate) => {
                let program = self.launch.program().filter(|program| !program.path.exists())?;
                candidate.find_program(&program.inherited).err().map(|_| "it was uninstalled")?
            }
        };
        Some(format!("{} was stopped because {what}.", self.launch.title))
    }

    /// Whether the link gives the agent something of this machine that `entry` does not.
    fn has_lost_access(&self, entry: &AgentSettings) -> bool {
        let Reach::Remote(remote) = &self.launch.reach else {
            return self.launch.has_local_access() && !entry.has_local_access();
        };
        entry.url.as_ref() != Some(&remote.url)
            || (remote.local_access && !entry.local_access)
            || (remote.publish_project && !entry.publish_project)
            || (entry.publish_asks && !remote.publish_asks)
            || remote.publish_servers.iter().any(|name| !entry.publish_servers.contains(name))
    }
}
