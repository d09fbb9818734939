//! The handle on one folder's checkpoints.

use std::path::{Path, PathBuf};

use crate::bounds::Bounds;
use crate::disk::{self, Found};
use crate::error::{Context, Error, Result};
use crate::git::TrackedLists;
use crate::lease::{Lease, Reading, place_of};
use crate::path::ProjectPath;
use crate::progress::Progress;
use crate::store::{Batch, Store};
use crate::version::{Content, Kind, MAX_FILE_BYTES, Version};

/// One project's checkpoints. Any number of threads and processes may use them at once.
pub struct Checkpoints {
    pub(crate) root: PathBuf,
    pub(crate) storage: PathBuf,
    /// This project's folder in `storage`.
    pub(crate) folder: PathBuf,
    pub(crate) store: Store,
    pub(crate) bounds: Bounds,
    pub(crate) tracked: TrackedLists,
}

impl Checkpoints {
    /// Projects may share a storage folder. Finishes a restore that a crash cut short.
    pub fn open(storage_folder: &Path, project_root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(project_root).to("open", project_root)?;
        disk::create_private_folder(&place_of(storage_folder, &root)).to("create", storage_folder)?;
        let storage = dunce::canonicalize(storage_folder).to("open", storage_folder)?;
        let folder = place_of(&storage, &root);
        let bounds = Bounds { own: vec![storage.clone(), folder.clone()], ..Bounds::default() };
        let store = Store::open(&folder)?;
        let checkpoints = Self { tracked: TrackedLists::new(&folder), root, storage, folder, store, bounds };
        if checkpoints.store.marks.note(checkpoints.has_unfinished_restore())? {
            checkpoints.lease()?;
        }
        Ok(checkpoints)
    }

    /// Without this, records and restores keep out only of version-control data and the storage folder.
    pub fn within(mut self, mut bounds: Bounds) -> Self {
        bounds.own.append(&mut self.bounds.own);
        Self { bounds, ..self }
    }

    /// The real path of the project.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_agent_state(&self, path: &ProjectPath) -> bool {
        path.names().any(|name| self.bounds.is_agent_state(name))
    }

    /// Deletes all of a project's checkpoints. `real_root` need not exist any more.
    pub fn delete(storage_folder: &Path, real_root: &Path) -> Result<()> {
        let folder = place_of(storage_folder, real_root);
        disk::if_present(std::fs::remove_dir_all(&folder)).map(drop).to("delete", &folder)
    }

    /// Stores the file as it is now, ignored or not. `None` if there is no such file, or a folder in its place.
    pub fn capture(&self, path: &ProjectPath) -> Result<Option<Version>> {
        let is_state = self.is_agent_state(path);
        if let Some(why) = self.bounds.forbids(&self.root, path).or(is_state.then_some("It is an agent's own state.")) {
            return Err(Error::Failed(format!("{path} is not recorded. {why}")));
        }
        self.storing(|batch| match disk::find(&self.root, path).to("read", &path.under(&self.root))? {
            Found::Nothing | Found::Folder => Ok(None),
            Found::Behind | Found::Special => {
                Err(Error::Failed(format!("{path} is not an ordinary file in one of the project's own folders.")))
            }
            Found::File(version, content) => batch.keep(version, content.as_deref()).map(Some),
        })
    }

    /// Stores `content` as a regular file with the mode of `like`, or the usual mode.
    pub fn store(&self, content: &[u8], like: Option<&Version>) -> Result<Version> {
        if content.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::Failed(format!("Files over {} MiB cannot be stored.", MAX_FILE_BYTES >> 20)));
        }
        let mode = like.filter(|like| like.kind == Kind::File).map_or(0o644, |like| like.mode);
        self.storing(|batch| batch.keep(Version::of(Kind::File, mode, content), Some(content)))
    }

    /// Gives `work` a way to store any number of files, of at most [`MAX_FILE_BYTES`] each, in one go.
    pub fn store_many<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&dyn Fn(&Content) -> Result<Version>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.storing(|batch| Ok(work(&|content| batch.keep(content.version(), Some(&content.bytes)))))?
    }

    pub fn content(&self, version: &Version) -> Result<Content> {
        Ok(Content { kind: version.kind, mode: version.mode, bytes: self.read(version)? })
    }

    /// A file's bytes or a link's target. Fails for the other kinds, which have no stored content.
    pub fn read(&self, version: &Version) -> Result<Vec<u8>> {
        match version.not_stored() {
            Some(why) => Err(Error::Failed(why)),
            None if version.kind == Kind::Folder => Err(Error::Failed("A folder has no content to show.".into())),
            None => self.store.get(version.hash),
        }
    }

    /// Runs `work` while nothing is pruned or restored, and saves what it stored.
    pub(crate) fn storing<T>(&self, work: impl FnOnce(&Batch) -> Result<T>) -> Result<T> {
        self.storing_watched(None, work)
    }

    /// With `progress`, the wait for a writer can be cancelled.
    pub(crate) fn storing_watched<T>(
        &self,
        progress: Option<&Progress>,
        work: impl FnOnce(&Batch) -> Result<T>,
    ) -> Result<T> {
        let batch = self.store.batch();
        let result = self.reading(progress).and_then(|_reading| {
            let result = work(&batch);
            // Saved after a cancelled record too, so that the next one need not read those files again.
            batch.save().and(result)
        });
        if let Err(Error::DiskFull) = result {
            self.take_back(batch.into_saved())?;
        }
        self.store.marks.note(result)
    }

    pub(crate) fn reading(&self, progress: Option<&Progress>) -> Result<Reading> {
        loop {
            let reading = Reading::begin(&self.folder, progress)?;
            // A running restore holds the lease, so one that is unfinished now has crashed.
            if !self.has_unfinished_restore()? {
                return Ok(reading);
            }
            drop(reading);
            self.lease()?;
        }
    }

    pub(crate) fn lease(&self) -> Result<Lease> {
        let lease = Lease::take(&self.storage, &self.root)?;
        self.finish_restores(&lease)?;
        Ok(lease)
    }
}
