//! `.tiller/project.json`: the commands that a project names. They run only once the user has trusted its very text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::document::{Document, Fields};
use super::files::{digest, load_json, save_json};
use super::home::Home;
use crate::os::FileLock;
use crate::{Error, Result};

pub(crate) const PROJECT_FILE: &str = ".tiller/project.json";

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ProjectFile {
    /// Runs in each new worktree.
    pub setup: Option<String>,
    /// Tells whether the project is in order, by its exit status.
    #[serde(default)]
    pub check: Option<String>,
    /// Why the file cannot be used.
    pub problem: Option<String>,
    /// Names this content of the file, for `project_trust`.
    pub digest: String,
    pub trusted: bool,
}

impl ProjectFile {
    /// A missing file names no command.
    pub(crate) fn load(home: &Home, project: &Path) -> Self {
        match Self::read(project) {
            Ok(file) => Self { trusted: trusted_digests(home).get(project) == Some(&file.digest), ..file },
            Err(problem) => Self { problem: Some(problem), ..Self::default() },
        }
    }

    fn read(project: &Path) -> Result<Self, String> {
        let document = Document::read(&project.join(PROJECT_FILE))?;
        let mut file = Self { digest: digest(&document.text), ..Self::default() };
        let Some(root) = document.root()? else { return Ok(file) };
        let fields = Fields(&root);
        file.setup = fields.word("setup").map_err(|mistake| document.describe(&mistake))?;
        file.check = fields.word("check").map_err(|mistake| document.describe(&mistake))?;
        // With no command, another key is most likely a slip of the pen.
        match fields.unknown(&["setup", "check"]).first().filter(|_| file.setup.is_none() && file.check.is_none()) {
            Some(mistake) => Err(document.describe(mistake)),
            None => Ok(file),
        }
    }

    /// Trusts the project's file for as long as it has this digest.
    pub(crate) async fn trust(home: &Home, project: &Path, digest: String) -> Result<()> {
        let current = Self::read(project).map_err(Error::Usage)?;
        if current.digest != digest {
            return Err(Error::Usage(format!("{PROJECT_FILE} has just changed. Review it again.")));
        }
        let _alone = FileLock::wait_for(home.locks().join("trusted-projects")).await?;
        let mut trusted = trusted_digests(home);
        trusted.insert(project.into(), digest);
        save_json(&home.trusted_projects(), &trusted)
    }
}

fn trusted_digests(home: &Home) -> BTreeMap<PathBuf, String> {
    load_json(&home.trusted_projects()).unwrap_or_default()
}
