//! Groups the parser's tokens into commands.
//!
//! The grammar is made for editors: it hangs a redirection on a whole list, and takes the words after one for more
//! targets. So this goes by the order of the tokens and not by the shape of the tree, and checks the text between them.

use std::ops::Range;

use tree_sitter::Node;

use super::word::WordReader;
use super::{Command, Doubt, Flow, Joint, Redirection, Word, tree};

/// Tokens of the grammar that are ordinary words to a shell.
const PLAIN_TOKENS: [&str; 12] =
    ["export", "declare", "typeset", "readonly", "local", "unset", "unsetenv", "[", "]", "=", "==", "=~"];
/// Keywords that are followed by data and not by a command.
const BEFORE_DATA: [&str; 5] = ["for", "select", "case", "in", "[["];

#[derive(Debug, Default)]
pub(crate) struct Script {
    pub commands: Vec<Command>,
    /// The first doubt, except that [`Doubt::Unreadable`] outweighs the others.
    pub doubt: Option<Doubt>,
}

impl Script {
    pub fn parse(source: &str) -> Self {
        let Some(tree) = tree::parse(source) else {
            return Self { commands: Vec::new(), doubt: Some(Doubt::Unreadable) };
        };
        let mut reader = ScriptReader { source, ..ScriptReader::default() };
        if tree.root_node().has_error() {
            reader.doubt(Doubt::Unreadable);
        }
        if let Some(unclear) = source.chars().find(|c| is_unclear(*c)) {
            reader.doubt(Doubt::Syntax(unclear.escape_debug().to_string()));
        }
        tree::tokens(&tree).into_iter().for_each(|token| reader.read(token));
        reader.finish()
    }

    pub fn is_readable(&self) -> bool {
        self.doubt != Some(Doubt::Unreadable)
    }
}

/// PowerShell takes curly quotes for quotes, and `cmd` has its own escapes and knows no single quotes.
fn is_unclear(c: char) -> bool {
    (c.is_control() && !"\t\n".contains(c)) || ('‘'..='„').contains(&c) || (cfg!(windows) && "'%^\n".contains(c))
}

#[derive(Default)]
struct ScriptReader<'a> {
    source: &'a str,
    script: Script,
    /// Where the last token ended.
    end: usize,
    command: Option<Command>,
    /// The first operator since the last command.
    joint: Option<Joint>,
    /// The word being read, and where it is written.
    word: Option<(WordReader<'a>, Range<usize>)>,
    /// A redirection that waits for its target.
    operator: Option<&'a str>,
    has_redirected_both: bool,
    expands_here_document: bool,
}

impl<'a> ScriptReader<'a> {
    fn read(&mut self, token: Node) {
        let written = self.source.get(token.byte_range()).unwrap_or_default();
        self.skip_to(token.start_byte());
        self.end = token.end_byte();
        if tree::is_word(token) || PLAIN_TOKENS.contains(&token.kind()) || token.kind() == "$" {
            let (reader, range) = self.word.get_or_insert_with(|| (WordReader::new(self.source), token.byte_range()));
            reader.read(token);
            range.end = token.end_byte();
            return;
        }
        match token.kind() {
            "<" | ">" | ">>" | ">|" | "<&" | ">&" | "&>" | "&>>" | "<<" | "<<-" | "<<<" => self.redirect(written),
            "<&-" | ">&-" => {
                self.redirect(written);
                self.operator = None;
            }
            "heredoc_body" => self.here_document(written),
            "heredoc_end" => self.end_here_document(token),
            "comment" => {
                // Within a word, `#` starts no comment.
                self.doubt(if self.word.is_some() { Doubt::Unreadable } else { Doubt::Syntax("#".into()) });
            }
            ";" => self.join(Joint::Sequence),
            "&&" => self.join(Joint::And),
            "|" | "|&" => self.join(Joint::Pipe),
            "||" => self.join(Joint::Other),
            kind => {
                self.join(Joint::Other);
                self.doubt(Doubt::Syntax(written.to_owned()));
                if BEFORE_DATA.contains(&kind) {
                    self.command().words.push(Word::plain(kind));
                }
            }
        }
    }

    fn finish(mut self) -> Script {
        self.skip_to(self.source.len());
        self.end_command();
        self.script
    }

