//! Records a project's files as checkpoints, compares them, and restores files from them.
//!
//! A checkpoint is the hash of a tree of folders whose leaves are [`Version`]s. A tree also notes what it did not
//! look into, so that "ignored" is never taken for "absent".

mod adopt;
mod compare;
mod compose;
mod disk;
mod error;
mod hunks;
mod ignores;
mod patch;
mod path;
mod prune;
mod record;
mod restore;
mod stat_cache;
mod store;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod tree;
mod version;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use compare::Change;
pub use compose::Composed;
pub use error::{Error, Result};
pub use hunks::{apply_hunks, line_diff};
pub use patch::Patch;
pub use path::ProjectPath;
pub use record::{Progress, RecordOptions, Recorded};
pub use restore::{Item, Outcome, Restored, Status};
pub use version::{CheckpointId, Kind, Version};

use disk::Found;
use error::Context;
use store::{Batch, Store};
use version::{Hash, MAX_FILE_BYTES};

/// One project's checkpoints. Any number of threads and processes may use them at once.
pub struct Checkpoints {
    root: PathBuf,
    storage: PathBuf,
    /// This project's folder in `storage`.
    folder: PathBuf,
    store: Store,
}

impl Checkpoints {
    /// Projects may share a storage folder. Finishes a restore that a crash cut short.
    pub fn open(storage_folder: &Path, project_root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(project_root).to("open", project_root)?;
        let name = folder_name(&root);
        disk::create_private_folder(&storage_folder.join(&name)).to("create", storage_folder)?;
        let storage = dunce::canonicalize(storage_folder).to("open", storage_folder)?;
        let folder = storage.join(&name);
        let checkpoints = Self { store: Store::open(&folder)?, root, storage, folder };
        checkpoints.lock_shared()?;
        Ok(checkpoints)
    }

    /// Deletes all of a project's checkpoints. `real_root` need not exist any more.
    pub fn delete(storage_folder: &Path, real_root: &Path) -> Result<()> {
        let folder = storage_folder.join(folder_name(real_root));
        disk::if_present(std::fs::remove_dir_all(&folder)).map(drop).to("delete", &folder)
    }

    /// Stores the file as it is now, ignored or not. `None` if there is no such file, or a folder in its place.
    pub fn capture(&self, path: &ProjectPath) -> Result<Option<Version>> {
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

    /// A file's bytes or a link's target. Fails for the other kinds, which have no stored content.
    pub fn read(&self, version: &Version) -> Result<Vec<u8>> {
        match version.not_stored() {
            Some(why) => Err(Error::Failed(why)),
            None if version.kind == Kind::Folder => Err(Error::Failed("A folder has no content to show.".into())),
            None => self.store.get(version.hash),
        }
    }

    /// Runs `work` while nothing is pruned or restored, and saves what it stored.
    fn storing<T>(&self, work: impl FnOnce(&Batch) -> Result<T>) -> Result<T> {
        let _lock = self.lock_shared()?;
        let batch = self.store.batch();
        let result = work(&batch);
        // Saved after a cancelled record too, so that the next one need not read those files again.
        batch.save()?;
        result
    }

    fn lock_shared(&self) -> Result<File> {
        loop {
            let lock = self.lock(File::lock_shared)?;
            // A running restore holds the lock alone, so one that is unfinished now has crashed.
            if !self.has_unfinished_restore()? {
                return Ok(lock);
            }
            drop(lock);
            self.lock_alone()?;
        }
    }

    fn lock_alone(&self) -> Result<File> {
        let lock = self.lock(File::lock)?;
        self.finish_restores()?;
        Ok(lock)
    }

    /// Each holder opens the file anew, so the lock works between threads as it does between processes.
    fn lock(&self, take: fn(&File) -> std::io::Result<()>) -> Result<File> {
        let path = self.folder.join("lock");
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path).to("open", &path)?;
        take(&file).to("lock", &path)?;
        Ok(file)
    }
}

fn folder_name(real_root: &Path) -> String {
    Hash::of(real_root.as_os_str().as_encoded_bytes()).to_string()[..32].to_owned()
}

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
