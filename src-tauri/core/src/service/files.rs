//! A thread's folder, for the user to browse and read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use crate::config::expand_tilde;
use crate::model::shown_path;
use crate::thread::Threads;
use crate::{Error, Result};

const MAX_SHOWN_BYTES: u64 = 8 << 20;
const MAX_LISTED: usize = 20_000;
const IMAGES: [&str; 7] =
    ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp", "image/vnd.microsoft.icon"];

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
    pub is_ignored: bool,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ViewedFile {
    /// Relative within the thread's folder.
    pub path: String,
    pub whole_path: String,
    /// It is another once the file has changed.
    pub stamp: String,
    /// Null if the stamp is the known one.
    pub content: Option<FileContent>,
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum FileContent {
    Text { text: String },
    Image { mime_type: String, data: String },
    Folder,
    Other { why: String },
}

pub(crate) struct Files {
    threads: Threads,
}

impl Files {
    pub(super) fn new(threads: Threads) -> Self {
        Self { threads }
    }

    pub async fn files_list(&self, thread_id: String, folder: String) -> Result<Vec<FolderEntry>> {
        let folder = named_from(&self.threads.row(&thread_id).await?.cwd, &folder)?;
        spawn_blocking(move || list(&folder)).await?
    }

    pub async fn file_read(&self, thread_id: String, path: String, known: Option<String>) -> Result<ViewedFile> {
        let cwd = self.threads.row(&thread_id).await?.cwd;
        let view = move || {
            let file = named_from(&cwd, &path)?;
            let real = dunce::canonicalize(&file).map_err(|error| Error::io("find", &file, error))?;
            let metadata = real.metadata().map_err(|error| Error::io("read", &real, error))?;
            let stamp = format!("{} {:?}", metadata.len(), metadata.modified().ok());
            Ok(ViewedFile {
                content: (known.as_ref() != Some(&stamp)).then(|| read_file(&real)).transpose()?,
                path: shown_path(&real, cwd.as_ref()).replace(std::path::MAIN_SEPARATOR, "/"),
                whole_path: real.to_string_lossy().into(),
                stamp,
            })
        };
        spawn_blocking(view).await?
    }
}

/// The file that the user or an agent names from `folder`. It exists.
pub(super) fn named_from(folder: &str, path: &str) -> Result<PathBuf> {
    // On Windows, merely looking at \\host\share signs in to that host.
    if path.replace('\\', "/").starts_with("//") {
        return Err(Error::Usage(format!("{path} is on another machine, so Tiller does not open it.")));
    }
    let file = Path::new(folder).join(expand_tilde(path));
    if file.exists() { Ok(file) } else { Err(Error::Usage(format!("There is no file {}.", file.display()))) }
}

/// This blocks.
pub(super) fn read_file(path: &Path) -> Result<FileContent> {
    let other = |why: &str| Ok(FileContent::Other { why: why.into() });
    let metadata =
        path.metadata().map_err(|error| Error::Usage(format!("{} cannot be read: {error}.", path.display())))?;
    if metadata.is_dir() {
        return Ok(FileContent::Folder);
    } else if !metadata.is_file() {
        return other("It is a socket, pipe or device.");
    } else if metadata.len() > MAX_SHOWN_BYTES {
        return other(&format!("It is over {} MiB.", MAX_SHOWN_BYTES >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| Error::io("read", path, error))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if !text.contains('\0') {
        return Ok(FileContent::Text { text: text.into() });
    }
    match infer::get(&bytes).map(|kind| kind.mime_type()).filter(|kind| IMAGES.contains(kind)) {
        Some(kind) => Ok(FileContent::Image { mime_type: kind.into(), data: BASE64_STANDARD.encode(bytes) }),
        None => other("It is a binary file."),
    }
}

/// Folders first.
fn list(folder: &Path) -> Result<Vec<FolderEntry>> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.take(MAX_LISTED + 1).collect::<Result<Vec<_>, _>>());
    let entries = entries.map_err(|error| Error::io("read", folder, error))?;
    if entries.len() > MAX_LISTED {
        return Err(Error::Usage(format!("This folder has over {MAX_LISTED} entries. Use Go to file.")));
    }
    let walk = ignore::WalkBuilder::new(folder).hidden(false).require_git(false).max_depth(Some(1)).build();
    let unignored: HashSet<_> = walk.flatten().map(ignore::DirEntry::into_path).collect();
    let listed = entries.iter().filter(|entry| entry.file_name() != ".git").map(|entry| FolderEntry {
        name: entry.file_name().to_string_lossy().into(),
        is_folder: entry.path().is_dir(),
        is_ignored: !unignored.contains(&entry.path()),
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Ok(listed)
}