    /// Reads the text between two tokens, where the parser passes over more than a shell does.
    fn skip_to(&mut self, start: usize) {
        let written = self.source.get(self.end..start).unwrap_or_default();
        let gap = written.replace("\\\n", "");
        if gap.contains(|c| !" \t\n".contains(c)) || (gap.is_empty() && !written.is_empty()) {
            self.doubt(Doubt::Unreadable);
        }
        if gap.contains('\n') {
            self.end_command();
        } else if !gap.is_empty() {
            self.end_word();
        }
    }

    fn redirect(&mut self, operator: &'a str) {
        let is_descriptor = |range: &Range<usize>| self.source.get(range.clone()).is_some_and(is_number);
        let takes_descriptor = self.operator.is_none() && !operator.starts_with('&');
        self.word.take_if(|(_, range)| takes_descriptor && is_descriptor(range));
        self.end_word();
        self.command();
        if self.operator.replace(operator).is_some() {
            self.doubt(Doubt::Unreadable);
        }
    }

    fn here_document(&mut self, body: &str) {
        self.end_command();
        // The parser does not find every substitution in a here-document.
        if self.expands_here_document && (body.contains("$(") || body.contains('`')) {
            self.doubt(Doubt::Unreadable);
        }
        if let Some(command) = self.script.commands.last_mut() {
            command.redirections.push(Redirection { flow: Flow::FromText, target: Word::plain(body) });
        }
    }

    /// The parser ends a here-document at any line that starts with the delimiter. A shell wants it alone.
    fn end_here_document(&mut self, token: Node) {
        let before = self.source.get(..token.start_byte()).unwrap_or_default().trim_end_matches('\t');
        let after = self.source.get(token.end_byte()..).unwrap_or_default();
        if !before.ends_with('\n') || !(after.is_empty() || after.starts_with('\n')) {
            self.doubt(Doubt::Unreadable);
        }
    }

    fn join(&mut self, joint: Joint) {
        self.end_command();
        self.joint.get_or_insert(joint);
    }

    fn command(&mut self) -> &mut Command {
        self.command
            .get_or_insert_with(|| Command { joint: self.joint.take().unwrap_or_default(), ..Command::default() })
    }

    fn end_word(&mut self) {
        let Some((reader, range)) = self.word.take() else { return };
        let written = self.source.get(range).unwrap_or_default();
        let (word, doubts) = reader.finish();
        doubts.into_iter().for_each(|doubt| self.doubt(doubt));
        if let Some(operator) = self.operator.take() {
            return self.end_redirection(operator, word, written);
        }
        // To dash, `a &>file b` is two commands.
        if self.has_redirected_both {
            self.doubt(Doubt::Unreadable);
        }
        let command = self.command();
        if command.words.is_empty() && is_assignment(written) {
            command.assignments.push(word);
        } else {
            command.words.push(word);
        }
    }

    fn end_redirection(&mut self, operator: &str, target: Word, written: &str) {
        let flow = match operator {
            "<&" | ">&" if is_number(written) || written == "-" => return,
            "<<" | "<<-" => {
                self.expands_here_document = !written.contains(['\'', '"', '\\']);
                return self.doubt(Doubt::Syntax(operator.into()));
            }
            "<<<" => {
                self.doubt(Doubt::Syntax(operator.into()));
                Flow::FromText
            }
            "<" | "<&" => Flow::FromFile,
            _ => Flow::ToFile,
        };
        self.has_redirected_both |= operator.starts_with('&');
        self.command().redirections.push(Redirection { flow, target });
    }

    fn end_command(&mut self) {
        self.end_word();
        if self.operator.take().is_some() {
            self.doubt(Doubt::Unreadable);
        }
        self.has_redirected_both = false;
        self.script.commands.extend(self.command.take());
    }

    fn doubt(&mut self, doubt: Doubt) {
        if self.script.doubt.is_none() || doubt == Doubt::Unreadable {
            self.script.doubt = Some(doubt);
        }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_assignment(written: &str) -> bool {
    let Some((name, _)) = written.split_once('=') else { return false };
    let name = name.strip_suffix('+').unwrap_or(name);
    let name = name.strip_suffix(']').and_then(|indexed| indexed.split_once('[')).map_or(name, |(array, _)| array);
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
