//! Allowing: a line counts only if it is so plain that there is no doubt what it runs.

use super::{SHELLS, is_assignment, runs_others};

const MAX_WRAPPERS: usize = 3;
const SYSTEM_FOLDERS: [&str; 5] = ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// Words that make the shell read what follows as something other than their arguments.
const KEYWORDS: [&str; 16] = [
    "if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "select", "function",
    "coproc", "[[",
];

/// Programs whose first argument says what they do.
const WITH_SUBCOMMANDS: [&str; 24] = [
    "git", "gh", "npm", "pnpm", "yarn", "bun", "deno", "cargo", "rustup", "go", "docker", "podman", "kubectl", "pip",
    "pip3", "uv", "poetry", "dotnet", "brew", "apt", "make", "just", "mvn", "gradle",
];

/// Programs that run whatever their arguments name.
const INTERPRETERS: [&str; 6] = ["python", "python3", "node", "ruby", "perl", "php"];

#[derive(Default)]
struct Command {
    words: Vec<String>,
    has_glob: bool,
}

/// Whether every command in the line starts with the words of one of `prefixes`, and the line does nothing else.
pub fn command_allowed(prefixes: &[impl AsRef<str>], command_line: &str) -> bool {
    let prefixes: Vec<_> = prefixes.iter().filter_map(|prefix| only(split(prefix.as_ref())?)).collect();
    commands(command_line, MAX_WRAPPERS).is_some_and(|commands| {
        commands.iter().all(|command| prefixes.iter().any(|prefix| command.words.starts_with(&prefix.words)))
    })
}

/// A prefix to offer for "always allow". `None` unless one prefix would allow the line, and not any program at all.
pub fn suggest_prefix(command_line: &str) -> Option<String> {
    let commands = commands(command_line, MAX_WRAPPERS)?;
    let words: Vec<_> = commands.first()?.words.iter().map(String::as_str).collect();
    let length = match words[..] {
        ["npx" | "bunx" | "uvx", ..] => 2,
        [program, ..] if runs_others(program) => return None,
        [program, "-m", ..] if INTERPRETERS.contains(&program) => 3,
        [program, ..] if INTERPRETERS.contains(&program) => 2,
        ["cargo" | "go", "run", ..] => 2,
        [program, "run" | "exec" | "dlx" | "compose", ..] if WITH_SUBCOMMANDS.contains(&program) => 3,
        [program, _, ..] if WITH_SUBCOMMANDS.contains(&program) => 2,
        _ => 1,
    };
    let words = words.get(..length)?;
    let prefix = words.join(" ");
    let is_specific = !words.last()?.starts_with('-') && words.iter().all(|word| !word.contains(' '));
    (is_specific && command_allowed(&[&prefix], command_line)).then_some(prefix)
}

fn only(mut commands: Vec<Command>) -> Option<Command> {
    commands.pop().filter(|_| commands.is_empty())
}

/// The line's commands, with plain shell wrappers replaced by what they run.
fn commands(line: &str, wrappers: usize) -> Option<Vec<Command>> {
    let mut all = Vec::new();
    for command in split(line)? {
        match wrapped_line(&command) {
            Some(inner) => all.extend(commands(inner, wrappers.checked_sub(1)?)?),
            None => all.push(command),
        }
    }
    Some(all)
}

fn wrapped_line(command: &Command) -> Option<&str> {
    let [program, flags @ .., line] = &command.words[..] else { return None };
    // `./bash` could be anything.
    let is_shell =
        SYSTEM_FOLDERS.iter().filter_map(|folder| program.strip_prefix(folder)).any(|name| SHELLS.contains(&name));
    let is_plain = matches!(&*flags.join(" "), "-c" | "-lc" | "-cl" | "-l -c");
    (is_shell && is_plain && !command.has_glob).then_some(line)
}

/// At least one command, each with at least one word. `None` for anything but words, quotes, `;`, `&&`, `||` and `|`.
fn split(line: &str) -> Option<Vec<Command>> {
    // PowerShell takes curly quotes for quotes, and `cmd` has its own escapes and knows no single quotes.
    let is_unclear =
        |c: char| (c.is_control() && c != '\t') || ('‘'..='„').contains(&c) || (cfg!(windows) && "'%^".contains(c));
    if line.contains(is_unclear) {
        return None;
    }
    let mut commands = vec![Command::default()];
    let mut word: Option<String> = None;
    let mut chars = line.chars().chain([' ']).peekable();
    while let Some(c) = chars.next() {
        let command = commands.last_mut()?;
        match c {
            ' ' | '\t' => command.words.extend(word.take()),
            ';' | '&' | '|' => {
                let doubled = chars.next_if_eq(&c).is_some();
                if matches!((c, doubled), (';', true) | ('&', false)) {
                    return None;
                }
                command.words.extend(word.take());
                commands.push(Command::default());
            }
            '\'' | '"' => {
                let word = word.get_or_insert_default();
                loop {
                    match chars.next()? {
                        quote if quote == c => break,
                        '$' | '`' if c == '"' => return None,
                        // Shells disagree on what these escapes mean.
                        '\\' if matches!(chars.peek(), Some('\'' | '"' | '\\')) => return None,
                        other => word.push(other),
                    }
                }
            }
            '$' | '`' | '\\' | '<' | '>' | '(' | ')' | '{' | '}' | '#' | '!' => return None,
            other => {
                command.has_glob |= "*?[".contains(other);
                word.get_or_insert_default().push(other);
            }
        }
    }
    let is_simple = |command: &Command| {
        command.words.first().is_some_and(|word| !is_assignment(word) && !KEYWORDS.contains(&&**word))
    };
    commands.iter().all(is_simple).then_some(commands)
}
