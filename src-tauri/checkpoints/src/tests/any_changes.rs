use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

#[derive(Debug, Clone)]
enum Operation {
    Write(PathBuf, Vec<u8>),
    Append(PathBuf, Vec<u8>),
    Link(PathBuf, &'static str),
    Chmod(PathBuf, u32),
    MakeFolder(PathBuf),
    Remove(PathBuf),
    Rename(PathBuf, PathBuf),
}

/// Few names, so that files, folders and links keep taking each other's places.
fn any_path() -> impl Strategy<Value = PathBuf> {
    const NAMES: &[&[u8]] = &[b"a", b"a", b"a", b"a b", b"a b", b"A", b"\xff\"\\\n\t\xc3\xa9"];
    prop::collection::vec(select(NAMES), 1..4).prop_map(|names| names.into_iter().map(OsStr::from_bytes).collect())
}

fn any_content() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        3 => "\u{feff}?([a-d+ -]?(\n|\n|\r\n|\r)){0,30}x?".prop_map(String::into_bytes),
        1 => prop::collection::vec(any::<u8>(), 0..200),
    ]
}

fn any_operations() -> impl Strategy<Value = Vec<Operation>> {
    let operation = prop_oneof![
        4 => (any_path(), any_content()).prop_map(|(path, content)| Operation::Write(path, content)),
        2 => (any_path(), any_content()).prop_map(|(path, content)| Operation::Append(path, content)),
        1 => (any_path(), select(&["../a", ".", "nowhere"][..])).prop_map(|(path, target)| Operation::Link(path, target)),
        2 => (any_path(), select(&[0o755, 0o600, 0o664][..])).prop_map(|(path, mode)| Operation::Chmod(path, mode)),
        1 => any_path().prop_map(Operation::MakeFolder),
        1 => any_path().prop_map(Operation::Remove),
        1 => (any_path(), any_path()).prop_map(|(from, to)| Operation::Rename(from, to)),
    ];
    prop::collection::vec(operation, 0..12)
}

fn run(root: &Path, operations: &[Operation]) {
    let remove = |path: &Path| match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).unwrap(),
        Ok(_) => fs::remove_file(path).unwrap(),
        Err(_) => {}
    };
    let reach = |path: &Path| {
        let mut real = root.to_owned();
        for name in path {
            if !real.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                remove(&real);
                fs::create_dir(&real).unwrap();
            }
            real.push(name);
        }
        real
    };
    let clear = |path: &Path| {
        let real = reach(path);
        remove(&real);
        real
    };
    let is_file = |path: &Path| reach(path).symlink_metadata().is_ok_and(|found| found.is_file());
    for operation in operations {
        match operation {
            Operation::Append(path, more) if is_file(path) => {
                fs::write(reach(path), [&more[..], &fs::read(reach(path)).unwrap(), more].concat())
            }
            Operation::Write(path, content) | Operation::Append(path, content) => fs::write(clear(path), content),
            Operation::Link(path, target) => std::os::unix::fs::symlink(target, clear(path)),
            Operation::Chmod(path, mode) if is_file(path) => {
                fs::set_permissions(reach(path), fs::Permissions::from_mode(*mode))
            }
            Operation::MakeFolder(path) => fs::create_dir(clear(path)),
            Operation::Remove(path) => {
                clear(path);
                Ok(())
            }
            Operation::Rename(from, to) if !from.starts_with(to) && !to.starts_with(from) && reach(from).exists() => {
                fs::rename(reach(from), clear(to))
            }
            Operation::Chmod(..) | Operation::Rename(..) => Ok(()),
        }
        .unwrap();
    }
}

/// The project after both lists of operations, what it was between them, and the changes since.
fn changed(setup: &[Operation], turn: &[Operation]) -> (Project, Snapshot, Vec<Change>) {
    let project = Project::with(&[]);
    run(&project.root, setup);
    let snapshot = project.snapshot();
    let checkpoint = project.record();
    run(&project.root, turn);
    let changes = project.changes_since(checkpoint);
    (project, snapshot, changes)
}

fn redo(change: &Change) -> Item {
    Item { keep_folders: Some(change.folders[1]), ..Item::new(change.path.clone(), change.before, change.after) }
}

fn restore_cleanly(project: &Project, items: &[Item]) -> Vec<Item> {
    let restored = project.checkpoints.restore(items).unwrap();
    assert!(restored.outcomes.iter().all(|outcome| outcome.status == Status::Clean), "{restored:#?}");
    restored.undo
}

/// Git knows no folders, and of a mode only the type and one executable bit.
fn as_git_sees(mut snapshot: Snapshot) -> Snapshot {
    snapshot.retain(|_, (mode, _)| *mode & 0o170000 != 0o040000);
    snapshot.values_mut().for_each(|(mode, _)| *mode &= 0o170100);
    snapshot
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn any_mix_of_operations_is_undone_and_redone(setup in any_operations(), turn in any_operations()) {
        let (project, before, changes) = changed(&setup, &turn);
        let after = project.snapshot();
        let changes: Vec<Change> = serde_json::from_str(&serde_json::to_string(&changes).unwrap()).unwrap();
        let inverse = restore_cleanly(&project, &undo(&changes));
        prop_assert_eq!(&project.snapshot(), &before);
        let inverse = restore_cleanly(&project, &inverse);
        prop_assert_eq!(&project.snapshot(), &after);
        restore_cleanly(&project, &inverse);
        prop_assert_eq!(&project.snapshot(), &before);
        restore_cleanly(&project, &changes.iter().map(redo).collect::<Vec<_>>());
        prop_assert_eq!(&project.snapshot(), &after);
    }

    #[test]
    fn a_restore_that_crashed_after_its_last_write_ends_the_same(setup in any_operations(), turn in any_operations()) {
        let (project, before, changes) = changed(&setup, &turn);
        let after = project.snapshot();
        let (_, journal) = project.checkpoints.begin_restore(&undo(&changes)).unwrap();
        let restored = project.checkpoints.carry_out(&project.lease(), &journal);
        prop_assert_eq!(&project.reopen().take_recovered().unwrap()[0], &restored);
        prop_assert_eq!(project.snapshot(), before);
        restore_cleanly(&project, &restored.undo);
        prop_assert_eq!(project.snapshot(), after);
    }

    #[test]
    fn git_applies_the_patch(setup in any_operations(), turn in any_operations()) {
        let (project, _, changes) = changed(&setup, &turn);
        let after = as_git_sees(project.snapshot());
        let patch = project.checkpoints.patch(&changes, &Default::default()).unwrap().text;
        restore_cleanly(&project, &undo(&changes));
        // A patch has no way to remove an empty folder that stands where a file is to go.
        for (folder, (mode, _)) in project.snapshot().iter().rev() {
            if mode & 0o170000 == 0o040000 && fs::read_dir(folder).unwrap().next().is_none() {
                fs::remove_dir(folder).unwrap();
            }
        }
        let file = project.folder.path().join("patch");
        fs::write(&file, &patch).unwrap();
        let output = Command::new("git")
            .args(["apply", "--allow-empty"])
            .arg(file)
            .current_dir(&project.root)
            .env("GIT_CEILING_DIRECTORIES", project.folder.path())
            .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .output()
            .unwrap();
        prop_assert!(output.status.success(), "{}\n{patch}", String::from_utf8_lossy(&output.stderr));
        prop_assert_eq!(as_git_sees(project.snapshot()), after, "{}", patch);
    }
}
