//! Finding the program that a command names, or why there is none.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::config::expand_tilde;

pub(super) enum Absence {
    NotFound,
    NotExecutable(PathBuf),
    Folder(PathBuf),
}

impl Absence {
    /// `None` if there is simply no such file.
    pub fn explanation(&self) -> Option<String> {
        match self {
            Self::NotFound => None,
            Self::NotExecutable(path) if cfg!(unix) => {
                Some(format!("{} is not executable. Allow it with chmod +x.", path.display()))
            }
            Self::NotExecutable(path) => Some(format!("{} is not a program.", path.display())),
            Self::Folder(path) => Some(format!("{} is a folder. Name the program in it.", path.display())),
        }
    }
}

/// A relative path counts from `folder`.
pub(super) fn locate(command: &Path, search_path: &OsStr, folder: &Path) -> Result<PathBuf, Absence> {
    let command = expand_tilde(command);
    which::which_in(&command, Some(search_path), folder).map_err(|_| {
        let found = match command.components().count() {
            0 | 1 => std::env::split_paths(search_path).map(|folder| folder.join(&command)).find(|path| path.is_file()),
            _ => Some(folder.join(&command)).filter(|path| path.exists()),
        };
        match found {
            Some(path) if path.is_dir() => Absence::Folder(path),
            Some(path) => Absence::NotExecutable(path),
            None => Absence::NotFound,
        }
    })
}

/// A relative path counts from the user's home, never from the project: opening a project runs nothing from it.
pub(super) fn locate_from_home(command: &str, search_path: &OsStr) -> Result<PathBuf, Absence> {
    locate(command.as_ref(), search_path, &dirs::home_dir().unwrap_or_default())
}
