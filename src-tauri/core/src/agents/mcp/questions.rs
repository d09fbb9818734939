//! Asking the user for the inputs of MCP servers. An answer can be put in, and never comes back out.

use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use super::answers::Answers;
use super::servers::{McpServers, PROJECT_FILE};
use crate::agents::native::NativeModel;
use crate::agents::roster::Roster;
use crate::agents::settings_file::SettingsFile;
use crate::config::{Input, McpEntry, Transport, keychain};
use crate::{Error, Home, Result, project_path};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpQuestion {
    pub input: Input,
    /// Those that get the answer.
    pub servers: Vec<String>,
    /// Otherwise it is the user's own file that asks.
    pub of_project: bool,
}

pub struct McpQuestions {
    home: Home,
    servers: McpServers,
    roster: Roster,
    file: SettingsFile,
}

impl McpQuestions {
    pub(in crate::agents) fn new(home: Home, servers: McpServers, roster: Roster, file: SettingsFile) -> Self {
        Self { home, servers, roster, file }
    }

    pub(crate) async fn mcp_questions(&self, model: String, project: String) -> Result<Vec<McpQuestion>> {
        let files = self.servers.files(Path::new(&project)).await;
        let mut questions: Vec<McpQuestion> = Vec::new();
        for entry in files.in_force().filter(|entry| entry.enabled) {
            let of_project = files.replaces(&entry.name);
            let file = if of_project { &files.project } else { &files.user };
            for input in entry.unanswered().filter(|_| self.would_get(&model, entry)) {
                if !questions.iter().any(|asked| asked.of_project == of_project && asked.input.id == input.id) {
                    let servers = file.users_of(&input.id).map(|user| user.name.clone()).collect();
                    questions.push(McpQuestion { input: input.clone(), servers, of_project });
                }
            }
        }
        Ok(questions)
    }

    pub(crate) async fn mcp_answer(&self, id: String, answer: String, project: Option<String>) -> Result<()> {
        let folder = self.folder_of(project.as_deref())?;
        let files = self.servers.files(&folder).await;
        let (path, file) = match project {
            Some(_) if !files.trusted => {
                return Err(Error::Usage(format!("Trust this project's {PROJECT_FILE} as it is now, then answer.")));
            }
            Some(_) => (self.servers.asking_file(&folder, &files.project.digest), &files.project),
            None => (self.home.mcp(), &files.user),
        };
        let mut inputs = file.entries.iter().flat_map(McpEntry::inputs);
        let (input, _) = inputs
            .find(|(input, _)| input.id == id)
            .ok_or_else(|| Error::Usage(format!("No server in {} uses an input called \"{id}\".", path.display())))?;
        let answer = checked(input, answer)?;
        if keychain::problem().await?.is_some() {
            return Err(Error::Usage(format!(
                "No keychain is running on this machine, so Tiller cannot keep an answer. Set the variable {} \
                 instead, and start Tiller again.",
                input.variable
            )));
        }
        Answers::new(self.home.clone()).keep((&path, file), &id, answer, self.file.lock()).await
    }

    pub(crate) async fn mcp_forget_answer(&self, id: String, project: Option<String>) -> Result<()> {
        let folder = self.folder_of(project.as_deref())?;
        let path = match project {
            Some(_) => self.servers.asking_file(&folder, &self.servers.files(&folder).await.project.digest),
            None => self.home.mcp(),
        };
        Answers::new(self.home.clone()).forget(&path, |each| each == id, self.file.lock().await?).await
    }

    /// With no project, any folder that has no such file will do.
    fn folder_of(&self, project: Option<&str>) -> Result<PathBuf> {
        project.map_or_else(|| Ok(self.home.logs()), |project| project_path(project).map(PathBuf::from))
    }

    /// As far as the settings tell: what an agent takes is known only once it runs.
    fn would_get(&self, model: &str, entry: &McpEntry) -> bool {
        let Ok(agent) = self.roster.candidate(model).map(|candidate| candidate.settings) else {
            return matches!(NativeModel::parse(model), Ok(Some(_)));
        };
        agent.has_local_access()
            || agent.publish_servers.contains(&entry.name)
            || entry.transport() != Some(Transport::Stdio)
    }
}

/// No error quotes the answer.
fn checked(input: &Input, answer: String) -> Result<String> {
    let refuse = |why: &str| Err(Error::Usage(why.into()));
    match answer.trim() {
        _ if input.options.iter().any(|option| option.value == answer) => Ok(answer),
        _ if !input.options.is_empty() => refuse("Choose one of the input's options."),
        "" => refuse("The answer is empty. To leave it so, give the input \"default\": \"\" in the file."),
        text if text.contains('\0') => refuse("An answer cannot hold a NUL character."),
        text => Ok(text.into()),
    }
}
