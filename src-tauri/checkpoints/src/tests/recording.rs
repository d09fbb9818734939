use std::time::Duration;

use super::*;

#[test]
fn an_unchanged_project_keeps_its_id_and_its_storage_is_private() {
    let project = Project::with(&[("a", "1"), ("b/c", "2")]);
    let progress = Progress::default();
    let again = project.reopen().record(RecordOptions { progress: Some(&progress), ..Default::default() });
    assert_eq!(again.unwrap().id, project.record());
    assert_eq!(progress.files_seen(), 2);
    #[cfg(unix)]
    assert_eq!(disk::mode(&project.checkpoints.folder.metadata().unwrap()) & 0o777, 0o700);
}

#[test]
fn a_record_can_be_cancelled() {
    let project = Project::with(&[("a", "1")]);
    let progress = Progress::default();
    progress.cancel();
    let recorded = project.checkpoints.record(RecordOptions { progress: Some(&progress), ..Default::default() });
    assert_eq!(recorded.err(), Some(Error::Cancelled));
}

#[cfg(unix)]
#[test]
fn a_cached_file_is_read_again_after_a_write_that_keeps_its_size_and_time() {
    let project = Project::with(&[("a", "1")]);
    let is_cached = || {
        let cache = stat_cache::StatCache::load(&project.checkpoints.store).unwrap();
        cache.get(&ProjectPath::ROOT).is_some_and(|folder| !folder.files().unwrap().is_empty())
    };
    while !is_cached() {
        project.record();
    }
    let before = project.record();
    let modified = project.root.join("a").metadata().unwrap().modified().unwrap();
    project.write("a", "2");
    fs::File::open(project.root.join("a")).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.summary(before, project.record()), ["~a"]);
}

#[test]
fn ignore_rules_hold_up_to_a_nested_repository_whose_files_are_covered() {
    let project = Project::with(&[
        (".gitignore", "*.log\nbuild/\n"),
        ("src/.gitignore", "!kept.log\n"),
        ("inner/.git/info/exclude", "local\n"),
        ("linked/.git", "gitdir: ../inner/.git\n"),
    ]);
    let before = project.record();
    for name in ["a.log", "build/a", "src/kept.log", "inner/a.log", "inner/local", "inner/.git/HEAD", "linked/local"] {
        project.write(name, "1");
    }
    assert_eq!(project.summary(before, project.record()), ["+inner/a.log", "+src/kept.log"]);
}

#[test]
fn a_repository_around_the_project_counts_unless_it_ignores_the_project() {
    for (rules, expected) in [("*.log", &["+a"][..]), ("*", &["+a", "+a.log"])] {
        let project = Project::with(&[("../.git/HEAD", ""), ("../.gitignore", rules)]);
        let before = project.record();
        ["a", "a.log"].iter().for_each(|name| project.write(name, "1"));
        assert_eq!(project.summary(before, project.record()), expected);
    }
}

#[test]
fn changing_what_is_ignored_neither_creates_nor_deletes() {
    let project =
        Project::with(&[(".gitignore", ".env\nold/\n"), (".env", "1"), ("old/a", "1"), ("b", "1"), ("new/c", "1")]);
    let before = project.record();
    project.write(".gitignore", "b\nnew/\n");
    project.write("new/c", "2");
    assert_eq!(project.summary(before, project.record()), ["~.gitignore"]);
    let after = project.checkpoints.record(RecordOptions { since: Some(before), ..Default::default() }).unwrap().id;
    assert_eq!(project.summary(before, after), ["~.gitignore", "~new/c"]);
}

#[test]
fn ignored_files_captured_mid_turn_are_covered_and_their_neighbours_are_not() {
    let project =
        Project::with(&[(".gitignore", "out/\n.env"), (".env", "1"), ("out/x/a", "1"), ("out/x/b", "1"), ("c", "1")]);
    let snapshot = project.snapshot();
    let before = project.record();
    project.write("c", "2");
    let extra = [".env", "out/x/a", "out/x/new", "out/x", "c"].map(path);
    let captured = extra.clone().map(|path| (path.clone(), project.checkpoints.capture(&path).unwrap()));
    [".env", "out/x/new"].iter().for_each(|name| project.write(name, "2"));
    fs::remove_file(project.root.join("out/x/a")).unwrap();
    let after = project.checkpoints.record(RecordOptions { extra: &extra, ..Default::default() }).unwrap().id;
    let before = project.checkpoints.fill_in(before, &captured).unwrap();
    assert_eq!(project.summary(before, after), ["~.env", "~c", "-out/x/a", "+out/x/new"]);
    project.checkpoints.restore(&undo(&project.checkpoints.compare(before, after).unwrap())).unwrap();
    assert_eq!(project.snapshot(), snapshot);
}

