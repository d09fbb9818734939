//! Brace expansion, which the parser leaves to its caller.

use super::{Command, Word};

const MAX_BRACE_WORDS: usize = 64;
const MAX_WORD_BYTES: usize = 1024;

/// Turns `a{b,c}` into `ab ac`.
pub(crate) fn with_braces_expanded(command: &Command) -> Command {
    let mut words = Vec::new();
    for word in &command.words {
        let mut pending = vec![word.clone()];
        let mut expansions = 0;
        while let Some(word) = pending.pop() {
            let may_expand = word.is_glob && word.text.len() <= MAX_WORD_BYTES && expansions < MAX_BRACE_WORDS;
            match innermost_braces(&word.text).filter(|_| may_expand) {
                None => words.push(word),
                Some([before, choices, after]) => {
                    for choice in choices.rsplit(',') {
                        let text = format!("{before}{choice}{after}");
                        pending.push(Word { is_glob: text.contains(['*', '?', '[', '{']), text, ..word.clone() });
                        expansions += 1;
                    }
                }
            }
        }
    }
    Command { words, ..command.clone() }
}

fn innermost_braces(text: &str) -> Option<[&str; 3]> {
    let (start, after) = text.split_once('}')?;
    let (before, choices) = start.rsplit_once('{')?;
    (1..MAX_BRACE_WORDS).contains(&choices.matches(',').count()).then_some([before, choices, after])
}
