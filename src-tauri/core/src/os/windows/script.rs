//! Shell text for cmd, which takes one line as an argument and reads no backslash before a quote.

use std::io::{self, Write};
use std::os::windows::process::CommandExt;
use std::process::Command;

use tempfile::TempPath;

/// Keep it until cmd has ended.
pub(super) struct Script {
    _batch_file: Option<TempPath>,
}

impl Script {
    pub fn give_to(cmd: &mut Command, text: &str) -> io::Result<Self> {
        let text = text.trim();
        cmd.raw_arg("/D /S /C");
        if !text.contains('\n') {
            cmd.raw_arg(format!("\"{text}\""));
            return Ok(Self { _batch_file: None });
        }
        let mut file = tempfile::Builder::new().prefix("tiller-").suffix(".cmd").tempfile()?;
        file.write_all(as_batch_file(text, is_batch_file).as_bytes())?;
        cmd.raw_arg(format!("\"\"{}\"\"", file.path().display()));
        Ok(Self { _batch_file: Some(file.into_temp_path()) })
    }
}

fn is_batch_file(name: &str) -> bool {
    let found = which::which(name).or_else(|_| which::which(format!(".\\{name}")));
    let extension = found.ok().and_then(|path| Some(path.extension()?.to_ascii_lowercase()));
    extension.is_some_and(|extension| extension == "cmd" || extension == "bat")
}

/// A batch file that starts another, as npm is, goes on afterwards only if it says `call`.
fn as_batch_file(text: &str, is_batch_file: impl Fn(&str) -> bool) -> String {
    // Code page 65001 is UTF-8.
    let mut batch = String::from("@echo off\r\nchcp 65001 >NUL\r\n");
    for line in text.lines() {
        let (mut is_quoted, mut is_escaped, mut begins_command) = (false, false, true);
        for (at, letter) in line.char_indices() {
            if begins_command && !" \t(@&|".contains(letter) {
                begins_command = false;
                if is_batch_file(first_word(&line[at..])) {
                    batch += "call ";
                }
            }
            is_quoted ^= letter == '"' && !is_escaped;
            begins_command |= "&|".contains(letter) && !is_quoted && !is_escaped;
            is_escaped = letter == '^' && !is_quoted && !is_escaped;
            batch.push(letter);
        }
        batch += "\r\n";
    }
    batch + "exit /b %errorlevel%\r\n"
}

fn first_word(command: &str) -> &str {
    match command.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => command.split([' ', '\t', '&', '|', '<', '>', ')']).next(),
    }
    .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_batch_file_in_a_commands_place_is_called() {
        for (line, wanted) in [
            ("npm ci", "call npm ci"),
            ("  cd a && npm test||npm", "  cd a && call npm test||call npm"),
            ("(\"C:\\a b\\npm\" ci)", "(call \"C:\\a b\\npm\" ci)"),
            ("echo npm \"& npm\" ^& npm 2>&1", "echo npm \"& npm\" ^& npm 2>&1"),
            ("call npm ci", "call npm ci"),
        ] {
            assert_eq!(as_batch_file(line, |name| name.ends_with("npm")).lines().nth(2), Some(wanted));
        }
    }
}
