//! Small files that are replaced whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Readers see the old content or the new. A link stays a link, and the file keeps its mode.
pub(super) fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = soft_canonicalize::soft_canonicalize(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(old) = fs::metadata(&path) {
            if old.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        let (_, staged) = file.keep()?;
        tiller_checkpoints::rename(&staged, &path).inspect_err(|_| drop(fs::remove_file(&staged)))
    };
    write().map_err(|error| Error::io("write", path, error))
}

pub(crate) fn save_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value)?)
}

/// For a file that only Tiller writes and that can be made again: a damaged one counts as missing.
pub(crate) fn load_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let read = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    read.inspect_err(|error| {
        if error.kind() != io::ErrorKind::NotFound {
            tracing::warn!(?path, %error, "a file of Tiller's own was ignored");
        }
    })
    .ok()
}

pub(crate) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
