//! The texts of edited files. Each is stored as its difference from an earlier one, so an edit costs about its own size.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::DiffTag;
use tiller_checkpoints::line_diff;

use super::column::json_column;
use super::threads::ThreadKey;
use crate::Result;
use crate::model::FileChange;

/// Shorter texts stay in their entry's own row.
const SHORTEST_SHARED: usize = 1024;
/// Reading a text copies it once for each step from a whole one. These bound that work.
const MAX_DEPTH: usize = 500;
const MAX_BYTES_COPIED: usize = 128 << 20;

/// The `changes` part of an entry.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum StoredChanges {
    Changes(Vec<FileChange>),
    /// With a digest in place of each text.
    Digests(Vec<FileChange>),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Piece {
    /// These bytes of the base.
    Kept(usize, usize),
    New(String),
}

struct Text {
    digest: String,
    depth: usize,
    content: String,
}

pub(super) struct TextTable<'a> {
    pub connection: &'a Connection,
    pub thread: ThreadKey,
}

impl TextTable<'_> {
    pub fn store(&self, changes: &[FileChange]) -> Result<StoredChanges> {
        let is_short = |text: &String| text.len() < SHORTEST_SHARED;
        if changes.iter().all(|change| change.before.iter().chain([&change.after]).all(is_short)) {
            return Ok(StoredChanges::Changes(changes.to_vec()));
        }
        let mut stored = Vec::new();
        for FileChange { path, before, after, placed } in changes {
            let before = before.as_ref().map(|before| self.put(path, before, None)).transpose()?;
            let after = self.put(path, after, before.as_ref())?.digest;
            stored.push(FileChange { path: path.clone(), before: before.map(|it| it.digest), after, placed: *placed });
        }
        Ok(StoredChanges::Digests(stored))
    }

    /// `None` if a text was lost with a damaged database.
    pub fn load(&self, stored: StoredChanges) -> Result<Option<Vec<FileChange>>> {
        let mut changes = match stored {
            StoredChanges::Changes(changes) => return Ok(Some(changes)),
            StoredChanges::Digests(changes) => changes,
        };
        for text in changes.iter_mut().flat_map(|change| change.before.iter_mut().chain([&mut change.after])) {
            let Some(found) = self.get(text)? else { return Ok(None) };
            *text = found.content;
        }
        Ok(Some(changes))
    }

    /// With no `base`, it is the file's text that was stored last.
    fn put(&self, path: &str, content: &str, base: Option<&Text>) -> Result<Text> {
        let digest = hex::encode(&Sha256::digest(content)[..16]);
        let mut known = self.connection.prepare_cached("SELECT depth FROM texts WHERE thread = ?1 AND digest = ?2")?;
        if let Some(depth) = known.query_row((self.thread, &digest), |row| row.get::<_, u32>(0)).optional()? {
            return Ok(Text { digest, depth: depth as usize, content: content.into() });
        }
        let latest = if base.is_none() { self.latest(path)? } else { None };
        let deepest = MAX_DEPTH.min(MAX_BYTES_COPIED / content.len().max(1));
        let base = base.or(latest.as_ref()).filter(|base| base.depth < deepest);
        let pieces = base.map_or_else(|| vec![Piece::New(content.into())], |base| cut(&base.content, content));
        let depth = base.map_or(0, |base| base.depth + 1);
        self.connection.prepare_cached("INSERT INTO texts VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?.execute((
            self.thread,
            &digest,
            path,
            base.map(|base| &base.digest),
            depth as u32,
            serde_json::to_string(&pieces)?,
        ))?;
        Ok(Text { digest, depth, content: content.into() })
    }

    fn latest(&self, path: &str) -> Result<Option<Text>> {
        let sql = "SELECT digest FROM texts WHERE thread = ?1 AND path = ?2 ORDER BY rowid DESC LIMIT 1";
        let mut query = self.connection.prepare_cached(sql)?;
        let digest: Option<String> = query.query_row((self.thread, path), |row| row.get(0)).optional()?;
        digest.map_or(Ok(None), |digest| self.get(&digest))
    }

    fn get(&self, digest: &str) -> Result<Option<Text>> {
        let sql = "SELECT base, pieces FROM texts WHERE thread = ?1 AND digest = ?2";
        let mut query = self.connection.prepare_cached(sql)?;
        let mut steps: Vec<Vec<Piece>> = Vec::new();
        let mut wanted = Some(digest.to_owned());
        while let Some(digest) = wanted {
            let row = query.query_row((self.thread, digest), |row| Ok((row.get(0)?, json_column(row, "pieces")?)));
            let Some((base, pieces)) = row.optional()?.filter(|_| steps.len() <= MAX_DEPTH) else { return Ok(None) };
            steps.push(pieces);
            wanted = base;
        }
        let content = steps.iter().rev().try_fold(String::new(), |base, pieces| join(&base, pieces));
        Ok(content.map(|content| Text { digest: digest.into(), depth: steps.len() - 1, content }))
    }
}

