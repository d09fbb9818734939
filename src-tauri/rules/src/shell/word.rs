//! Takes the quotes off a word, and notes what the shell would compute in it.

use tree_sitter::Node;

use super::Doubt;

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Word {
    /// Without quotes. Computed parts are left out, but `$HOME` is `~` and `$PWD` is `.`.
    pub text: String,
    pub is_glob: bool,
    pub is_computed: bool,
    /// The scripts of its substitutions.
    pub scripts: Vec<String>,
}

impl Word {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

/// Builds one word from the parser's nodes, which may be several.
pub(super) struct WordReader<'a> {
    source: &'a str,
    word: Word,
    doubts: Vec<Doubt>,
}

impl<'a> WordReader<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, word: Word::default(), doubts: Vec::new() }
    }

    pub fn finish(self) -> (Word, Vec<Doubt>) {
        (self.word, self.doubts)
    }

    pub fn read(&mut self, node: Node) {
        let written = self.slice(node.start_byte(), node.end_byte());
        match node.kind() {
            "raw_string" => self.single_quoted(written),
            "ansi_c_string" => self.ansi_c_quoted(written),
            "heredoc_start" => self.delimiter(written),
            "string" => self.double_quoted(node),
            "command_substitution" | "process_substitution" => self.substitution(written),
            "simple_expansion" | "expansion" | "arithmetic_expansion" => self.expansion(written),
            "$" if self.source.get(node.end_byte()..).is_some_and(|rest| rest.starts_with('"')) => {
                self.doubts.push(Doubt::Syntax("$".into()));
            }
            _ if node.child_count() == 0 => self.unquoted(written),
            _ => {
                let mut end = node.start_byte();
                for child in node.children(&mut node.walk()) {
                    self.unquoted(self.slice(end, child.start_byte()));
                    self.read(child);
                    end = child.end_byte();
                }
                self.unquoted(self.slice(end, node.end_byte()));
            }
        }
    }

    fn slice(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or_default()
    }

    fn unquoted(&mut self, written: &str) {
        let mut chars = written.chars();
        while let Some(mut c) = chars.next() {
            match c {
                // On Windows it may as well be part of a program's path.
                '\\' if cfg!(windows) => self.doubts.push(Doubt::Syntax(c.into())),
                '\\' => match chars.next() {
                    None | Some('\n') => self.doubts.push(Doubt::Unreadable),
                    Some(escaped) => {
                        // fish gives a meaning to an escaped letter.
                        if escaped.is_alphanumeric() {
                            self.doubts.push(Doubt::Syntax(c.into()));
                        }
                        c = escaped;
                    }
                },
                '*' | '?' | '[' => self.word.is_glob = true,
                '{' => {
                    self.word.is_glob = true;
                    self.doubts.push(Doubt::Syntax(c.into()));
                }
                '$' | '}' | '#' | '!' => self.doubts.push(Doubt::Syntax(c.into())),
                // A shell would have ended the word here, so the parser has misread it.
                ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\'' | '"' | '`' => {
                    self.doubts.push(Doubt::Unreadable);
                }
                _ => {}
            }
            self.word.text.push(c);
        }
    }

    /// The parser ends a here-document's delimiter only at a blank, and takes off only the simplest quotes.
    fn delimiter(&mut self, written: &str) {
        let inside = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
        self.unquoted(inside('\'').or(inside('"')).unwrap_or(written));
    }

    fn single_quoted(&mut self, written: &str) {
        let inside = self.between("'", written, "'");
        // fish reads these as escapes.
        if inside.ends_with('\\') || inside.contains("\\\\") {
            self.doubts.push(Doubt::Syntax("\\".into()));
        }
        self.word.text.push_str(inside);
    }

    fn ansi_c_quoted(&mut self, written: &str) {
        self.doubts.push(Doubt::Syntax("$'".into()));
        let mut chars = self.between("$'", written, "'").chars().peekable();
        while let Some(c) = chars.next() {
            if c != '\\' {
                if c == '\'' {
                    self.doubts.push(Doubt::Unreadable);
                }
                self.word.text.push(c);
                continue;
            }
            let (radix, length) = match chars.next_if(|next| !next.is_digit(8)) {
                None => (8, 3),
                Some('x') => (16, 2),
                Some('u') => (16, 4),
                Some('U') => (16, 8),
                Some(other) => {
                    self.word.text.push(match other {
                        'n' => '\n',
                        't' => '\t',
                        _ => other,
                    });
                    continue;
                }
            };
            let digits: String = (0..length).map_while(|_| chars.next_if(|next| next.is_digit(radix))).collect();
            self.word.text.extend(u32::from_str_radix(&digits, radix).ok().and_then(char::from_u32));
        }
    }

    fn double_quoted(&mut self, node: Node) {
        let written = self.slice(node.start_byte(), node.end_byte());
        self.between("\"", written, "\"");
        let mut end = node.start_byte() + 1;
        for child in node.named_children(&mut node.walk()).filter(|child| child.kind() != "string_content") {
            // The parser counts the blanks before an expansion as part of it.
            let start = child.end_byte() - self.slice(child.start_byte(), child.end_byte()).trim_start().len();
            self.double_quoted_text(self.slice(end, start));
            match child.kind() {
                "command_substitution" => self.substitution(self.slice(start, child.end_byte())),
                _ => self.expansion(self.slice(start, child.end_byte())),
            }
            end = child.end_byte();
        }
        self.double_quoted_text(self.slice(end, node.end_byte().saturating_sub(1)));
    }

    fn double_quoted_text(&mut self, written: &str) {
        let mut chars = written.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => {
                    let escaped = chars.next_if(|next| "$`\"\\\n".contains(*next));
                    // PowerShell has no such escapes, and fish lacks some.
                    if escaped.is_some_and(|escaped| cfg!(windows) || escaped == '\n') {
                        self.doubts.push(Doubt::Syntax(c.into()));
                    }
                    self.word.text.extend(Some(escaped.unwrap_or(c)).filter(|kept| *kept != '\n'));
                    continue;
                }
                '$' if chars.peek() != Some(&'(') => self.doubts.push(Doubt::Syntax(c.into())),
                '$' | '`' | '"' => self.doubts.push(Doubt::Unreadable),
                _ => {}
            }
            self.word.text.push(c);
        }
    }

    fn substitution(&mut self, written: &str) {
        self.computed(written);
        let script = match written.get(..2) {
            Some(opening @ ("$(" | "<(" | ">(")) => self.between(opening, written, ")").to_owned(),
            _ => {
                let inside = self.between("`", written, "`");
                // The parser lets quotes and nesting hide a backtick, and a shell does not.
                if inside.contains('`') {
                    self.doubts.push(Doubt::Unreadable);
                }
                inside.replace("\\\\", "\\").replace("\\$", "$")
            }
        };
        self.word.scripts.push(script);
    }

    fn expansion(&mut self, written: &str) {
        match written {
            "$HOME" | "${HOME}" => self.word.text.push('~'),
            "$PWD" | "${PWD}" => self.word.text.push('.'),
            _ => {}
        }
        self.computed(written);
        let inside = written.get(1..).unwrap_or_default();
        // The parser does not find every substitution inside an expansion, and lets blanks stand between `$` and a name.
        let is_parted = !inside.starts_with(['{', '(', '[']) && inside.contains(char::is_whitespace);
        if inside.contains("$(") || inside.contains('`') || is_parted {
            self.doubts.push(Doubt::Unreadable);
        }
    }

    fn computed(&mut self, written: &str) {
        self.word.is_computed = true;
        self.doubts.push(Doubt::Computed(written.to_owned()));
    }

    fn between<'w>(&mut self, opening: &str, written: &'w str, closing: &str) -> &'w str {
        written.strip_prefix(opening).and_then(|rest| rest.strip_suffix(closing)).unwrap_or_else(|| {
            self.doubts.push(Doubt::Unreadable);
            written
        })
    }
}
