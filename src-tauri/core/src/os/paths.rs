//! Real paths, and files that only the user can read.

use std::path::{Path, PathBuf};

use soft_canonicalize::soft_canonicalize;
use tiller_checkpoints::as_listed;

use crate::Error;
use crate::model::{Target, shown_path};

#[derive(Debug, Clone, thiserror::Error)]
#[error("The path {} cannot be followed: {why}.", path.display())]
pub(crate) struct Unfollowable {
    path: PathBuf,
    why: String,
}

/// `project` is a real path. A relative `path` counts from it.
pub(crate) fn resolve(path: &Path, project: &Path) -> Result<Target, Unfollowable> {
    // After a missing folder, `..` is taken by its spelling and can lead back to a link, which takes another round.
    let real = soft_canonicalize(project.join(path))
        .and_then(soft_canonicalize)
        .and_then(|real| {
            if soft_canonicalize(&real)? == real { Ok(real) } else { Err(std::io::Error::other("too many links")) }
        })
        .map_err(|error| Unfollowable { path: path.into(), why: error.to_string() })?;
    let real = as_listed(&real, project);
    Ok(Target { shown: shown_path(&real, project), outside: !real.starts_with(project), real })
}

/// A file or folder that had a real path. A link that is put on the way to it, by an agent in a sandbox say, leads
/// nobody elsewhere who goes by `path`.
pub(crate) struct Pinned {
    pub path: PathBuf,
    #[cfg(target_os = "linux")]
    _handle: Option<std::os::fd::OwnedFd>,
}

impl Pinned {
    #[cfg(target_os = "linux")]
    pub fn at(real: &Path) -> std::io::Result<Self> {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        match openat2(CWD, real, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            Ok(handle) => {
                let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&handle)).into();
                Ok(Self { path, _handle: Some(handle) })
            }
            // Before Linux 5.6, where there is no sandbox either.
            Err(rustix::io::Errno::NOSYS | rustix::io::Errno::PERM) => Ok(Self { path: real.into(), _handle: None }),
            Err(error) => Err(error.into()),
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn at(real: &Path) -> std::io::Result<Self> {
        real.metadata().map(|_| Self { path: real.into() })
    }
}

/// The real path of a folder that can be a project.
pub fn project_path(path: &str) -> crate::Result<String> {
    let real = dunce::canonicalize(path)
        .map_err(|error| Error::Usage(format!("The folder {path} cannot be opened: {error}.")))?;
    if !real.is_dir() {
        return Err(Error::Usage(format!("{path} is a file. Choose the folder that holds the project.")));
    }
    as_listed(&real, "".as_ref()).into_os_string().into_string().map_err(|_| {
        Error::Usage(format!("The path of {path} is not valid Unicode, which agents need. Rename the folder."))
    })
}

pub(crate) fn private_file(path: &Path) -> std::io::Result<std::fs::File> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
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
            let target = resolve(&root.join(path), &project).unwrap();
            assert_eq!((target.real, target.outside), (root.join(real), outside), "{path}");
        }
        assert_eq!(resolve("src/a".as_ref(), &project).unwrap().shown, "src/a");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_link_in_place_of_a_folder_is_not_followed_before_or_after_it_is_pinned() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["own", "other"].map(|name| folder.path().canonicalize().unwrap().join(name));
        [&own, &other].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let pinned = Pinned::at(&own).unwrap();
        std::fs::rename(&own, own.with_extension("moved")).unwrap();
        symlink(&other, &own).unwrap();
        std::fs::write(pinned.path.join("a"), "").unwrap();
        assert!(!other.join("a").exists() && Pinned::at(&own).is_err());
    }

    #[test]
    fn a_loop_of_links_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        assert!(resolve("loop".as_ref(), folder.path()).is_err());
    }
}
