//! Tests of the whole crate on real folders.

// Its names are not all Unicode, and some differ only in case.
#[cfg(target_os = "linux")]
mod any_changes;
mod recording;
mod restoring;
mod writing;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::*;

struct Project {
    folder: tempfile::TempDir,
    root: PathBuf,
    checkpoints: Checkpoints,
}

/// Every path with its type and mode, and its content or target.
type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn mode_with_type(metadata: &fs::Metadata) -> u32 {
    let kind = if metadata.is_dir() {
        0o040000
    } else if metadata.is_symlink() {
        0o120000
    } else {
        0o100000
    };
    kind | disk::mode(metadata)
}

fn path(text: &str) -> ProjectPath {
    ProjectPath::new(text).unwrap()
}

fn undo(changes: &[Change]) -> Vec<Item> {
    changes.iter().map(Change::undo).collect()
}

fn statuses(outcomes: &[Outcome]) -> Vec<Status> {
    outcomes.iter().map(|outcome| outcome.status.clone()).collect()
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("project");
        fs::create_dir(&root).unwrap();
        let checkpoints = Checkpoints::open(&folder.path().join("storage"), &root).unwrap();
        let project = Self { folder, root, checkpoints };
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    fn reopen(&self) -> Checkpoints {
        Checkpoints::open(&self.folder.path().join("storage"), &self.root).unwrap()
    }

    /// Unlike the checkpoints' own, this finishes no restore first.
    fn lease(&self) -> Lease {
        Lease::take(&self.checkpoints.storage, &self.checkpoints.root).unwrap()
    }

    fn write(&self, name: &str, content: &str) {
        let file = self.root.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn record(&self) -> CheckpointId {
        self.checkpoints.record(RecordOptions::default()).unwrap().id
    }

    fn changes_since(&self, before: CheckpointId) -> Vec<Change> {
        self.checkpoints.compare(before, self.record()).unwrap()
    }

    /// Each change as `+path`, `-path` or `~path`.
    fn summary(&self, before: CheckpointId, after: CheckpointId) -> Vec<String> {
        let line = |change: Change| match (change.before, change.after) {
            (None, _) => format!("+{}", change.path),
            (_, None) => format!("-{}", change.path),
            _ => format!("~{}", change.path),
        };
        self.checkpoints.compare(before, after).unwrap().into_iter().map(line).collect()
    }

    fn snapshot(&self) -> Snapshot {
        fn visit(folder: &Path, snapshot: &mut Snapshot) {
            for entry in fs::read_dir(folder).unwrap() {
                let path = entry.unwrap().path();
                let metadata = path.symlink_metadata().unwrap();
                let content = if metadata.is_dir() {
                    visit(&path, snapshot);
                    Vec::new()
                } else if metadata.is_symlink() {
                    fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes()
                } else {
                    fs::read(&path).unwrap()
                };
                snapshot.insert(path, (mode_with_type(&metadata), content));
            }
        }
        let mut snapshot = Snapshot::new();
        visit(&self.root, &mut snapshot);
        snapshot
    }
}
