//! Carries out the plan for one path.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::outcome::Outcome;
use crate::disk::{self, Found, if_present};
use crate::lease::Lease;
use crate::new_folders::NewFolders;
use crate::path::os_name;
use crate::version::{Kind, Version};
use crate::writer::{Expected, WriteError};

pub(super) struct PathWrite<'a> {
    pub root: &'a Path,
    pub outcome: &'a Outcome,
    pub staging_name: &'a str,
}

impl PathWrite<'_> {
    /// Clears away what a crash left staged. True if the path is as wanted already.
    pub fn is_done(&self) -> io::Result<bool> {
        let Outcome { path, current, wanted, .. } = self.outcome;
        if disk::obstacle(self.root, path)?.is_none() {
            if_present(fs::remove_file(path.under(self.root).with_file_name(self.staging_name)))?;
        }
        Ok(match disk::find(self.root, path)? {
            Found::File(version, _) => *wanted == Some(version),
            Found::Nothing | Found::Behind => wanted.is_none(),
            Found::Folder if wanted.is_none() => current.is_some_and(|current| current != Version::FOLDER),
            Found::Folder => *wanted == Some(Version::FOLDER),
            Found::Special => false,
        })
    }

    /// `content` is that of the wanted file or link.
    pub fn make(&self, lease: &Lease, content: &[u8]) -> Result<(), WriteError> {
        let Outcome { path, current, wanted, .. } = self.outcome;
        if disk::obstacle(self.root, path)?.is_some() {
            return Err(WriteError::Changed);
        }
        let real = path.under(self.root);
        let staged = real.with_file_name(self.staging_name);
        let writer = lease.writer(&real, &staged);
        let expected =
            current.filter(|current| *current != Version::FOLDER).map_or(Expected::Nothing, Expected::Version);
        let found = if_present(real.symlink_metadata())?;
        if found.as_ref().is_some_and(fs::Metadata::is_dir) {
            if !matches!(expected, Expected::Nothing) {
                return Err(WriteError::Changed);
            }
            remove_empty_folders(&real)?;
        } else if found.is_some() && wanted.is_none_or(|wanted| wanted == Version::FOLDER) {
            writer.remove(expected)?;
        }
        let Some(wanted) = wanted else { return Ok(()) };
        // One at a time, so that the root is not made anew if it was moved or deleted.
        let folders = NewFolders::make(path.folders().iter().map(|folder| folder.under(self.root)))?;
        match wanted.kind {
            Kind::Folder => Ok(fs::create_dir(&real)?),
            Kind::Symlink => writer.put_link(os_name(content).as_ref(), expected),
            Kind::File | Kind::TooLarge | Kind::Unreadable => writer.put_file(content, Some(wanted.mode), expected),
        }
        .map(|()| folders.keep())
    }

    /// Removes the folders that a removal emptied, and makes the change outlast a power cut.
    pub fn tidy(&self, keep_folders: Option<usize>) -> io::Result<()> {
        let Outcome { path, wanted, .. } = self.outcome;
        if disk::obstacle(self.root, path)?.is_some() {
            return Ok(());
        }
        let mut folders: Vec<_> = path.folders().iter().map(|folder| folder.under(self.root)).collect();
        let keep = keep_folders.filter(|_| wanted.is_none()).unwrap_or(usize::MAX);
        while let Some(folder) = folders.last().filter(|_| folders.len() > keep) {
            match if_present(fs::remove_dir(folder)) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => break,
                removed => removed?,
            };
            folders.pop();
        }
        if cfg!(unix) {
            match File::open(folders.last().map_or(self.root, |folder| folder)).and_then(|folder| folder.sync_all()) {
                // Some file systems have no way to sync a folder.
                Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {}
                synced => if_present(synced).map(drop)?,
            }
        }
        Ok(())
    }
}

/// Fails at the first file it meets, having removed no file.
fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}
