//! Full-text search. Entries are indexed when something is searched for, or by the service while no turn runs.

mod text;
mod wording;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use serde::Serialize;
use text::{Query, SnippetPart};
use ts_rs::TS;
use wording::Wording;

use crate::Result;
use crate::model::{Entry, EntryId};
use crate::store::{Among, Candidate, Db, Indexed, ThreadKey};
use crate::thread::Services;

const DEFAULT_HITS: u32 = 50;
const MAX_HITS: u32 = 1000;
/// One transaction indexes about this much, so that a turn's next commit does not wait long.
const BYTES_AT_ONCE: usize = 400_000;
const BYTES_FOR_EACH_ENTRY: usize = 200;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub thread_id: String,
    pub title: String,
    pub project: String,
    /// Null when it is the title that matches.
    pub entry_id: Option<EntryId>,
    pub at: i64,
    pub snippet: String,
    /// The snippet again, cut where a match begins or ends.
    pub parts: Vec<SnippetPart>,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Found {
    /// Each entry, and how often the query occurs in it.
    pub entries: Vec<(EntryId, usize)>,
    /// Older entries match too.
    pub more: bool,
}

#[derive(Clone)]
pub struct Search {
    services: Arc<Services>,
}

impl Search {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub async fn search(&self, query: String, limit: Option<u32>) -> Result<Vec<Hit>> {
        let query = Query::words(&query)?;
        let limit = limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS) as usize;
        if query.is_empty() {
            return Ok(Vec::new());
        }
        self.index_all().await;
        let search = move |db: &Db| {
            Ok(together(hits(db, Among::Entries, &query, limit)?, hits(db, Among::Titles, &query, limit)?, limit))
        };
        self.services.store.read(search).await
    }

    pub(crate) async fn thread_find(&self, thread_id: String, query: String) -> Result<Found> {
        let query = Query::phrase(&query)?;
        if query.is_empty() {
            return Ok(Found::default());
        }
        self.index_all().await;
        let find = move |db: &Db| {
            let key = db.threads().get(&thread_id)?.key;
            let mut found = Found::default();
            let expression = format!("{} {}", thread_token(key), query.expression());
            db.search().candidates(Among::Entries, &expression, |candidate| {
                let Candidate::Entry(thread, entry, parts) = candidate else { return Ok(ControlFlow::Break(())) };
                let count = if thread == key { query.count_in(&Wording::of(&entry.body, &parts).shown) } else { 0 };
                found.more = count > 0 && found.entries.len() == MAX_HITS as usize;
                if found.more {
                    return Ok(ControlFlow::Break(()));
                }
                found.entries.extend((count > 0).then_some((entry.id, count)));
                Ok(ControlFlow::Continue(()))
            })?;
            found.entries.sort_unstable();
            Ok(found)
        };
        self.services.store.read(find).await
    }

    /// What cannot be indexed, as on a full disk, is still searched, only more slowly.
    async fn index_all(&self) {
        let mut next = Some(i64::MIN);
        while let Some(after) = next {
            next = self.index_some(after).await.unwrap_or_else(|error| {
                tracing::warn!(%error, "entries could not be indexed");
                None
            });
        }
    }

    /// Indexes some of the entries whose keys follow `after`, and returns the last key. `None` if there were none.
    pub(crate) async fn index_some(&self, after: i64) -> Result<Option<i64>> {
        let read = self.services.store.read(move |db| {
            let mut cut = Vec::<Indexed<String>>::new();
            let mut bytes = 0;
            while bytes < BYTES_AT_ONCE
                && let Some(Indexed { key, stamp, content }) =
                    db.search().next_unindexed(cut.last().map_or(after, |last| last.key))?
            {
                let content = content.map(|candidate| match candidate {
                    Candidate::Entry(thread, entry, parts) => {
                        text::pieces(&Wording::of(&entry.body, &parts).with_addresses()) + &thread_token(thread)
                    }
                    Candidate::Title(_, title) => text::pieces(&title),
                });
                bytes += BYTES_FOR_EACH_ENTRY + content.as_ref().map_or(0, String::len);
                cut.push(Indexed { key, stamp, content });
            }
            Ok(cut)
        });
        let cut = read.await?;
        let last = cut.last().map(|last| last.key);
        if last.is_some() {
            self.services.store.write(move |db| cut.iter().try_for_each(|entry| db.search().index(entry))).await?;
        }
        Ok(last)
    }
}

/// The newest that match.
fn hits(db: &Db, among: Among, query: &Query, limit: usize) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    db.search().candidates(among, &query.expression(), |candidate| {
        let (thread, text, entry) = match candidate {
            Candidate::Entry(thread, entry, parts) => {
                (thread, Wording::of(&entry.body, &parts).with_addresses(), Some(entry))
            }
            Candidate::Title(thread, title) => (thread, title, None),
        };
        if query.count_in(&text) > 0 {
            hits.push(hit(db, thread, entry.as_deref(), query.snippet(&text))?);
        }
        Ok(if hits.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    Ok(hits)
}

/// Entries, and then titles, for which the oldest entries give up as much as half of the room.
/// A title is mostly the first prompt over again, so it is left out if its thread is listed already.
fn together(mut entries: Vec<Hit>, mut titles: Vec<Hit>, limit: usize) -> Vec<Hit> {
    let unlisted = |entries: &[Hit]| -> HashSet<String> {
        let listed: HashSet<_> = entries.iter().map(|hit| &hit.thread_id).collect();
        titles.iter().map(|hit| &hit.thread_id).filter(|id| !listed.contains(id)).cloned().collect()
    };
    let mut wanted = unlisted(&entries);
    while entries.len() + wanted.len().min(limit / 2) > limit {
        entries.truncate(limit - wanted.len().min(limit / 2));
        wanted = unlisted(&entries);
    }
    titles.retain(|hit| wanted.contains(&hit.thread_id));
    entries.into_iter().chain(titles).take(limit).collect()
}

fn hit(db: &Db, thread: ThreadKey, entry: Option<&Entry>, parts: Vec<SnippetPart>) -> Result<Hit> {
    let thread = db.threads().get(&db.threads().id_of(thread)?)?;
    Ok(Hit {
        thread_id: thread.id,
        title: thread.user_title.unwrap_or(thread.record.title),
        project: thread.project,
        entry_id: entry.map(|entry| entry.id),
        at: entry.map_or(thread.record.updated_at, |entry| entry.at),
        snippet: parts.iter().map(|part| part.text.as_str()).collect(),
        parts,
    })
}

/// Longer than any piece of a word.
fn thread_token(thread: ThreadKey) -> String {
    format!("inthread{thread}")
}
