//! Guards the shape of this crate, which the compiler does not: see `docs/architecture.md`.

mod outline;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::uses::Uses;

/// From the bottom up. A module uses only those in earlier rows.
const LAYERS: &[&[&str]] = &[
    &["model"],
    &["os"],
    &["config", "demo", "store", "wire"],
    &["agents"],
    &["acp"],
    &["approval"],
    &["changes"],
    &["client", "repo"],
    &["thread"],
    &["service"],
    &["api", "helper", "link"],
    &["server"],
];

/// What a module must not use, by the start of its path in another crate or of its file in this one.
const OFF_LIMITS: &[(&str, &[&str])] = &[
    ("thread", &["agent_client_protocol", "rusqlite", "repo/git"]),
    ("approval", &["std::fs", "std::net", "std::process", "tokio", "rusqlite", "os/", "store/"]),
];

fn faults(read: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let mut files = uses::uses(&outline::outlines(read));
    files.remove("lib.rs");
    let mut faults = Vec::new();
    for (file, uses) in &files {
        let module = module_of(file);
        let Some(layer) = layer_of(module) else {
            faults.push(format!("{file} is in no layer"));
            continue;
        };
        let is_not_below = |used: &&String| {
            module_of(used) != module && layer_of(module_of(used)).is_none_or(|theirs| theirs >= layer)
        };
        faults.extend(
            uses.files.iter().filter(is_not_below).map(|used| format!("{file} uses {used}, which is not below it")),
        );
        for used in uses.files.iter().chain(&uses.outside).filter(|used| is_off_limits(module, used)) {
            faults.push(format!("{file} must not use {used}"));
        }
        faults.extend(
            uses.extended.iter().map(|name| format!("{file} adds methods to {name}, which another file defines")),
        );
    }
    let mut done = BTreeSet::new();
    for file in files.keys() {
        find_circles(&files, &mut vec![file], &mut done, &mut faults);
    }
    faults
}

fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn is_off_limits(module: &str, used: &str) -> bool {
    OFF_LIMITS.iter().any(|(owner, starts)| *owner == module && starts.iter().any(|start| used.starts_with(start)))
}

/// Searches depth first, from the last file of `trail`.
fn find_circles<'a>(
    files: &'a BTreeMap<String, Uses>,
    trail: &mut Vec<&'a str>,
    done: &mut BTreeSet<&'a str>,
    faults: &mut Vec<String>,
) {
    let file = *trail.last().unwrap();
    let Some(uses) = files.get(file).filter(|_| done.insert(file)) else { return };
    for used in &uses.files {
        if let Some(start) = trail.iter().position(|earlier| earlier == used) {
            faults.push(format!("a circle: {} > {used}", trail[start..].join(" > ")));
            continue;
        }
        trail.push(used);
        find_circles(files, trail, done, faults);
        trail.pop();
    }
}

#[test]
fn the_core_keeps_to_its_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let faults = faults(&|file| std::fs::read_to_string(source.join(file)).ok());
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// A small crate, in which `changed` replaces files.
fn faults_with(changed: &[(&str, &str)]) -> Vec<String> {
    let root = "mod model; mod config; mod store; mod approval; mod repo; mod thread; pub use thread::Thread;";
    let files = [
        ("lib.rs", root),
        ("model.rs", "pub struct Id;"),
        ("config.rs", "pub fn load() -> crate::model::Id { std::fs::read(\"a\") }"),
        ("store.rs", "pub struct Db(rusqlite::Connection);"),
        ("approval.rs", "use std::path::Path;"),
        ("repo/mod.rs", "mod git; pub use git::Git;"),
        ("repo/git.rs", "pub struct Git;"),
        ("thread/mod.rs", "mod queue; mod turn; pub use self::queue::*; pub use turn::Turn; pub struct Thread(Turn);"),
        ("thread/queue.rs", "pub struct Queue(crate::store::Db);"),
        ("thread/turn.rs", "use super::Queue; pub struct Turn(Queue); impl Turn {}"),
    ];
    faults(&|file| changed.iter().chain(&files).find(|(name, _)| *name == file).map(|(_, text)| text.to_string()))
}

#[test]
fn re_exports_and_test_code_are_no_fault() {
    let tests = "pub struct Id; #[cfg(test)] mod tests { use crate::Thread; }";
    assert_eq!(faults_with(&[("model.rs", tests)]), [""; 0]);
}

#[test]
fn a_use_of_a_later_layer_is_found_however_it_is_spelt() {
    for text in [
        "use crate::thread::Thread;",
        "use crate::{model::Id, Thread as Other};",
        "use crate::thread; fn a(_: thread::Thread) {}",
        "use crate::thread::*; fn a(_: Vec<Thread>) {}",
        "fn a() { super::Thread::new(); }",
        "fn a() { println!(\"{}\", [crate::Thread::NAME]); }",
        "mod inner { use super::super::Thread; }",
    ] {
        assert_eq!(
            faults_with(&[("config.rs", text)]),
            ["config.rs uses thread/mod.rs, which is not below it"],
            "{text}"
        );
    }
    assert_eq!(
        faults_with(&[("config.rs", "use crate::store::Db;")]),
        ["config.rs uses store.rs, which is not below it"]
    );
    assert_eq!(
        faults_with(&[("model.rs", "use crate::store::Db;")]),
        ["model.rs uses store.rs, which is not below it"]
    );
    assert_eq!(faults_with(&[("lib.rs", "mod extra;"), ("extra.rs", "")]), ["extra.rs is in no layer"]);
}

#[test]
fn what_is_off_limits_is_found() {
    for (file, text, used) in [
        ("approval.rs", "use std::{fs, path::Path};", "std::fs"),
        ("approval.rs", "fn a() { std::process::exit(1) }", "std::process::exit"),
        ("approval.rs", "#[tokio::main] fn a() {}", "tokio::main"),
        ("thread/queue.rs", "use agent_client_protocol::v1::*;", "agent_client_protocol::v1"),
        ("thread/queue.rs", "fn a(_: rusqlite::Row) {}", "rusqlite::Row"),
        ("thread/queue.rs", "use crate::repo::Git;", "repo/git.rs"),
    ] {
        assert_eq!(faults_with(&[(file, text)]), [format!("{file} must not use {used}")]);
    }
}

#[test]
fn a_circle_is_found_through_re_exports_and_through_the_parent() {
    let queue = |text| faults_with(&[("thread/queue.rs", text)]);
    assert_eq!(
        queue("pub struct Queue(super::Turn);"),
        ["a circle: thread/turn.rs > thread/queue.rs > thread/turn.rs"]
    );
    assert_eq!(
        queue("pub struct Queue(crate::Thread);"),
        ["a circle: thread/mod.rs > thread/turn.rs > thread/queue.rs > thread/mod.rs"]
    );
}

#[test]
fn methods_away_from_their_type_are_found() {
    let faults = faults_with(&[("thread/turn.rs", "use super::Queue; impl Queue {}")]);
    assert_eq!(faults, ["thread/turn.rs adds methods to Queue, which another file defines"]);
}
