//! Looking at the project's files without following links.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::path::ProjectPath;
use crate::spelling::as_listed;
use crate::version::{Content, Hash, Kind, MAX_FILE_BYTES, Version};

pub(crate) enum Found {
    Nothing,
    /// One of the folders on the way is a file or a link.
    Behind,
    Folder,
    /// A socket, pipe or device.
    Special,
    File(Version, Option<Vec<u8>>),
}

/// The file or link at `path`, in memory. `None` if there is none, or a folder. The error is a sentence.
pub fn read_content(root: &Path, path: &ProjectPath) -> Result<Option<Content>, String> {
    match find(root, path).map_err(|error| format!("It cannot be read: {error}."))? {
        Found::Nothing | Found::Behind | Found::Folder => Ok(None),
        Found::Special => Err("It is a socket, pipe or device.".into()),
        Found::File(version, Some(bytes)) => Ok(Some(Content { kind: version.kind, mode: version.mode, bytes })),
        Found::File(version, None) => Err(version.not_stored().unwrap_or_default()),
    }
}

/// After a rename of `a` to `A` there is no `a`, also where the system would open one.
pub(crate) fn find(root: &Path, path: &ProjectPath) -> io::Result<Found> {
    if obstacle(root, path)?.is_some() {
        return Ok(Found::Behind);
    }
    if is_respelled(root, path) {
        return Ok(Found::Nothing);
    }
    let path = path.under(root);
    Ok(match if_present(fs::symlink_metadata(&path))? {
        None => Found::Nothing,
        Some(metadata) if metadata.is_dir() => Found::Folder,
        Some(metadata) if !metadata.is_file() && !metadata.is_symlink() => Found::Special,
        Some(metadata) => if_present(read(&path, &metadata))?
            .map_or(Found::Nothing, |(version, content)| Found::File(version, content)),
    })
}

/// The first of the folders leading to `path` that is something else on disk.
pub(crate) fn obstacle(root: &Path, path: &ProjectPath) -> io::Result<Option<ProjectPath>> {
    for folder in path.folders() {
        if if_present(fs::symlink_metadata(folder.under(root)))?.is_some_and(|metadata| !metadata.is_dir()) {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// Whether a disk that ignores case has it under another spelling.
pub(crate) fn is_respelled(root: &Path, path: &ProjectPath) -> bool {
    let real = path.under(root);
    as_listed(&real, root) != real
}

/// The version of a file or link, and its content unless that is too large.
pub(crate) fn read(path: &Path, metadata: &Metadata) -> io::Result<(Version, Option<Vec<u8>>)> {
    if metadata.is_symlink() {
        let target = fs::read_link(path)?.into_os_string().into_encoded_bytes();
        return Ok((Version::of(Kind::Symlink, 0, &target), Some(target)));
    }
    if metadata.len() <= MAX_FILE_BYTES {
        let mut content = Vec::with_capacity(metadata.len() as usize + 1);
        open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
        if content.len() as u64 <= MAX_FILE_BYTES {
            return Ok((Version::of(Kind::File, mode(metadata), &content), Some(content)));
        }
    }
    Ok((outline(Kind::TooLarge, metadata), None))
}

/// A version for a file whose content is out of reach.
pub(crate) fn outline(kind: Kind, metadata: &Metadata) -> Version {
    let hash = Hash::of(&modified(metadata).to_le_bytes());
    Version { kind, mode: mode(metadata), size: metadata.len(), hash }
}

#[cfg(unix)]
pub(crate) fn inode(metadata: &Metadata) -> Option<u64> {
    Some(std::os::unix::fs::MetadataExt::ino(metadata))
}

#[cfg(not(unix))]
pub(crate) fn inode(_: &Metadata) -> Option<u64> {
    None
}

/// A hard link, whose content stays on disk when this name goes.
#[cfg(unix)]
pub(crate) fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
pub(crate) fn has_other_names(_: &Metadata) -> bool {
    false
}

/// In nanoseconds since 1970; 0 where the file system has no such time.
pub(crate) fn modified(metadata: &Metadata) -> i64 {
    metadata.modified().map_or(0, nanoseconds)
}

pub(crate) fn now() -> i64 {
    nanoseconds(std::time::SystemTime::now())
}

pub(crate) fn nanoseconds(time: std::time::SystemTime) -> i64 {
    match time.duration_since(std::time::UNIX_EPOCH) {
        Ok(since) => since.as_nanos() as i64,
        Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
    }
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The file may have become a link or a pipe since it was listed.
#[cfg(unix)]
fn open(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

#[cfg(unix)]
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(not(unix))]
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

/// On Windows the folder takes on the access rules of the one it is in.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// `None` where that is not known.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    // Some file systems report no size at all.
    #[cfg(unix)]
    return rustix::fs::statvfs(folder)
        .ok()
        .filter(|disk| disk.f_blocks > 0)
        .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    #[cfg(not(unix))]
    None
}
