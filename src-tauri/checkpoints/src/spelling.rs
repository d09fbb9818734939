//! Names on a disk that ignores case.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// `path` with each name below `known` in the case in which its folder lists it.
pub fn as_listed(path: &Path, known: &Path) -> PathBuf {
    // A real path has its names so, except on Linux.
    if !cfg!(target_os = "linux") && dunce::canonicalize(path).is_ok_and(|real| real == path) {
        return path.into();
    }
    let (mut listed, rest) = path.strip_prefix(known).map_or((PathBuf::new(), path), |rest| (known.into(), rest));
    for part in rest.components() {
        match part {
            Component::Normal(name) if let Some(other) = listed_name(&listed, name) => listed.push(other),
            _ => listed.push(part),
        }
    }
    listed
}

fn listed_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    let text = name.to_str()?;
    let other = [text.to_uppercase(), text.to_lowercase()].into_iter().find(|other| other != text)?;
    // Where case counts, this spares reading the folder.
    folder.join(other).symlink_metadata().and_then(|_| folder.join(name).symlink_metadata()).ok()?;
    let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    names.filter(|each| unicase::eq(&*each.to_string_lossy(), text)).min_by_key(|each| each != name)
}
