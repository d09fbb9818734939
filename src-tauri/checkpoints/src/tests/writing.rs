use super::*;

const ROUNDS: usize = 60;

/// Adds a line as an agent's write does: it reads, then replaces what it read, and starts over if that has changed.
fn add_line(project: &Project, line: &str) {
    let real = project.root.join("a");
    let staged = project.root.join(".staged");
    loop {
        let old = fs::read(&real).unwrap();
        let new = [&old, line.as_bytes()].concat();
        match project.lease().writer(&real, &staged).put_file(&new, None, Expected::Bytes(&old)) {
            Ok(()) => return,
            Err(WriteError::Changed) => {}
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn writers_that_meet_in_one_file_lose_none_of_their_lines() {
    let project = &Project::with(&[("a", "")]);
    std::thread::scope(|scope| {
        for writer in 0..3 {
            scope.spawn(move || (0..ROUNDS).for_each(|round| add_line(project, &format!("{writer} {round}\n"))));
        }
    });
    assert_eq!(project.read("a").lines().count(), 3 * ROUNDS);
    assert_eq!(project.snapshot().len(), 1);
}

/// The editor takes no lease. Like most, it saves by renaming a new file into place.
#[cfg(target_os = "linux")]
#[test]
fn a_save_is_never_lost_to_a_write_that_did_not_see_it() {
    let project = &Project::with(&[]);
    let real = project.root.join("a");
    let old = "old\n".repeat(50_000);
    for round in 0..ROUNDS {
        project.write("a", &old);
        project.write("../save", "mine");
        std::thread::scope(|scope| {
            scope.spawn(|| {
                // The save comes once the new content is staged, after a wait that differs from round to round.
                while !project.root.join(".staged").exists() && real.metadata().unwrap().len() != 3 {}
                (0..round * 5).for_each(|_| drop(real.metadata()));
                fs::rename(project.root.join("../save"), &real).unwrap();
            });
            let staged = project.root.join(".staged");
            let written =
                project.lease().writer(&real, &staged).put_file(b"new", None, Expected::Bytes(old.as_bytes()));
            assert!(matches!(written, Ok(()) | Err(WriteError::Changed)), "{written:?}");
        });
        assert_eq!(project.read("a"), "mine");
    }
}

#[test]
fn a_file_that_is_not_as_expected_is_neither_replaced_nor_removed() {
    let project = Project::with(&[("a", "mine")]);
    let before = project.snapshot();
    let real = project.root.join("a");
    let staged = project.root.join(".staged");
    let lease = project.lease();
    let writer = lease.writer(&real, &staged);
    for expected in [Expected::Nothing, Expected::Bytes(b"mind")] {
        assert!(matches!(writer.put_file(b"new", None, expected), Err(WriteError::Changed)));
        assert!(matches!(writer.remove(expected), Err(WriteError::Changed)));
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn a_record_that_waits_for_a_writer_can_be_cancelled() {
    let project = Project::with(&[]);
    let progress = Progress::default();
    let _lease = project.lease();
    std::thread::scope(|scope| {
        let record =
            scope.spawn(|| project.reopen().record(RecordOptions { progress: Some(&progress), ..Default::default() }));
        progress.cancel();
        assert_eq!(record.join().unwrap().err(), Some(Error::Cancelled));
    });
}

#[cfg(windows)]
#[test]
fn a_write_waits_for_a_scanner_to_let_go() {
    const SHARE_READ: u32 = 1;
    let project = Project::with(&[("a", "old")]);
    let (real, staged) = (project.root.join("a"), project.root.join(".staged"));
    let scanner = std::os::windows::fs::OpenOptionsExt::share_mode(fs::File::options().read(true), SHARE_READ)
        .open(&real)
        .unwrap();
    fs::rename(&real, &staged).unwrap_err();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !staged.exists() {}
            std::thread::sleep(std::time::Duration::from_millis(100));
            drop(scanner);
        });
        project.lease().writer(&real, &staged).put_file(b"new", None, Expected::Bytes(b"old")).unwrap();
    });
    assert_eq!(project.read("a"), "new");
}