#[test]
fn a_folder_that_cannot_be_read_is_reported_and_its_files_are_not_deleted() {
    // Depth makes it unreadable even for root.
    let deep = "d/".repeat(101);
    let project = Project::with(&[(&format!("{deep}a"), "1")]);
    let recorded = project.checkpoints.record(RecordOptions::default()).unwrap();
    assert_eq!(recorded.unreadable[0].0, path(&deep));
    fs::remove_file(project.root.join(format!("{deep}a"))).unwrap();
    assert_eq!(project.changes_since(recorded.id), []);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_cannot_be_read_is_reported_and_is_not_deleted() {
    // A path too long to open makes it unreadable even for root.
    let project = Project::with(&[]);
    let deep = format!("{}/", "d".repeat(99)).repeat((4000 - project.root.as_os_str().len()) / 100);
    project.write(&format!("short/{}", "f".repeat(250)), "1");
    fs::create_dir_all(project.root.join(&deep)).unwrap();
    let before = project.record();
    fs::rename(project.root.join("short"), project.root.join(deep).join("x")).unwrap();
    assert_eq!(project.checkpoints.record(RecordOptions::default()).unwrap().unreadable.len(), 1);
    assert_eq!(project.changes_since(before)[0].after.unwrap().kind, Kind::Unreadable);
}

#[test]
fn storage_within_the_project_is_not_recorded() {
    let project = Project::with(&[("a", "1")]);
    let checkpoints = Checkpoints::open(&project.root.join("data"), &project.root).unwrap();
    let record = || checkpoints.record(RecordOptions::default()).unwrap().id;
    assert_eq!(record(), record());
}

#[test]
fn pruning_keeps_what_is_wanted_or_recent_and_frees_the_rest() {
    let noise: String = (0..9000u32).map(|seed| version::Hash::of(&seed.to_le_bytes()).to_string()).collect();
    let project = Project::with(&[("a", "1")]);
    let checkpoints = &project.checkpoints;
    let first = project.record();
    project.write("a", &noise);
    let change = project.changes_since(first).remove(0);
    let stored = checkpoints.store(b"kept", None).unwrap();
    let size_on_disk = || checkpoints.folder.join(store::FILE_NAME).metadata().unwrap().len();
    let size = size_on_disk();

    checkpoints.prune(&[], &[], Duration::from_secs(3600)).unwrap();
    assert!(checkpoints.read(&change.after.unwrap()).is_ok());
    checkpoints.prune(&[first], &[stored], Duration::ZERO).unwrap();
    assert_eq!(checkpoints.read(&change.after.unwrap()), Err(Error::Pruned));
    assert_eq!(checkpoints.read(&change.before.unwrap()).unwrap(), b"1");
    assert_eq!(checkpoints.read(&stored).unwrap(), b"kept");
    assert!(size_on_disk() < size / 2);

    assert_eq!(project.changes_since(first), std::slice::from_ref(&change));
    assert!(checkpoints.read(&change.after.unwrap()).is_ok());
}

#[test]
fn records_and_prunes_run_side_by_side() {
    let project = &Project::with(&[]);
    let empty = project.record();
    std::thread::scope(|scope| {
        for thread in 0..3 {
            scope.spawn(move || {
                let checkpoints = project.reopen();
                for round in 0..6 {
                    project.write(&format!("{thread}/a"), &format!("{thread} {round}"));
                    let id = checkpoints.record(RecordOptions::default()).unwrap().id;
                    checkpoints.prune(&[], &[], Duration::from_secs(3600)).unwrap();
                    let versions =
                        checkpoints.compare(empty, id).unwrap().into_iter().filter_map(|change| change.after);
                    versions
                        .filter(|version| version.kind == Kind::File)
                        .for_each(|version| drop(checkpoints.read(&version).unwrap()));
                }
            });
        }
    });
}
