//! Rules for paths. A pattern is a line of a `.gitignore`, except that a name such as `[id]` means itself.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

const EXAMPLE: &str = "Give a path within the project as in .gitignore, such as “src/**” or “*.md”.";

/// Whether the pattern matches the file at `relative_path`, or a folder that it is in.
///
/// A path that leaves the project matches nothing, and neither does a pattern that is not valid.
pub fn path_allowed(pattern: &str, relative_path: &str) -> bool {
    matches(&with_routes_escaped(pattern), relative_path)
        || (pattern.contains(['[', '{']) && matches(&escaped(pattern, "[]{}"), relative_path))
}

/// As [`path_allowed`], under any reading of the pattern. On some disks another letter case is the same file.
pub fn path_denied(pattern: &str, relative_path: &str) -> bool {
    DeniedPaths::new(&[pattern]).has(relative_path)
}

/// The same for many paths, with each pattern compiled once.
pub struct DeniedPaths {
    as_written: Vec<Gitignore>,
    folded: Vec<Gitignore>,
}

impl DeniedPaths {
    pub fn new(patterns: &[impl AsRef<str>]) -> Self {
        let readings = |pattern: String| {
            let mut readings = vec![with_routes_escaped(&pattern), escaped(&pattern, "[]{}"), pattern];
            readings.dedup();
            readings.into_iter().filter_map(|reading| compiled(&reading))
        };
        let patterns = || patterns.iter().map(|pattern| without_tool_name(pattern.as_ref()));
        Self {
            as_written: patterns().map(str::to_owned).flat_map(readings).collect(),
            folded: patterns().map(folded).flat_map(readings).collect(),
        }
    }

    pub fn has(&self, relative_path: &str) -> bool {
        let folded = folded(relative_path);
        self.as_written.iter().any(|rule| is_match(rule, relative_path))
            || self.folded.iter().any(|rule| is_match(rule, &folded))
    }
}

/// macOS takes `ſ` for `s`, which the lower case would not.
fn folded(text: &str) -> String {
    unicase::UniCase::new(text).to_folded_case()
}

/// The pattern for this one file or folder, whose names are parted by `/`. It starts with `/`.
pub fn literal_path_pattern(relative_path: &str) -> String {
    let pattern = format!("/{}", escaped(relative_path, "\\*?[]{}"));
    // Blanks at the end of a pattern are dropped.
    match pattern.chars().next_back().filter(|last| last.is_whitespace()) {
        Some(last) => format!("{}{{{last}}}", &pattern[..pattern.len() - last.len_utf8()]),
        None => pattern,
    }
}

/// The pattern to store, or why it is refused and what to write instead. The result is never
/// [widened](path_pattern_widened).
pub fn checked_path_pattern(pattern: &str) -> Result<String, String> {
    let pattern = with_routes_escaped(without_tool_name(pattern.trim_start_matches('\u{feff}').trim()));
    match fault(&pattern) {
        Some(fault) => Err(format!("{fault} {EXAMPLE}")),
        None => Ok(pattern),
    }
}

/// Whether a stored allow pattern matches files now that it missed in version 0.1.0, which took `[id]` for one letter.
pub fn path_pattern_widened(pattern: &str) -> bool {
    with_routes_escaped(pattern) != pattern
}

fn fault(pattern: &str) -> Option<&'static str> {
    let inside = pattern.strip_prefix("./").or(pattern.strip_prefix('/')).unwrap_or(pattern);
    let mut names = inside.strip_suffix('/').unwrap_or(inside).split('/');
    let has_drive = matches!(pattern.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_separator = |after: &str| after.starts_with(|c: char| c.is_alphanumeric() || c == '.');
    Some(match pattern {
        "" => "The pattern is empty.",
        "." | "./" | "/" => "Write “**” for the whole project.",
        _ if pattern.contains(char::is_control) => "A rule has one pattern, on one line.",
        _ if is_list(pattern) => "Make one rule for each pattern. If that is one name, start its path with “/”.",
        _ if pattern.starts_with('!') => "A rule cannot make an exception with “!”. A deny rule wins over the others.",
        _ if pattern.starts_with('#') => "Write “\\#” for a name that starts with “#”.",
        _ if has_drive || ["~", "//", "$HOME", "../"].iter().any(|start| pattern.starts_with(start)) => {
            "Rules match nothing outside the project."
        }
        _ if pattern.replace("\\\\", "").split('\\').skip(1).any(is_separator) => "Put “/” between folders.",
        _ if names.any(|name| matches!(name, "" | "." | "..")) => "Leave out “.”, “..” and doubled slashes.",
        _ if compiled(pattern).is_none() => "A bracket, a brace or a backslash is out of place.",
        _ => return None,
    })
}

/// Such as `.env, *.pem`. Commas between braces belong to the pattern.
fn is_list(pattern: &str) -> bool {
    let outside_braces = pattern.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("-");
    !pattern.starts_with('/') && [",", ";", "|", " *", " ."].iter().any(|gap| outside_braces.contains(gap))
}

/// Claude Code writes `Read(.env)`.
fn without_tool_name(pattern: &str) -> &str {
    let inside = |opening: &&str| pattern.strip_prefix(opening)?.strip_suffix(')');
    ["Read(", "Edit(", "Write("].iter().find_map(inside).unwrap_or(pattern)
}

fn with_routes_escaped(pattern: &str) -> String {
    let names = pattern.split('/').map(|name| if is_route(name) { escaped(name, "[]") } else { name.to_owned() });
    names.collect::<Vec<_>>().join("/")
}

/// Web frameworks name files `[id]`, `[...slug].tsx` and `[[lang]]`. `[Mm]akefile` and `[0-9].txt` are sets of letters.
fn is_route(name: &str) -> bool {
    let Some((inside, after)) = name.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) else { return false };
    let is_word = |part: &str| part.len() > 2 && part.chars().all(char::is_alphabetic);
    let is_range = inside.contains('-') && !inside.split(|c: char| !c.is_alphabetic()).any(is_word);
    let is_set = is_range || inside.starts_with(['!', '^']) || !inside.contains(char::is_alphabetic);
    !is_set && !name.contains('\\') && (after.is_empty() || after.starts_with('.'))
}

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn compiled(pattern: &str) -> Option<Gitignore> {
    let pattern = pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"));
    GitignoreBuilder::new(".").add_line(None, &pattern).and_then(|builder| builder.build()).ok()
}

fn matches(pattern: &str, relative_path: &str) -> bool {
    compiled(pattern).is_some_and(|rule| is_match(&rule, relative_path))
}

fn is_match(rule: &Gitignore, relative_path: &str) -> bool {
    let mut path = PathBuf::new();
    for component in Path::new(relative_path).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return false,
        }
    }
    path.file_name().is_some() && rule.matched_path_or_any_parents(&path, false).is_ignore()
}
