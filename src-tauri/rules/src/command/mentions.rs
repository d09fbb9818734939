//! Finds the words of a command that may name a file.

use super::folders::joined;
use super::programs::program_name;
use crate::shell::{Command, Flow, Word};

const MAX_PATH_BYTES: usize = 4096;
const DEVICES: [&str; 4] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
const FOLDER_OPTIONS: [&str; 6] = ["-C", "--chdir", "--cwd", "--dir", "--directory", "--prefix"];

/// A word that may name a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Mention {
    /// Relative to the folder that the line starts in, unless it is absolute or starts with `~`.
    pub path: String,
    /// Whether the shell expands it. If nothing matches, the shell passes it on as it is.
    pub is_glob: bool,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Read,
    Write,
    Unknown,
}

/// What the command mentions if it runs in one of `folders`.
pub(super) fn of(command: &Command, folders: &[String]) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let mut add = |path: &str, word: &Word, usage, folders: &[String]| {
        if !path.is_empty() && path.len() <= MAX_PATH_BYTES && !path.contains('\n') && !DEVICES.contains(&path) {
            let mention = |folder: &String| Mention { path: joined(folder, path), is_glob: word.is_glob, usage };
            mentions.extend(folders.iter().map(mention));
        }
    };
    let argument_folders = with_folder_option(command, folders);
    let program = command.words.first();
    let usage = match program.map(|word| program_name(&word.text)).as_deref() {
        Some("tee") => Usage::Write,
        Some("source" | "." | "cat" | "head" | "tail" | "nl" | "wc" | "cmp" | "diff") => Usage::Read,
        _ => Usage::Unknown,
    };
    if let Some(program) = program.filter(|word| word.text.contains(['/', '.']) && word.text != ".") {
        add(&program.text, program, Usage::Unknown, folders);
    }
    for word in &command.assignments {
        embedded_paths(&word.text).into_iter().for_each(|path| add(path, word, Usage::Unknown, folders));
    }
    for word in command.words.iter().skip(1) {
        if !word.text.starts_with('-') {
            whole_paths(word).for_each(|path| add(path, word, usage, &argument_folders));
        }
        embedded_paths(&word.text).into_iter().for_each(|path| add(path, word, Usage::Unknown, &argument_folders));
        // git reads the path in `HEAD:path` from the top of the repository.
        if let Some((_, path)) = word.text.split_once(':').filter(|(_, path)| !path.starts_with('/')) {
            add(path, word, Usage::Unknown, &[String::new()]);
        }
    }
    for redirection in &command.redirections {
        let usage = match redirection.flow {
            Flow::FromFile => Usage::Read,
            Flow::ToFile => Usage::Write,
            Flow::FromText => continue,
        };
        whole_paths(&redirection.target).for_each(|path| add(path, &redirection.target, usage, folders));
    }
    mentions
}

/// `$DIR/.env` reads as `/.env`, and may be `.env` in the project.
fn whole_paths(word: &Word) -> impl Iterator<Item = &str> {
    std::iter::once(word.text.as_str()).chain(word.text.strip_prefix('/').filter(|_| word.is_computed))
}

/// The paths in `--file=x`, `-fx`, `@x`, `HEAD:x`, `x:/mounted` and `file:///x`.
fn embedded_paths(text: &str) -> Vec<&str> {
    if let Some((scheme, path)) = text.split_once("://") {
        return if scheme.ends_with("file") { vec![path] } else { Vec::new() };
    }
    let is_option = text.starts_with('-');
    let mut paths = Vec::new();
    if text.contains(['=', ':', '@']) {
        // What stands before `=` is a name.
        let value = text.split_once('=').map_or(text, |(_, value)| value);
        paths.extend(value.split(['=', ':', '@']).chain([value]).filter(|part| !part.starts_with('-')));
    }
    if is_option && !text.starts_with("--") {
        paths.extend(text.get(2..).filter(|value| !value.chars().all(|c| c.is_ascii_alphanumeric())));
    }
    paths
}

/// Adds the folder of `git -C app` and its like.
fn with_folder_option(command: &Command, folders: &[String]) -> Vec<String> {
    let texts = command.texts();
    let separate = texts.windows(2).find(|pair| FOLDER_OPTIONS.contains(&pair[0])).map(|pair| pair[1]);
    let attached = texts.iter().filter_map(|text| text.split_once('=')).find(|(name, _)| FOLDER_OPTIONS.contains(name));
    let named = separate.or(attached.map(|(_, folder)| folder));
    let moved = named.into_iter().flat_map(|named| folders.iter().map(move |folder| joined(folder, named)));
    folders.iter().cloned().chain(moved).collect()
}
