//! The pattern of a command rule: the first words of a command, after any variables that it sets.

use super::plain::wrapped_line;
use crate::shell::{Command, Script, Word};

const EXAMPLE: &str = "Give the first words of one plain command, such as “git status”.";

pub(super) struct Pattern<'a> {
    pub written: &'a str,
    pub assignments: Vec<String>,
    /// At least one.
    pub words: Vec<String>,
    /// Whether it ends with `:*`, so that `npm run test:*` also matches `npm run test:unit`.
    has_open_end: bool,
}

impl<'a> Pattern<'a> {
    pub fn for_allowing(written: &'a str) -> Option<Self> {
        Self::new(written, &only_command(Spelling::of(written).words)?)
    }

    /// A stored deny rule holds even if it would be refused today.
    pub fn for_denying(written: &'a str) -> Option<Self> {
        let mut command = Script::parse(Spelling::of(written).words).commands.pop()?;
        command.words.retain(|word| !(word.is_glob && word.text == "*"));
        Self::new(written, &command)
    }

    fn new(written: &'a str, command: &Command) -> Option<Self> {
        let texts = |words: &[Word]| words.iter().map(|word| word.text.clone()).collect();
        command.words.first().filter(|program| !program.text.is_empty())?;
        let has_open_end = Spelling::of(written).has_open_end;
        Some(Self { written, assignments: texts(&command.assignments), words: texts(&command.words), has_open_end })
    }

    pub fn has_word_at(&self, index: usize, word: &str) -> bool {
        let is_open = self.has_open_end && index > 0 && index + 1 == self.words.len();
        let rest = self.words.get(index).and_then(|own| word.strip_prefix(own.as_str()));
        rest.is_some_and(|rest| rest.is_empty() || (is_open && rest.starts_with(':')))
    }
}

/// A pattern without the marks that other tools put around one: `Bash(…)`, and a last ` *` or `:*`.
struct Spelling<'a> {
    words: &'a str,
    has_open_end: bool,
}

impl<'a> Spelling<'a> {
    fn of(written: &'a str) -> Self {
        let written = written.trim_start_matches('\u{feff}').trim();
        let inside = written.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(written).trim();
        let open = inside.strip_suffix(":*");
        let words = open.or(inside.strip_suffix(" *")).or(inside.strip_suffix(" **")).unwrap_or(inside).trim_end();
        Self { words, has_open_end: open.is_some() }
    }
}

fn only_command(source: &str) -> Option<Command> {
    let mut script = Script::parse(source);
    let command = script.commands.pop()?;
    let is_alone = script.commands.is_empty() && script.doubt.is_none();
    (is_alone && command.redirections.is_empty()).then_some(command)
}

/// The pattern to store, or why it is refused and what to write instead. The result is never
/// [widened](command_pattern_widened).
pub fn checked_command_pattern(pattern: &str) -> Result<String, String> {
    let Spelling { words, has_open_end } = Spelling::of(pattern);
    let command = only_command(words).filter(|command| !command.words.is_empty() && !words.contains('\n'));
    let command = command.ok_or(EXAMPLE)?;
    if words.contains(", ") && command.words.iter().any(|word| word.text.ends_with(',')) {
        return Err(format!("Make one rule for each command. {EXAMPLE}"));
    }
    if wrapped_line(&command).is_some() {
        return Err(format!("Leave out the shell: rules apply to the commands inside it. {EXAMPLE}"));
    }
    if let Some(index) = command.words.iter().position(|word| word.is_glob && word.text.contains('*')) {
        let start = command.texts()[..index].join(" ");
        let advice =
            if index == 0 { EXAMPLE.into() } else { format!("“{start}” covers all that begins that way.") };
        return Err(format!("A rule matches whole words, so “*” can only stand alone at its end. {advice}"));
    }
    // The bare form with `:*` is kept for patterns that were stored when it matched nothing.
    Ok(if has_open_end && command.words.len() > 1 { format!("Bash({words}:*)") } else { words.to_owned() })
}

/// Whether a stored allow pattern matches now, and did not in version 0.1.0, which took a last `*` for a word.
pub fn command_pattern_widened(pattern: &str) -> bool {
    let pattern = pattern.trim();
    pattern.ends_with('*') && Spelling::of(pattern).words != pattern && Pattern::for_allowing(pattern).is_some()
}