/// Most edits are in one place, so only what lies between the common start and the common end is compared by line.
fn cut(base: &str, text: &str) -> Vec<Piece> {
    let start = base.floor_char_boundary(base.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count());
    let common_end = base[start..].bytes().rev().zip(text[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = base.ceil_char_boundary(base.len() - common_end);
    let diff = line_diff(&base[start..end], &text[start..text.len() - (base.len() - end)]);
    let mut pieces = vec![Piece::Kept(0, start)];
    let mut at = start;
    for op in diff.ops() {
        let length: usize = op.old_range().filter_map(|line| diff.old_slice(line)).map(str::len).sum();
        match op.tag() {
            DiffTag::Equal => pieces.push(Piece::Kept(at, at + length)),
            DiffTag::Delete => {}
            DiffTag::Insert | DiffTag::Replace => {
                pieces.push(Piece::New(op.new_range().filter_map(|line| diff.new_slice(line)).collect()));
            }
        }
        at += length;
    }
    pieces.push(Piece::Kept(end, base.len()));
    pieces
}

fn join(base: &str, pieces: &[Piece]) -> Option<String> {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Kept(start, end) => base.get(*start..*end),
        Piece::New(text) => Some(text.as_str()),
    });
    texts.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "([aéè😀😁]{0,2}(\n|\r\n|\r)?){0,12}";

    fn database() -> Connection {
        let connection = Connection::open_in_memory().unwrap();
        connection
            .execute_batch("CREATE TABLE threads (key INTEGER PRIMARY KEY); INSERT INTO threads VALUES (1)")
            .unwrap();
        connection.execute_batch(include_str!("schema/3/texts.sql")).unwrap();
        connection
    }

    fn change(before: Option<String>, after: String) -> Vec<FileChange> {
        vec![FileChange { path: "file".into(), before, after, placed: true }]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_series_of_edits_reads_back(edits in prop::collection::vec((prop::option::of(TEXT), TEXT), 1..6)) {
            let connection = database();
            let texts = TextTable { connection: &connection, thread: 1 };
            let long = |text: String| format!("{text}{}{text}", "-".repeat(SHORTEST_SHARED));
            let edits: Vec<_> = edits.into_iter().map(|(before, after)| change(before.map(long), long(after))).collect();
            let stored: Vec<_> = edits.iter().map(|edit| texts.store(edit).unwrap()).collect();
            for (stored, edit) in stored.into_iter().zip(edits) {
                prop_assert_eq!(texts.load(stored).unwrap(), Some(edit));
            }
        }
    }

    #[test]
    fn a_long_series_of_edits_starts_again_from_a_whole_text() {
        let connection = database();
        let texts = TextTable { connection: &connection, thread: 1 };
        let version = |number: usize| format!("{number}\n{}", "-".repeat(SHORTEST_SHARED));
        let edit = |number| change(Some(version(number)), version(number + 1));
        let last = (0..MAX_DEPTH + 2)
            .map(|number| texts.store(&edit(number)).unwrap())
            .collect::<Vec<_>>()
            .split_off(MAX_DEPTH - 1);
        for (stored, number) in last.into_iter().zip(MAX_DEPTH - 1..) {
            assert_eq!(texts.load(stored).unwrap(), Some(edit(number)));
        }
        let whole = connection.query_row("SELECT count(*) FROM texts WHERE base IS NULL", [], |row| row.get(0));
        assert_eq!(whole, Ok(2));
    }
}
