//! Changes one path on disk, in one step and only if it is still what was planned for.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::Outcome;
use crate::disk::{self, Found, if_present};
use crate::error::Context;
use crate::path::os_name;
use crate::{Checkpoints, Error, Kind, Result, Version};

impl Checkpoints {
    pub(super) fn write(&self, outcome: &Outcome, staging_name: &str) -> Result<()> {
        let real = outcome.path.under(&self.root);
        let staged = real.with_file_name(staging_name);
        let discard = || match disk::obstacle(&self.root, &outcome.path)? {
            None => if_present(fs::remove_file(&staged)).map(drop),
            Some(_) => Ok(()),
        };
        discard().to("remove", &staged)?;
        if self.is_done(outcome)? {
            return Ok(());
        }
        match outcome.wanted {
            None if outcome.current == Some(Version::FOLDER) => remove_empty_folders(&real).to("remove", &real),
            None => remove_file(&real).to("remove", &real),
            Some(wanted) if wanted.kind == Kind::Folder => {
                if_present(remove_file(&real)).and_then(|_| fs::create_dir_all(&real)).to("create", &real)
            }
            Some(wanted) => {
                let written = self.replace(outcome, &wanted, &real, &staged);
                written.and(discard().to("remove", &staged))
            }
        }
    }

    fn replace(&self, outcome: &Outcome, wanted: &Version, real: &Path, staged: &Path) -> Result<()> {
        let content = self.read(wanted)?;
        // The root is not made anew if it was moved or deleted.
        for folder in outcome.path.folders().iter().map(|folder| folder.under(&self.root)) {
            if !folder.is_dir() {
                fs::create_dir(&folder).to("create", &folder)?;
            }
        }
        match wanted.kind {
            Kind::Symlink => stage_link(os_name(&content).as_ref(), staged),
            _ => stage_file(&content, wanted.mode, real, staged),
        }
        .to("write", real)?;
        // Staging takes long enough for an editor to have saved the file.
        if self.is_done(outcome)? {
            return Ok(());
        }
        if real.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            remove_empty_folders(real).to("remove", real)?;
        }
        fs::rename(staged, real).to("write", real)
    }

    /// True if the path is as wanted, false if it is as the plan found it, and an error if it is neither.
    fn is_done(&self, outcome: &Outcome) -> Result<bool> {
        let is_no_file = |version: Option<Version>| version.is_none_or(|version| version == Version::FOLDER);
        let (done, ready) = match disk::find(&self.root, &outcome.path).to("read", &outcome.path.under(&self.root))? {
            Found::File(version, _) => (outcome.wanted == Some(version), outcome.current == Some(version)),
            // A swap of a file and an empty folder passes through there being neither.
            Found::Nothing => {
                (outcome.wanted.is_none(), is_no_file(outcome.current) || outcome.wanted == Some(Version::FOLDER))
            }
            Found::Folder if outcome.wanted.is_none() => (!is_no_file(outcome.current), true),
            Found::Folder => (outcome.wanted == Some(Version::FOLDER), is_no_file(outcome.current)),
            Found::Behind => (outcome.wanted.is_none(), false),
            Found::Special => (false, false),
        };
        if done || ready {
            return Ok(done);
        }
        Err(Error::Failed(format!("{} changed during the restore, and was left alone.", outcome.path)))
    }

    /// Removes the folders that a removal emptied, and makes the change outlast a power cut.
    pub(super) fn tidy(&self, outcome: &Outcome, keep_folders: Option<usize>) -> Result<()> {
        let real = outcome.path.under(&self.root);
        if disk::obstacle(&self.root, &outcome.path).to("read", &real)?.is_some() {
            return Ok(());
        }
        let mut folders: Vec<_> = outcome.path.folders().iter().map(|folder| folder.under(&self.root)).collect();
        let keep = keep_folders.filter(|_| outcome.wanted.is_none()).unwrap_or(usize::MAX);
        while let Some(folder) = folders.last().filter(|_| folders.len() > keep) {
            match if_present(fs::remove_dir(folder)) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => break,
                removed => removed.to("remove", folder)?,
            };
            folders.pop();
        }
        let folder = folders.last().unwrap_or(&self.root);
        if cfg!(unix) {
            match File::open(folder).and_then(|folder| folder.sync_all()) {
                // Some file systems have no way to sync a folder.
                Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {}
                synced => if_present(synced).map(drop).to("save", folder)?,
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

fn remove_file(path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    if std::os::windows::fs::FileTypeExt::is_symlink_dir(&path.symlink_metadata()?.file_type()) {
        return fs::remove_dir(path);
    }
    fs::remove_file(path)
}

#[cfg(unix)]
fn stage_file(content: &[u8], mode: u32, real: &Path, staged: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(staged)?;
    file.write_all(content)?;
    if let Some(old) = if_present(real.symlink_metadata())? {
        match fchown(&file, Some(old.uid()), Some(old.gid())) {
            // Only root may give a file away, and the content matters more than the owner.
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput) => {}
            owned => owned?,
        }
    }
    file.set_permissions(fs::Permissions::from_mode(mode))?;
    file.sync_all()
}

#[cfg(not(unix))]
fn stage_file(content: &[u8], mode: u32, _real: &Path, staged: &Path) -> io::Result<()> {
    let mut file = File::create_new(staged)?;
    file.write_all(content)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)?;
    file.sync_all()
}

#[cfg(unix)]
fn stage_link(target: &Path, staged: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, staged)
}

#[cfg(windows)]
fn stage_link(target: &Path, staged: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let to_folder = staged.parent().is_some_and(|folder| folder.join(target).is_dir());
    if to_folder { symlink_dir(target, staged) } else { symlink_file(target, staged) }
}
