//! Started in a network folder, or in one spelled `\\?\`, cmd works in the Windows folder instead.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Storage::FileSystem::{DefineDosDeviceW, GetLogicalDrives};

use super::wide;

/// A share that has no drive letter gets the last free one, as from `subst`, until the user signs out.
#[allow(unsafe_code)]
pub(super) fn with_drive_letter(folder: &Path) -> io::Result<PathBuf> {
    let (root, rest) = split(folder);
    if !root.starts_with(r"\\") {
        return Ok(Path::new(&format!("{root}\\")).join(rest));
    }
    // SAFETY: it takes nothing.
    let in_use = unsafe { GetLogicalDrives() };
    let (used, free): (Vec<_>, Vec<_>) = (b'D'..=b'Z').rev().partition(|letter| in_use >> (letter - b'A') & 1 == 1);
    let drive = |letter: &u8| format!("{}:", char::from(*letter));
    let real = folder.canonicalize()?;
    let on_drive = |drive: String| {
        let top = PathBuf::from(drive + "\\");
        Some(top.join(real.strip_prefix(top.canonicalize().ok()?).ok()?))
    };
    if let Some(found) = used.iter().map(drive).find_map(on_drive) {
        return Ok(found);
    }
    let new = free.first().map(drive);
    let new = new.ok_or_else(|| io::Error::other(format!("cmd needs a drive letter for {root}, and none is free")))?;
    // SAFETY: both texts end in a zero and outlive the call.
    if unsafe { DefineDosDeviceW(0, wide(&new).as_ptr(), wide(&root).as_ptr()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Path::new(&(new + "\\")).join(rest))
}

/// Its drive or share, in the plain spelling, and the folders below that.
fn split(folder: &Path) -> (String, PathBuf) {
    let root = match folder.components().next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)),
            Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                format!(r"\\{}\{}", server.display(), share.display())
            }
            Prefix::Verbatim(_) | Prefix::DeviceNS(_) => prefix.as_os_str().to_string_lossy().into(),
        },
        _ => String::new(),
    };
    (root, folder.components().filter(|part| matches!(part, Component::Normal(_))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_spelled_as_cmd_takes_it() {
        for folder in [r"C:\a\b", r"\\?\C:\a\b"] {
            assert_eq!(with_drive_letter(folder.as_ref()).unwrap().as_os_str(), r"C:\a\b");
        }
        for folder in [r"\\desk\code\a\b", r"\\?\UNC\desk\code\a\b"] {
            assert_eq!(split(folder.as_ref()), (r"\\desk\code".into(), r"a\b".into()));
        }
    }
}
