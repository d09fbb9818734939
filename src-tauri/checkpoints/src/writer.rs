//! The only code that replaces or deletes a user's file.
//!
//! Editors take no lease, so a save can land between a look at a file and its replacement. The old file is therefore
//! swapped out, not overwritten, and looked at again. If it has changed, it is swapped back in.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::busy::{rename, when_free};
use crate::disk::{self, if_present};
use crate::stat_cache::Stat;
use crate::version::Version;

/// What the caller last saw at the path.
#[derive(Clone, Copy)]
pub enum Expected<'a> {
    Nothing,
    Bytes(&'a [u8]),
    Version(Version),
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("it changed meanwhile, and was left alone")]
    Changed,
    #[error("it was saved twice meanwhile, and one of the two versions is now {}", .0.display())]
    SavedTwice(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Changes one path in one step, or not at all. [`crate::Lease::writer`] makes one.
pub struct Writer<'a> {
    real: &'a Path,
    staged: &'a Path,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(real: &'a Path, staged: &'a Path) -> Self {
        Self { real, staged }
    }

    /// Without a `mode`, the file keeps its own, and a new one gets the usual.
    pub fn put_file(&self, content: &[u8], mode: Option<u32>, expected: Expected) -> Result<(), WriteError> {
        self.put(stage_file(content, mode, self.real, self.staged), expected)
    }

    pub(crate) fn put_link(&self, target: &Path, expected: Expected) -> Result<(), WriteError> {
        self.put(stage_link(target, self.staged), expected)
    }

    pub(crate) fn remove(&self, expected: Expected) -> Result<(), WriteError> {
        rename(self.real, self.staged)?;
        if matches!(holds(self.staged, expected), Ok(true)) {
            return Ok(remove_file(self.staged)?);
        }
        match rename_to_free_name(self.staged, self.real) {
            Ok(()) => Err(WriteError::Changed),
            Err(_) => self.keep_staged(),
        }
    }

    fn put(&self, staging: io::Result<()>, expected: Expected) -> Result<(), WriteError> {
        let new = match staging.map_err(WriteError::from).and_then(|()| self.swap_in(expected)) {
            Ok(None) => return Ok(()),
            Ok(Some(new)) => new,
            Err(error) => {
                if_present(remove_file(self.staged))?;
                return Err(error);
            }
        };
        if matches!(holds(self.staged, expected), Ok(true)) {
            return Ok(remove_file(self.staged)?);
        }
        let is_untouched = || self.staged.symlink_metadata().is_ok_and(|found| Stat::of(&found).is_same_content(&new));
        if exchange(self.staged, self.real).is_err() || !is_untouched() {
            return self.keep_staged();
        }
        remove_file(self.staged)?;
        Err(WriteError::Changed)
    }

    /// Puts the staged file in place. If the old one is then under the staged name, returns how the new one looked.
    fn swap_in(&self, expected: Expected) -> Result<Option<Stat>, WriteError> {
        let new = Stat::of(&self.staged.symlink_metadata()?);
        if !holds(self.real, expected)? {
            return Err(WriteError::Changed);
        }
        let swapped = match expected {
            Expected::Nothing => rename_to_free_name(self.staged, self.real).map(|()| None),
            Expected::Bytes(_) | Expected::Version(_) => match exchange(self.staged, self.real) {
                Err(error) if is_unsupported(&error) => self.replace(expected).map(|()| None),
                exchanged => exchanged.map(|()| Some(new)),
            },
        };
        swapped.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotFound => WriteError::Changed,
            _ => error.into(),
        })
    }

    /// What keeps the file busy may be an editor that saves it, so each try looks again.
    fn replace(&self, expected: Expected) -> io::Result<()> {
        when_free(|| {
            if holds(self.real, expected)? {
                fs::rename(self.staged, self.real)
            } else {
                Err(ErrorKind::AlreadyExists.into())
            }
        })
    }

    /// What is under the staged name is someone's work, and that name is cleared after a crash.
    fn keep_staged(&self) -> Result<(), WriteError> {
        let kept = self.real.with_added_extension(format!("saved-{:x}", disk::now()));
        rename(self.staged, &kept)?;
        Err(WriteError::SavedTwice(kept))
    }
}

/// False also if the file changes while it is being read.
fn holds(path: &Path, expected: Expected) -> io::Result<bool> {
    let Some(found) = if_present(path.symlink_metadata())? else { return Ok(matches!(expected, Expected::Nothing)) };
    let is_equal = match expected {
        Expected::Nothing => false,
        Expected::Bytes(bytes) => found.is_file() && found.len() == bytes.len() as u64 && fs::read(path)? == bytes,
        Expected::Version(version) => {
            (found.is_file() || found.is_symlink()) && disk::read(path, &found).map(|(read, _)| read)? == version
        }
    };
    Ok(is_equal && if_present(path.symlink_metadata())?.is_some_and(|now| Stat::of(&now) == Stat::of(&found)))
}

fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    match rename_with(from, to, rustix::fs::RenameFlags::NOREPLACE) {
        Err(error) if is_unsupported(&error) => {}
        renamed => return renamed,
    }
    match if_present(to.symlink_metadata())? {
        Some(_) => Err(ErrorKind::AlreadyExists.into()),
        None => rename(from, to),
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    rename_with(a, b, rustix::fs::RenameFlags::EXCHANGE)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(from: &Path, to: &Path, flags: rustix::fs::RenameFlags) -> io::Result<()> {
    match rustix::fs::renameat_with(rustix::fs::CWD, from, rustix::fs::CWD, to, flags) {
        Err(rustix::io::Errno::NOTSUP) => Err(ErrorKind::Unsupported.into()),
        renamed => Ok(renamed?),
    }
}

/// Network and FAT file systems know only the plain rename.
fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
}

fn remove_file(path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    if std::os::windows::fs::FileTypeExt::is_symlink_dir(&path.symlink_metadata()?.file_type()) {
        return fs::remove_dir(path);
    }
    when_free(|| fs::remove_file(path))
}

#[cfg(unix)]
fn stage_file(content: &[u8], mode: Option<u32>, real: &Path, staged: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let old = if_present(real.symlink_metadata())?.filter(fs::Metadata::is_file);
    let mode = mode.or(old.as_ref().map(disk::mode));
    // A private file's content must not be open to others while it is staged.
    let at_first = if mode.is_some() { 0o600 } else { 0o666 };
    let mut file = File::options().write(true).create_new(true).mode(at_first).open(staged)?;
    file.write_all(content)?;
    if let Some(old) = old {
        match fchown(&file, Some(old.uid()), Some(old.gid())) {
            // Only root may give a file away, and the content matters more than the owner.
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput) => {}
            owned => owned?,
        }
    }
    if let Some(mode) = mode {
        file.set_permissions(fs::Permissions::from_mode(mode))?;
    }
    file.sync_all()
}

#[cfg(not(unix))]
fn stage_file(content: &[u8], mode: Option<u32>, _real: &Path, staged: &Path) -> io::Result<()> {
    let mut file = File::create_new(staged)?;
    file.write_all(content)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode.is_some_and(|mode| mode & 0o200 == 0));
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
