//! Random command lines, judged by the rules and then run by a real shell in which `good` and `bad` are the only programs.
#![cfg(test)]
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tiller_rules::{CommandLine, path_allowed};

/// None spells a path or a loop, so a line stays in its folder and ends.
const PIECES: &[&str] = &[
    "good ",
    "good ",
    "good ",
    "good ",
    "bad ",
    "bad ",
    "bad",
    "b'a'd ",
    "\"bad\" ",
    "b\\ad ",
    " ",
    ";",
    "&&",
    "||",
    "|",
    "&",
    "\n",
    "'",
    "\"",
    "\\",
    "\\\n",
    "#",
    "(",
    ")",
    "{ ",
    ";}",
    "!",
    "! ",
    "A=1 ",
    ">out ",
    "2>&1 ",
    "<<<",
    "$(good ",
    "<(",
    "bash -c ",
    "bash -c '",
    "bash -c \"",
    "eval ",
    "command ",
    "time ",
    "if good;then ",
    ";fi",
    "case a in a) ",
    ";;esac",
    "é",
    ">/dev/null ",
    "|tail -1",
    "cd . ",
    "$(",
    "`",
    "$",
    "<<E\n",
    "\nE\n",
];

/// Whether `bad` ran, and whether the line made a file.
fn run(line: &str) -> (bool, bool) {
    let programs = tempfile::tempdir().unwrap();
    let work = tempfile::tempdir().unwrap();
    let marker = programs.path().join("ran");
    for (name, body) in [("good", String::new()), ("bad", format!(": > '{}'", marker.display()))] {
        std::fs::write(programs.path().join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
        std::fs::set_permissions(programs.path().join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    std::os::unix::fs::symlink("/bin/bash", programs.path().join("bash")).unwrap();
    let mut shell = Command::new("/bin/bash");
    shell.args(["-c", line]).env_clear().env("PATH", programs.path()).current_dir(&work).stdin(Stdio::null());
    // Reading the output to its end also waits for background jobs.
    shell.output().unwrap();
    (marker.exists(), work.path().read_dir().unwrap().next().is_some())
}

fn lines() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 1..9).prop_map(|pieces| pieces.concat())
}

/// `PROPTEST_CASES` sets a longer run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_line_that_runs_a_program_is_denied_for_it_and_allowed_for_no_other(line in lines(), start in "(good )?") {
        let line = start + &line;
        let (ran, wrote) = run(&line);
        let parsed = CommandLine::parse(&line);
        prop_assert!(parsed.allowed_by(&["good"]).is_err() || !(ran || wrote), "allowed: {line:?}");
        prop_assert!(!ran || parsed.is_denied_by("bad"), "not denied: {line:?}");
    }

    #[test]
    fn any_text_is_judged_and_a_suggestion_allows_its_line(rule in r"\PC{0,12}", line in prop_oneof![lines(), r"\PC{0,40}"]) {
        let parsed = CommandLine::parse(&line);
        parsed.is_denied_by(&rule);
        let outside = format!("../{}", line.replace('/', ""));
        prop_assert!(!path_allowed(&rule, &outside));
        prop_assert!(parsed.suggest_allow().is_none_or(|pattern| parsed.allowed_by(&[&pattern]).is_ok()));
    }
}
