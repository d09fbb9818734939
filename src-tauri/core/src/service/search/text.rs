//! What counts as a match, and the pieces of words that let the index find one.
//!
//! FTS5's trigram tokenizer finds nothing shorter than three letters, and many words in Chinese or Japanese have two.
//! So Tiller cuts the pieces itself. The index only narrows the search: each candidate's text has the last word.

use std::collections::HashSet;

use serde::Serialize;
use ts_rs::TS;
use unicode_normalization::char::decompose_canonical;

use crate::{Error, Result};

/// The long ones keep a rare word cheap to find even when its short pieces are all common.
const PIECE_LENGTHS: [usize; 5] = [1, 2, 3, 5, 8];
const MAX_QUERY_CHARACTERS: usize = 1000;
/// More pieces would narrow the search no further.
const MAX_QUERY_PIECES: usize = 32;
const SNIPPET_LEAD: usize = 40;
const SNIPPET_LENGTH: usize = 180;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SnippetPart {
    pub text: String,
    pub matched: bool,
}

/// Texts that must all occur, already folded.
pub(super) struct Query(Vec<String>);

impl Query {
    pub fn words(query: &str) -> Result<Self> {
        Ok(Self(checked(query)?.split_whitespace().map(str::to_owned).collect()))
    }

    pub fn phrase(query: &str) -> Result<Self> {
        Ok(Self(Some(checked(query)?).filter(|phrase| !phrase.trim().is_empty()).into_iter().collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For FTS5. No piece holds a quote, or any other ASCII punctuation.
    pub fn expression(&self) -> String {
        let mut pieces = Vec::new();
        for word in self.0.iter().flat_map(|term| term.split_whitespace()) {
            let letters: Vec<char> = word.chars().map(token_letter).collect();
            let length = PIECE_LENGTHS.into_iter().rfind(|length| *length <= letters.len()).unwrap_or(1);
            pieces.extend(letters.windows(length).map(|piece| format!("\"{}\"", String::from_iter(piece))));
        }
        let step = pieces.len().div_ceil(MAX_QUERY_PIECES).max(1);
        pieces.into_iter().step_by(step).collect::<Vec<_>>().join(" ")
    }

    /// How often the rarest of the terms occurs.
    pub fn count_in(&self, text: &str) -> usize {
        let folded = fold(text);
        self.0.iter().map(|term| folded.matches(term.as_str()).count()).min().unwrap_or(0)
    }

    /// One line around the first match.
    pub fn snippet(&self, text: &str) -> Vec<SnippetPart> {
        let folded = fold(text);
        let first = self.0.iter().filter_map(|term| folded.find(term.as_str())).min().unwrap_or(0);
        // Each letter of the text, with where it begins in the folded text.
        let letters = || {
            text.chars().scan(0, |offset, letter| {
                let begins = *offset;
                fold_letter(letter, |folded| *offset += folded.len_utf8());
                Some((begins, letter))
            })
        };
        let skipped = letters().take_while(|(begins, _)| *begins < first).count().saturating_sub(SNIPPET_LEAD);
        let mut shown: Vec<_> = letters().skip(skipped).take(SNIPPET_LENGTH + 1).collect();
        if skipped > 0 {
            let (_, letter) = &mut shown[0];
            *letter = '…';
        }
        if let Some((_, letter)) = shown.get_mut(SNIPPET_LENGTH) {
            *letter = '…';
        }
        let mut parts: Vec<SnippetPart> = Vec::new();
        let mut matched_until = 0;
        for (begins, letter) in shown {
            let starting = self.0.iter().filter(|term| folded[begins..].starts_with(term.as_str()));
            matched_until = starting.map(|term| begins + term.len()).fold(matched_until, usize::max);
            let matched = begins < matched_until;
            let letter = if is_blank(letter) { ' ' } else { letter };
            if letter == ' ' && parts.last().is_none_or(|part| part.text.ends_with(' ')) {
                continue;
            }
            match parts.last_mut().filter(|part| part.matched == matched) {
                Some(part) => part.text.push(letter),
                None => parts.push(SnippetPart { text: letter.into(), matched }),
            }
        }
        parts
    }
}

fn checked(query: &str) -> Result<String> {
    if query.chars().count() > MAX_QUERY_CHARACTERS {
        return Err(Error::Usage(format!("A search can have at most {MAX_QUERY_CHARACTERS} characters.")));
    }
    Ok(fold(query))
}

/// Each distinct piece of each word, with spaces between.
pub(super) fn pieces(text: &str) -> String {
    let letters: Vec<char> = fold(text).chars().map(token_letter).collect();
    let words: HashSet<&[char]> = letters.split(|letter| *letter == ' ').collect();
    let all = words.into_iter().flat_map(|word| PIECE_LENGTHS.into_iter().flat_map(|length| word.windows(length)));
    let mut pieces = String::new();
    for piece in all.collect::<HashSet<_>>() {
        pieces.extend(piece);
        pieces.push(' ');
    }
    pieces
}

/// The ASCII tokenizer would split at punctuation, but takes its full-width twin for a letter.
fn token_letter(letter: char) -> char {
    let full_width = || char::from_u32(u32::from(letter) + 0xFEE0);
    letter.is_ascii_punctuation().then(full_width).flatten().unwrap_or(letter)
}

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|letter| fold_letter(letter, |letter| folded.push(letter)));
    folded
}

/// Drops case and accents. Going through upper case also joins ß with ss, and ς with σ.
fn fold_letter(letter: char, mut emit: impl FnMut(char)) {
    if is_blank(letter) {
        return emit(' ');
    }
    if letter.is_ascii() {
        return emit(letter.to_ascii_lowercase());
    }
    for lower in letter.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase) {
        decompose_canonical(lower, |part| {
            if !('\u{300}'..='\u{36f}').contains(&part) {
                emit(part);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Query, pieces};

    #[test]
    fn a_snippet_marks_the_match_in_the_text_as_it_was_written() {
        let text = format!("{}Die\n\nSTRAßE ist lang{}", "İ ".repeat(100), " x".repeat(200));
        let parts = Query::words("strasse").unwrap().snippet(&text);
        assert!(parts[0].text.starts_with('…') && parts[0].text.ends_with("Die ") && parts[2].text.ends_with('…'));
        assert_eq!((parts[1].text.as_str(), parts[1].matched), ("STRAßE", true));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_part_of_any_text_is_found(before: String, part: String, after: String) {
            let query = Query::words(&part).unwrap();
            let text = format!("{before}{part}{after}");
            prop_assume!(!query.is_empty());
            let indexed = pieces(&text);
            for piece in query.expression().split(' ') {
                prop_assert!(indexed.split(' ').any(|each| each == piece.trim_matches('"')));
            }
            prop_assert!(query.count_in(&text) > 0);
            prop_assert!(query.snippet(&text).iter().any(|part| part.matched));
        }
    }
}
