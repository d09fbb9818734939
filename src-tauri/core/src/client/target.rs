//! Where a path from an agent really leads.

use std::path::{Path, PathBuf};

use soft_canonicalize::soft_canonicalize;

use super::FileError;
use crate::transcript::shown_path;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Target {
    /// With every link resolved, dangling ones too. The file need not exist.
    pub real: PathBuf,
    /// Relative inside the project, else the real path.
    pub shown: String,
    pub outside: bool,
}

impl Target {
    /// `project` is a real path. A relative `path` counts from it.
    pub fn resolve(path: &Path, project: &Path) -> Result<Self, FileError> {
        // After a missing folder, `..` is taken by its spelling and can lead back to a link, which takes another round.
        let real = soft_canonicalize(project.join(path))
            .and_then(soft_canonicalize)
            .and_then(|real| {
                if soft_canonicalize(&real)? == real { Ok(real) } else { Err(std::io::Error::other("too many links")) }
            })
            .map_err(|error| FileError::Refused(format!("The path {} cannot be followed: {error}.", path.display())))?;
        Ok(Self { shown: shown_path(&real, project), outside: !real.starts_with(project), real })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn inside_and_outside_go_by_real_paths_and_whole_components() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let project = root.join("ws");
        for name in ["ws/src", "ws-2", "out/deep"] {
            std::fs::create_dir_all(root.join(name)).unwrap();
        }
        symlink(root.join("out/y"), project.join("dangling")).unwrap();
        symlink(root.join("out/deep"), project.join("door")).unwrap();
        symlink(&project, root.join("alias")).unwrap();

        for (path, real, outside) in [
            ("ws/new/d/x", "ws/new/d/x", false),
            ("ws/src/../a", "ws/a", false),
            ("alias/a", "ws/a", false),
            ("ws/../out/x", "out/x", true),
            ("ws-2/x", "ws-2/x", true),
            ("ws/dangling", "out/y", true),
            ("ws/door/x", "out/deep/x", true),
            ("ws/door/../x", "out/x", true),
            ("ws/missing/../door/x", "out/deep/x", true),
            ("ws/missing/../../out/x", "out/x", true),
        ] {
            let target = Target::resolve(&root.join(path), &project).unwrap();
            assert_eq!((target.real, target.outside), (root.join(real), outside), "{path}");
        }
        assert_eq!(Target::resolve("src/a".as_ref(), &project).unwrap().shown, "src/a");
    }

    #[test]
    fn a_loop_of_links_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        assert!(Target::resolve("loop".as_ref(), folder.path()).is_err());
    }
}
