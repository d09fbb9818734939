//! What a thread's turns were asked and what they answered, as the draft of a commit message or a pull request.

use std::collections::HashSet;

use crate::Result;
use crate::model::{Activity, Body, EntryId};
use crate::store::{Db, ThreadRow};

const SUBJECT_CHARACTERS: usize = 72;
const REPLY_BYTES: usize = 700;
const MOST_TURNS: usize = 6;
/// A turn's last words are among this many entries before its changes.
const LOOKED_BACK: EntryId = 8;

pub(super) struct Story {
    pub subject: String,
    pub body: String,
}

impl Story {
    /// Of the turns whose step `is_meant`.
    pub fn of(db: &Db, thread: &ThreadRow, is_meant: impl Fn(EntryId) -> bool) -> Result<Option<Self>> {
        let mut subject = None;
        let mut replies = Vec::new();
        let mut told = HashSet::new();
        let steps = db.review().steps(thread.key)?.into_iter();
        for (entry, _) in steps.filter(|(entry, step)| !step.is_restore && is_meant(*entry)) {
            let Some(prompt) = db.authorship().prompt(thread.key, entry)? else { continue };
            let entries = db.entries().range(thread.key, entry.saturating_sub(LOOKED_BACK)..entry)?;
            let is_titled = prompt.turn == 1 && (thread.user_title.is_some() || !thread.record.title.ends_with('…'));
            subject.get_or_insert_with(|| if is_titled { thread.summary(Activity::Idle).title } else { prompt.text });
            let reply = entries.into_iter().rev().take_while(|entry| entry.id > prompt.entry).find_map(|entry| {
                if let Body::Agent { text, .. } = entry.body {
                    Some(opening(&text.replace(&format!("{}/", thread.cwd), "")))
                } else {
                    None
                }
            });
            replies.extend(reply.filter(|reply| !reply.is_empty() && told.insert(reply.clone())));
            if replies.len() == MOST_TURNS {
                break;
            }
        }
        Ok(subject.map(|subject| Self { subject: as_subject(&subject), body: replies.join("\n\n") }))
    }
}

/// Its first sentence, cut between words.
pub(super) fn as_subject(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    let sentence = line.split_once(". ").map_or(line, |(first, _)| first);
    let cut = sentence.char_indices().nth(SUBJECT_CHARACTERS).map(|(at, _)| &sentence[..at]);
    let short = cut.map_or(sentence, |cut| cut.rsplit_once(' ').map_or(cut, |(words, _)| words));
    short.trim_end_matches(['.', ',', ':', '…', ' ']).into()
}

/// As many whole paragraphs as fit, up to any code.
fn opening(reply: &str) -> String {
    let mut length = 0;
    let fits = |paragraph: &&str| {
        length += paragraph.len();
        length <= REPLY_BYTES && !paragraph.contains("```")
    };
    reply.trim().split("\n\n").take_while(fits).collect::<Vec<_>>().join("\n\n")
}
