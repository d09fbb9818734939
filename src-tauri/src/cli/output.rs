//! Printing. Agents' text is untrusted, and a terminal obeys control characters.

use std::io::{ErrorKind, IsTerminal, Write};

use serde::Serialize;
use tiller_core::{Error, Result};

/// Spells out whatever could move the cursor or reorder the line.
pub fn visible(text: &str) -> String {
    let disguises = |letter: char| {
        (letter.is_control() && !matches!(letter, '\n' | '\t'))
            || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        if disguises(letter) { shown.extend(letter.escape_unicode()) } else { shown.push(letter) }
    }
    shown
}

/// A line on stderr. If that is closed, there is nowhere left to complain.
pub fn say(text: &str) {
    writeln!(std::io::stderr(), "{}", visible(text)).ok();
}

/// Exactly `text` on stdout, unless that is a terminal. A reader that has had enough, like `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let written = if stdout.is_terminal() {
        stdout.write_all(visible(text).as_bytes())
    } else {
        stdout.write_all(text.as_bytes())
    };
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("The output cannot be written: {error}.")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string(value)? + "\n"))
}

pub fn print_table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> Result<()> {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    print(&rows.iter().map(line).collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn control_and_bidi_characters_cannot_disguise_a_command() {
        assert_eq!(super::visible("rm x\r\u{1b}[2Kls \u{202e}é\n"), "rm x\\u{d}\\u{1b}[2Kls \\u{202e}é\n");
    }
}
