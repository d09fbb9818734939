//! A last resort for text that the parser cannot read. A shell may still run a part of it.

use super::{Command, Word};

/// Everything in the text that looks like a command. Any of a command's words may be the program.
pub(crate) fn rough_commands(source: &str) -> Vec<Command> {
    let joined = source.replace("\\\n", "");
    // A quote or a backslash may join the letters around it or part them, and a backslash may end a comment.
    let mut readings = vec![
        joined.replace("$'", "").replace("$\"", "").replace(['\'', '"', '\\'], ""),
        source.replace(['\'', '"', '\\', ',', '[', ']', '{', '}'], " "),
        source.replace(['\'', '"', '\\'], ""),
    ];
    readings.dedup();
    let pieces = readings.iter().flat_map(|reading| reading.split([';', '|', '&', '(', ')', '`', '\n']));
    pieces.map(command).filter(|command| !command.words.is_empty()).collect()
}

fn command(piece: &str) -> Command {
    let texts = piece.split(|c: char| c.is_whitespace() || "<>$".contains(c)).filter(|text| !text.is_empty());
    let words = texts.map(|text| Word { is_glob: text.contains(['*', '?', '[']), ..Word::plain(text) });
    Command { words: words.collect(), ..Command::default() }
}

/// How many substitutions are open at once, at most.
pub(crate) fn nesting(source: &str) -> usize {
    let depths = source.split(')').scan(0usize, |open, part| {
        *open = open.saturating_sub(1) + part.matches("$(").count();
        Some(*open)
    });
    depths.max().unwrap_or_default()
}
