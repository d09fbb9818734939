//! Runs the parser within limits, and lists the tokens of its tree.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

const MAX_BYTES: usize = 128 << 10;
/// The parser reports about every hundred steps. A count, unlike a clock, gives a line the same answer every time.
const MAX_REPORTS: usize = 500;

/// Nodes that make up a word, or a part of one.
const WORD_KINDS: [&str; 20] = [
    "word",
    "number",
    "string",
    "raw_string",
    "ansi_c_string",
    "translated_string",
    "concatenation",
    "brace_expression",
    "simple_expansion",
    "expansion",
    "arithmetic_expansion",
    "command_substitution",
    "process_substitution",
    "variable_assignment",
    "variable_name",
    "file_descriptor",
    "test_operator",
    "regex",
    "extglob_pattern",
    "heredoc_start",
];

/// `None` if the text is too long or takes too many steps.
pub(super) fn parse(source: &str) -> Option<Tree> {
    if source.len() > MAX_BYTES {
        return None;
    }
    // The grammar's scanner passes characters to C's `isdigit`, which is undefined for those above 255. To a shell
    // they are all plain letters, and one letter for each byte keeps the offsets.
    let ascii: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() { byte } else { b'z' }).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut reports = 0;
    let mut count = |_: &ParseState| {
        reports += 1;
        if reports > MAX_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count);
    parser.parse_with_options(&mut |offset, _| ascii.get(offset..).unwrap_or_default(), None, Some(options))
}

/// Words, here-documents, keywords and operators, in order. A long `&&` chain is a deep tree, so this does not recurse.
pub(super) fn tokens(tree: &Tree) -> Vec<Node<'_>> {
    let mut tokens = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if !is_word(node) && node.kind() != "heredoc_body" && cursor.goto_first_child() {
            continue;
        }
        if !node.byte_range().is_empty() {
            tokens.push(node);
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokens;
            }
        }
    }
}

pub(super) fn is_word(node: Node) -> bool {
    node.is_named() && WORD_KINDS.contains(&node.kind())
}
