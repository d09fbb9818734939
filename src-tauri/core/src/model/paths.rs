//! Showing and comparing paths, with no look at the disk.

use std::ffi::OsStr;
use std::path::Path;

/// A path inside the project as a relative one, with `/` between its names; any other as it is.
pub(crate) fn shown_path(path: &Path, project: &Path) -> String {
    match path.strip_prefix(project) {
        Ok(relative) if relative.as_os_str().is_empty() => ".".into(),
        Ok(relative) => relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        Err(_) => path.to_string_lossy().into(),
    }
}

/// Whether a disk that ignores case takes the two for one name. macOS takes `ſ` for `s`, which the lower case would not.
pub(crate) fn is_same_name(a: &OsStr, b: &OsStr) -> bool {
    unicase::eq(&a.to_string_lossy(), &b.to_string_lossy())
}

/// As [`Path::starts_with`], on such a disk.
pub(crate) fn may_be_in(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|wanted| names.next().is_some_and(|name| is_same_name(name, wanted)))
}
