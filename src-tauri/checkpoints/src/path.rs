use std::ffi::OsStr;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A path below the project's root and outside any `.git`, with `/` between its names.
///
/// It serialises as a string, in which a byte that is not UTF-8 is a NUL and two hexadecimal digits.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ProjectPath(Vec<u8>);

impl ProjectPath {
    /// The project's folder itself.
    pub const ROOT: Self = Self(Vec::new());

    pub fn new(relative: impl AsRef<Path>) -> Result<Self> {
        let relative = relative.as_ref();
        let names = relative.components().filter(|component| *component != Component::CurDir);
        let names: Vec<_> = names.map(|component| component.as_os_str().as_encoded_bytes()).collect();
        Self::checked(names.join(&b'/'))
    }

    /// A path as git prints it with `-z`, where a repository within another ends in a slash.
    pub(crate) fn from_git(bytes: &[u8]) -> Option<Self> {
        Self::checked(bytes.strip_suffix(b"/").unwrap_or(bytes).to_vec()).ok()
    }

    pub(crate) fn split_list(printed: &[u8]) -> Vec<Self> {
        printed.split(|byte| *byte == 0).filter_map(Self::from_git).collect()
    }

    /// Whether this is `folder`, or below it.
    pub fn is_in(&self, folder: &Self) -> bool {
        folder.0.is_empty() || self.0.strip_prefix(&folder.0[..]).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    /// This path, counted from `folder`.
    pub fn below(&self, folder: &Self) -> Option<Self> {
        let start = if folder.0.is_empty() { 0 } else { folder.0.len() + 1 };
        self.0.get(start..).filter(|_| self.is_in(folder)).map(|rest| Self(rest.to_vec()))
    }

    /// The opposite of [`Self::below`].
    pub fn within(&self, folder: &Self) -> Self {
        folder.join(&self.0)
    }

    fn checked(bytes: Vec<u8>) -> Result<Self> {
        let path = Self(bytes);
        if path.0.split(|byte| *byte == b'/').all(is_allowed_name) {
            return Ok(path);
        }
        Err(Error::Failed(format!("“{path}” is not a path that checkpoints cover: it must be within the project.")))
    }

    /// This path in the folder `root`.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.names().map(os_name));
        path
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|byte| *byte == b'/').filter(|name| !name.is_empty())
    }

    pub(crate) fn join(&self, name: &[u8]) -> Self {
        Self(if self.0.is_empty() { name.to_vec() } else { [&self.0, name].join(&b'/') })
    }

    /// As a file system that ignores case sees it.
    pub fn folded(&self) -> String {
        unicase::UniCase::new(self.to_string()).to_folded_case()
    }

    /// The folders that lead here, outermost first, without the root.
    pub fn folders(&self) -> Vec<Self> {
        (0..self.0.len()).filter(|at| self.0[*at] == b'/').map(|at| Self(self.0[..at].to_vec())).collect()
    }
}

pub(crate) fn is_allowed_name(name: &[u8]) -> bool {
    // Windows drops trailing dots and spaces, and knows `.git` by a short name too.
    let fits_windows = || {
        str::from_utf8(name).is_ok_and(|name| {
            !name.contains(['\\', ':']) && !name.ends_with(['.', ' ']) && !name.eq_ignore_ascii_case("git~1")
        })
    };
    !matches!(name, b"" | b"." | b"..")
        && !name.eq_ignore_ascii_case(b".git")
        && !name.contains(&0)
        && (cfg!(unix) || fits_windows())
}

#[cfg(unix)]
pub(crate) fn os_name(bytes: &[u8]) -> impl AsRef<Path> + AsRef<OsStr> {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)
}

#[cfg(not(unix))]
pub(crate) fn os_name(bytes: &[u8]) -> impl AsRef<Path> + AsRef<OsStr> {
    String::from_utf8_lossy(bytes).into_owned()
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{}\"", self.0.escape_ascii())
    }
}

impl From<ProjectPath> for String {
    fn from(path: ProjectPath) -> Self {
        let mut text = Self::new();
        for chunk in path.0.utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().iter().map(|byte| format!("\0{byte:02x}")));
        }
        text
    }
}

impl TryFrom<String> for ProjectPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let mut parts = text.split('\0');
        let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
        for part in parts {
            let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            bytes.push(byte.ok_or_else(|| Error::Failed(format!("{text:?} is not a valid path.")))?);
            bytes.extend(&part.as_bytes()[2..]);
        }
        Self::checked(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_the_project_or_enter_a_repository() {
        for path in ["", ".", "..", "a/../../b", "/etc/hosts", ".git/config", "a/.GIT/hooks/x"] {
            assert!(ProjectPath::new(path).is_err(), "{path}");
            assert!(ProjectPath::try_from(path.to_owned()).is_err(), "{path}");
        }
        assert_eq!(ProjectPath::new("./a//b").unwrap().to_string(), "a/b");
    }
}
