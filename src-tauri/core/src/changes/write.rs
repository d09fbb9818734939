//! An `fs/write_text_file`, worked out against the file as it is now.

use super::{Base, FileError, Staging, TextFile, normalise};
use crate::model::{FileChange, Target};

#[derive(Debug, Clone)]
pub(crate) struct Write {
    pub target: Target,
    on_disk: Option<TextFile>,
    result: TextFile,
    /// Someone else changed the file since the agent read it, and the result keeps both changes.
    pub merged: bool,
}

impl Write {
    pub fn plan(target: Target, content: &str, base: Option<&Base>) -> Result<Self, FileError> {
        let on_disk = TextFile::read(&target)?;
        let current = on_disk.as_ref().map(TextFile::text).unwrap_or_default();
        let wanted = normalise(content);
        let refused =
            |why: &str| FileError::Refused(format!("{} was not written: {why}. Read it again.", target.shown));
        let text = match base.filter(|base| !base.is(&current) && wanted != current) {
            None => wanted.clone(),
            // A merge would find no change of the agent's, and leave the file as it is.
            Some(base) if base.is(&wanted) => {
                return Err(refused("it has changed since it held this text, and writing would undo that change"));
            }
            Some(base) => base
                .merge(&current, &wanted)
                .ok_or_else(|| refused("it has changed since it was read, and the two changes cannot be merged"))?,
        };
        let result = match &on_disk {
            Some(file) if !current.is_empty() => file.with_text(&text),
            // There is no habit to keep.
            _ if text == wanted => TextFile::new(content.into()),
            _ => TextFile::new(text.clone()),
        };
        Ok(Self { target, on_disk, result, merged: text != wanted })
    }

    /// The same write, on top of what the file has become since it was planned.
    pub fn replan(&self, project: &std::path::Path) -> Result<Self, FileError> {
        let base = Base::Text(self.on_disk.as_ref().map(TextFile::text).unwrap_or_default());
        Self::plan(crate::os::resolve(&self.target.real, project)?, &self.result.text(), Some(&base))
    }

    /// The same write, with the user's text in place of the agent's.
    pub fn with_text(self, text: &str) -> Self {
        let result = self.on_disk.as_ref().unwrap_or(&self.result).with_text(text);
        Self { result, ..self }
    }

    pub fn changes_nothing(&self) -> bool {
        self.on_disk.as_ref() == Some(&self.result)
    }

    pub fn change(&self) -> FileChange {
        let before = self.on_disk.as_ref().map(TextFile::text);
        FileChange { path: self.target.shown.clone(), before, after: self.result.text(), placed: true }
    }

    pub fn apply(&self, staging: &Staging) -> Result<(), FileError> {
        self.result.write(&self.target, self.on_disk.as_ref(), staging)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn apply(write: &Write) -> Result<(), FileError> {
        write.apply(&Staging::within(tempfile::tempdir().unwrap().path()))
    }

    fn file(content: impl AsRef<[u8]>) -> (tempfile::TempDir, Target) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a"), content).unwrap();
        let target = crate::os::resolve("a".as_ref(), &dunce::canonicalize(folder.path()).unwrap()).unwrap();
        (folder, target)
    }

    #[test]
    fn planning_touches_nothing_and_applying_writes() {
        let (folder, target) = file("a\r\n");
        let write = Write::plan(target.clone(), "b\n", None).unwrap();
        assert_eq!(fs::read(&target.real).unwrap(), b"a\r\n");
        apply(&write).unwrap();
        assert_eq!(fs::read(&target.real).unwrap(), b"b\r\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert!(Write::plan(target, "b\n", Some(&Base::remember("stale"))).unwrap().changes_nothing());
    }

    #[test]
    fn what_the_user_changed_since_the_read_is_merged_or_the_write_is_refused() {
        let (_folder, target) = file("a\nb\nc\nmine\n");
        let write = Write::plan(target.clone(), "A\nb\nc\n", Some(&Base::remember("a\nb\nc\n"))).unwrap();
        assert_eq!((write.change().after.as_str(), write.merged), ("A\nb\nc\nmine\n", true));
        assert!(Write::plan(target, "a\nb\nc\ntheirs\n", Some(&Base::remember("a\nb\nc\n"))).is_err());
    }

    #[test]
    fn a_repeated_write_is_refused_once_the_file_has_changed_or_gone() {
        let (_folder, target) = file("B\n");
        let repeat = || Write::plan(target.clone(), "A\n", Some(&Base::remember("A\n"))).unwrap_err().to_string();
        assert!(repeat().ends_with("Read it again."));
        fs::remove_file(&target.real).unwrap();
        assert!(repeat().ends_with("Read it again."));
    }

    #[test]
    fn a_large_file_is_written_only_while_it_is_as_it_was_read() {
        let read = "line\n".repeat(300_000);
        let (_folder, target) = file(&read);
        let base = Base::remember(&read);
        assert!(Write::plan(target.clone(), "new\n", Some(&base)).is_ok());
        fs::write(&target.real, read + "mine\n").unwrap();
        assert!(Write::plan(target, "new\n", Some(&base)).unwrap_err().to_string().ends_with("Read it again."));
    }

    #[test]
    fn a_change_after_planning_is_never_overwritten() {
        let (_folder, target) = file("a\nb\nc\n");
        let write = Write::plan(target.clone(), "A\nb\nc\n", None).unwrap();
        fs::write(&target.real, "a\nb\nc\nmine\n").unwrap();
        assert_eq!(apply(&write), Err(FileError::Stale));
        apply(&write.replan(target.real.parent().unwrap()).unwrap()).unwrap();
        assert_eq!(fs::read_to_string(&target.real).unwrap(), "A\nb\nc\nmine\n");
    }

    #[test]
    fn a_file_in_another_encoding_is_refused_by_name() {
        for bytes in [&b"\xD6\xD0\xCE\xC4\n"[..], b"caf\xE9\n", b"\xFF\xFEa\0"] {
            let (_folder, target) = file(bytes);
            assert!(Write::plan(target, "x", None).unwrap_err().to_string().starts_with("a is not UTF-8"));
        }
    }

    #[cfg(unix)]
    #[test]
    fn the_mode_and_a_link_survive_and_a_read_only_file_is_left() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let (_folder, real) = file("a\n");
        let project = real.real.parent().unwrap();
        fs::set_permissions(&real.real, fs::Permissions::from_mode(0o755)).unwrap();
        symlink("a", project.join("link")).unwrap();
        apply(&Write::plan(crate::os::resolve("link".as_ref(), project).unwrap(), "b\n", None).unwrap()).unwrap();
        assert!(project.join("link").is_symlink());
        assert_eq!(fs::metadata(&real.real).unwrap().permissions().mode() & 0o777, 0o755);

        fs::set_permissions(&real.real, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(apply(&Write::plan(real.clone(), "c\n", None).unwrap()).is_err());
        assert_eq!(fs::read(&real.real).unwrap(), b"b\n");
    }
}
