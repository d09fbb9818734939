//! A short memory of restores, so that a turn that ran meanwhile does not count them as its agent's work.
//!
//! There is one for all projects, since one project's folder can be within another's.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::disk::{self, if_present};
use crate::error::{Context, Result};
use crate::restore::Item;
use crate::survey::Moment;

/// No turn runs longer.
const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub(crate) struct Page {
    pub root: PathBuf,
    /// What would undo the restore.
    pub undo: Vec<Item>,
}

pub(crate) struct Ledger(PathBuf);

impl Ledger {
    pub fn within(storage: &Path) -> Self {
        Self(storage.join("restored"))
    }

    pub fn add(&self, page: &Page) -> Result<()> {
        disk::create_private_folder(&self.0).to("create", &self.0)?;
        for (file, metadata) in self.files()? {
            if metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT)) {
                if_present(fs::remove_file(&file)).to("delete", &file)?;
            }
        }
        let file = self.0.join(format!("{:020}-{}", disk::now(), std::process::id()));
        fs::write(&file, postcard::to_stdvec(page)?).to("write", &file)
    }

    /// Oldest first. A page that is still being written, or that a crash cut short, is passed over.
    pub fn since(&self, moment: Moment) -> Result<Vec<Page>> {
        let recent = self.files()?.into_iter().filter(|(_, metadata)| !moment.saw_written(metadata));
        let contents = recent.map(|(file, _)| fs::read(&file).to("read", &file)).collect::<Result<Vec<_>>>()?;
        Ok(contents.iter().filter_map(|bytes| postcard::from_bytes(bytes).ok()).collect())
    }

    fn files(&self) -> Result<Vec<(PathBuf, fs::Metadata)>> {
        let mut files = Vec::new();
        for entry in if_present(fs::read_dir(&self.0)).to("read", &self.0)?.into_iter().flatten() {
            let entry = entry.to("read", &self.0)?;
            files.extend(if_present(entry.metadata()).to("read", &self.0)?.map(|metadata| (entry.path(), metadata)));
        }
        files.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(files)
    }
}
