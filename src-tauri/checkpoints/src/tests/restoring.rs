use super::*;

/// A project in which a turn changed `a` from `before` to `after`, and the items that undo it.
fn edited(before: &str, after: &str) -> (Project, Vec<Item>) {
    let project = Project::with(&[("a", before)]);
    let checkpoint = project.record();
    project.write("a", after);
    let items = undo(&project.changes_since(checkpoint));
    (project, items)
}

fn is_refused(outcome: &Outcome) -> bool {
    matches!(outcome.status, Status::NotRestorable(_))
}

#[test]
fn what_the_user_typed_since_is_merged() {
    let (project, items) = edited("1\r\n2\r\n3", "agent\r\n2\r\n3");
    project.write("a", "agent\r\n2\r\nuser");
    assert_eq!(statuses(&project.checkpoints.preview(&items).unwrap()), [Status::Merged]);
    assert_eq!(project.read("a"), "agent\r\n2\r\nuser");
    let restored = project.checkpoints.restore(&items).unwrap();
    assert_eq!(project.read("a"), "1\r\n2\r\nuser");
    assert_eq!(statuses(&project.checkpoints.preview(&items).unwrap()), [Status::AlreadyThere]);
    project.checkpoints.restore(&restored.undo).unwrap();
    assert_eq!(project.read("a"), "agent\r\n2\r\nuser");
}

#[test]
fn a_conflict_is_left_alone_unless_overwritten_which_can_be_undone() {
    let (project, mut items) = edited("1\n", "agent\n");
    project.write("a", "user\n");
    let restored = project.checkpoints.restore(&items).unwrap();
    assert_eq!((statuses(&restored.outcomes), project.read("a")), (vec![Status::Conflict], "user\n".into()));
    assert_eq!(project.checkpoints.read(&restored.outcomes[0].current.unwrap()).unwrap(), b"user\n");
    items[0].overwrite = true;
    let restored = project.checkpoints.restore(&items).unwrap();
    assert_eq!((statuses(&restored.outcomes), project.read("a")), (vec![Status::Overwritten], "1\n".into()));
    project.checkpoints.restore(&restored.undo).unwrap();
    assert_eq!(project.read("a"), "user\n");
}

#[test]
fn one_hunk_can_be_reverted() {
    let before = "1\n2\n3\n";
    let after = "one\n2\nthree\n";
    let (project, mut items) = edited(before, after);
    let kept = apply_hunks(before, after, &[1]).unwrap();
    items[0].to = Some(project.checkpoints.store(kept.as_bytes(), items[0].from.as_ref()).unwrap());
    project.checkpoints.restore(&items).unwrap();
    assert_eq!(project.read("a"), "1\n2\nthree\n");
}

