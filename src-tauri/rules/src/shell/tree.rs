//! Runs the parser within limits, and lists the tokens of its tree.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

const MAX_BYTES: usize = 128 << 10;
/// In the parser's progress reports. A count, unlike a clock, gives a line the same answer every time.
const MAX_STEPS: usize = 500;
const ERROR_STEP_COST: usize = 50;
const CHUNK_BYTES: usize = 64;
const READS_PER_CHUNK: usize = 8;
const SPARE_READS: usize = 500;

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
    let masked = masked(source);
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // The scanner rereads some texts from every position. When its reads are used up, it is told that the text ends.
    let reads_left = Cell::new(SPARE_READS + READS_PER_CHUNK * source.len() / CHUNK_BYTES);
    let mut read = |offset: usize, _| {
        reads_left.set(reads_left.get().saturating_sub(1));
        let rest = masked.get(offset..).filter(|_| reads_left.get() > 0).unwrap_or_default();
        &rest[..rest.len().min(CHUNK_BYTES)]
    };
    let mut steps = 0;
    let mut count = |state: &ParseState| {
        steps += if state.has_error() { ERROR_STEP_COST } else { 1 };
        if steps > MAX_STEPS || reads_left.get() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| reads_left.get() > 0)
}

/// Puts a letter for each byte that is a plain part of a word to a shell, but trips the grammar. Offsets stay the same.
fn masked(source: &str) -> Vec<u8> {
    // The scanner passes characters to C's `isdigit`, which is undefined for those above 255.
    let mut masked: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() { byte } else { b'z' }).collect();
    // The grammar reads an expression after these wherever they stand, and a shell only within `[[` and `((`.
    let has_expression = source.contains("[[") || source.contains("((");
    let starts = if has_expression { &["[ "][..] } else { &["[ ", "==", "=~"] };
    let padded = format!("{source} ");
    for (index, _) in starts.iter().flat_map(|start| padded.match_indices(start)) {
        if index == 0 || source[..index].ends_with([' ', '\t', '\n']) {
            masked[index] = b'z';
        }
    }
    masked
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
