//! The command that a project's own manifest suggests for checking it.

use std::path::Path;

use super::document::{Document, Fields};

/// The first file that exists decides.
const BY_FILE: [(&str, &str); 11] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("uv.lock", "uv run pytest"),
    ("pytest.ini", "pytest"),
    ("pyproject.toml", "pytest"),
    ("gradlew", "./gradlew check"),
    ("pom.xml", "mvn verify"),
    ("mix.exs", "mix test"),
    ("Package.swift", "swift test"),
    ("deno.json", "deno test"),
    ("Rakefile", "bundle exec rake"),
];
const BY_LOCK_FILE: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun run"), ("bun.lockb", "bun run")];

pub(crate) fn suggested_check(project: &Path) -> Option<String> {
    package_script(project)
        .or_else(|| first_present(project, &BY_FILE).map(Into::into))
        .or_else(|| make_target(project))
}

fn first_present(project: &Path, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|(file, _)| project.join(file).is_file()).map(|(_, value)| *value)
}

fn package_script(project: &Path) -> Option<String> {
    let document = Document::read(&project.join("package.json")).ok()?;
    let root = document.root().ok()??;
    let scripts = Fields::of(Fields(&root).get("scripts").ok()??, "scripts").ok()?;
    // `npm init` writes a test script that only fails.
    let is_real =
        |name: &&str| scripts.word(name).is_ok_and(|line| line.is_some_and(|it| !it.contains("no test specified")));
    let script = ["test", "check", "lint"].into_iter().find(is_real)?;
    let npm = if script == "test" { "npm" } else { "npm run" };
    Some(format!("{} {script}", first_present(project, &BY_LOCK_FILE).unwrap_or(npm)))
}

fn make_target(project: &Path) -> Option<String> {
    let document = Document::read(&project.join("Makefile")).ok()?;
    let is_there = |target: &&str| document.text.lines().any(|line| line.starts_with(&format!("{target}:")));
    ["check", "test"].into_iter().find(is_there).map(|target| format!("make {target}"))
}