#[test]
fn a_large_file_is_a_change_that_is_neither_restored_nor_removed() {
    let project = Project::with(&[]);
    let grow = |size| fs::File::create(project.root.join("big")).unwrap().set_len(size).unwrap();
    let empty = project.record();
    grow(MAX_FILE_BYTES + 1);
    let first = project.record();
    grow(MAX_FILE_BYTES + 2);
    for changes in [project.changes_since(empty), project.changes_since(first)] {
        assert!(is_refused(&project.checkpoints.restore(&undo(&changes)).unwrap().outcomes[0]));
        assert_eq!(project.checkpoints.patch(&changes, &Default::default()).unwrap().left_out, [path("big")]);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_linked_folder() {
    let project = Project::with(&[("d/a", "1"), ("../outside/a", "2"), ("../outside/b", "2")]);
    let before = project.record();
    ["d/a", "d/b"].iter().for_each(|name| project.write(name, "2"));
    let items: Vec<_> =
        undo(&project.changes_since(before)).into_iter().map(|item| Item { overwrite: true, ..item }).collect();
    let (_, planned_earlier) = project.checkpoints.begin_restore(&items).unwrap();
    fs::remove_dir_all(project.root.join("d")).unwrap();
    std::os::unix::fs::symlink("../outside", project.root.join("d")).unwrap();
    let restored = project.checkpoints.carry_out(&project.lease(), &planned_earlier);
    assert!(is_refused(&restored.outcomes[0]));
    assert!(is_refused(&project.checkpoints.restore(&items).unwrap().outcomes[0]));
    assert_eq!([project.read("../outside/a"), project.read("../outside/b")], ["2", "2"]);
}

#[test]
fn a_folder_with_the_users_files_does_not_make_way() {
    let project = Project::with(&[("a", "1")]);
    let before = project.record();
    fs::remove_file(project.root.join("a")).unwrap();
    project.write("a/agent", "1");
    let items = undo(&project.changes_since(before));
    project.write("a/user", "mine");
    assert!(is_refused(&project.checkpoints.restore(&items).unwrap().outcomes[0]));
    assert_eq!(project.read("a/user"), "mine");
}

#[test]
fn opening_finishes_a_restore_that_crashed_half_way() {
    let project = Project::with(&[("a", "1"), ("b/b", "1"), ("c", "1")]);
    let mut expected = project.snapshot();
    let before = project.record();
    ["a", "b/b", "c", "new/d"].iter().for_each(|name| project.write(name, "2"));
    let (_, journal) = project.checkpoints.begin_restore(&undo(&project.changes_since(before))).unwrap();
    fs::remove_file(project.root.join("new/d")).unwrap();
    project.write("a", "1");
    project.write(&format!("b/{}", journal.staging_name), "half");
    project.write("c", "typed after the crash");

    let reopened = project.reopen();
    expected.get_mut(&project.root.join("c")).unwrap().1 = b"typed after the crash".into();
    assert_eq!(project.snapshot(), expected);
    reopened.prune(&[], &[], std::time::Duration::ZERO).unwrap();
    let recovered = reopened.take_recovered().unwrap();
    assert!(is_refused(&recovered[0].outcomes[2]));
    reopened.restore(&recovered[0].undo).unwrap();
    assert_eq!(["a", "b/b", "new/d"].map(|name| project.read(name)), ["2"; 3]);
    assert_eq!(reopened.take_recovered().unwrap(), []);
}

#[test]
fn a_moved_file_is_not_deleted_when_it_could_not_be_put_back() {
    let project = Project::with(&[("old", "mine")]);
    let before = project.record();
    fs::rename(project.root.join("old"), project.root.join("new")).unwrap();
    let (_, journal) = project.checkpoints.begin_restore(&undo(&project.changes_since(before))).unwrap();
    project.write("old/in the way", "");
    let restored = project.checkpoints.carry_out(&project.lease(), &journal);
    assert!(restored.outcomes.iter().all(is_refused));
    assert_eq!(project.read("new"), "mine");
}

#[test]
fn a_list_from_an_earlier_release_restores_neither_history_nor_tillers_own_data() {
    let project = Project::with(&[(".hg/store/a", "1"), ("bare/HEAD", "1"), ("bare/refs/a", "1"), ("data/db", "1")]);
    project.write("bare/objects/a", "1");
    let before = project.snapshot();
    let own = vec![project.checkpoints.root.join("data")];
    let checkpoints = project.reopen().within(Bounds { own, ..Bounds::default() });
    let items = [".hg/store/a", "bare/HEAD", "bare/refs/a", "data/db"]
        .map(|name| Item { overwrite: true, ..Item::new(path(name), None, None) });
    assert!(checkpoints.restore(&items).unwrap().outcomes.iter().all(is_refused));
    assert_eq!(project.snapshot(), before);
}

/// On macOS and Windows, case is ignored here.
#[test]
fn a_change_of_case_is_undone_and_redone() {
    let project = Project::with(&[("readme", "1"), ("edited", "1"), ("src/a", "1"), ("src/deep/b", "1")]);
    let (before, checkpoint) = (project.snapshot(), project.record());
    for (from, to) in [("readme", "README"), ("edited", "Edited"), ("src", "Src")] {
        fs::rename(project.root.join(from), project.root.join("aside")).unwrap();
        fs::rename(project.root.join("aside"), project.root.join(to)).unwrap();
    }
    project.write("Edited", "2");
    let after = project.snapshot();
    let restored = project.checkpoints.restore(&undo(&project.changes_since(checkpoint))).unwrap();
    assert_eq!(project.snapshot(), before, "{restored:#?}");
    let restored = project.checkpoints.restore(&restored.undo).unwrap();
    assert_eq!(project.snapshot(), after, "{restored:#?}");
}
