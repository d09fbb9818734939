//! Printing. Agents' text is untrusted, and a terminal obeys control characters.

use std::io::{ErrorKind, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;
use tiller_core::{Error, Result};

/// What draws nothing, but for the joiners and selectors that emoji and some scripts need.
const UNSEEN: [RangeInclusive<char>; 15] = [
    '\u{ad}'..='\u{ad}',
    '\u{34f}'..='\u{34f}',
    '\u{61c}'..='\u{61c}',
    '\u{115f}'..='\u{1160}',
    '\u{17b4}'..='\u{17b5}',
    '\u{180b}'..='\u{180f}',
    '\u{200b}'..='\u{200b}',
    '\u{200e}'..='\u{200f}',
    '\u{2028}'..='\u{202e}',
    '\u{2060}'..='\u{206f}',
    '\u{3164}'..='\u{3164}',
    '\u{fe00}'..='\u{fe0d}',
    '\u{feff}'..='\u{feff}',
    '\u{ffa0}'..='\u{ffa0}',
    '\u{e0000}'..='\u{e0fff}',
];

/// Odd while a write is under way.
static WRITES: AtomicU64 = AtomicU64::new(0);

/// The write that is under way. If it is the same one a while later, its reader has stopped reading.
pub fn write_under_way() -> Option<u64> {
    Some(WRITES.load(Ordering::Relaxed)).filter(|count| count % 2 == 1)
}

fn write(mut to: impl Write, text: &str) -> std::io::Result<()> {
    WRITES.fetch_add(1, Ordering::Relaxed);
    let written = to.write_all(text.as_bytes()).and_then(|()| to.flush());
    WRITES.fetch_add(1, Ordering::Relaxed);
    written
}

fn disguises(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || (!letter.is_ascii() && UNSEEN.iter().any(|range| range.contains(&letter)))
}

/// Spells out whatever could move the cursor, reorder the line or hide in it.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        if disguises(letter) { shown.extend(letter.escape_unicode()) } else { shown.push(letter) }
    }
    shown
}

/// For a name or a path, in which a line end could pass for a line of Tiller's own.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n")
}

/// A line on stderr. If that is closed, there is nowhere left to complain.
pub fn say(text: &str) {
    write(std::io::stderr(), &(visible(text) + "\n")).ok();
}

pub fn say_in_colour(text: &str, colour: &'static str) {
    write(std::io::stderr(), &format!("\x1b[{colour}m{}\x1b[0m\n", visible(text))).ok();
}

/// Exactly `text` on stdout, unless that is a terminal. A reader that has had enough, like `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let stdout = std::io::stdout();
    match if stdout.is_terminal() { write(stdout, &visible(text)) } else { write(stdout, text) } {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("The output cannot be written: {error}.")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_encoded(&(serde_json::to_string(value)? + "\n"))
}

/// On a terminal, JSON's own escapes keep it both harmless and valid.
pub fn print_encoded(json: &str) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return print(json);
    }
    let escaped = |letter: char| letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let letters = json.chars().map(|letter| if disguises(letter) { escaped(letter) } else { String::from(letter) });
    print(&letters.collect::<String>())
}

pub fn print_table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> Result<()> {
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| one_line(cell))).collect();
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
