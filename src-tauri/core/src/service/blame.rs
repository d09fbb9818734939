//! From a line to the turn that wrote it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tiller_checkpoints::ProjectPath;
use tokio::task::spawn_blocking;
use ts_rs::TS;

use super::files::{FileContent, read_file};
use crate::changes::{Attribution, note_authorship};
use crate::model::{Activity, EntryId, first_line};
use crate::store::{Db, NotedFile};
use crate::thread::Services;
use crate::{Error, Result};

/// Of the files that are gone, the latest this many are tried as the file's earlier name.
const MAX_EARLIER_NAMES: usize = 500;

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Blame {
    pub lines: Vec<BlamedLine>,
    pub turns: Vec<BlamedTurn>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct BlamedLine {
    pub text: String,
    /// An index into `turns`. Null where no thread wrote it.
    pub turn: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BlamedTurn {
    pub thread_id: String,
    pub title: String,
    /// The prompt's.
    pub entry_id: EntryId,
    /// Counted from 1.
    pub turn: u32,
    /// Its first line.
    pub prompt: String,
    pub at: i64,
}

pub(crate) struct Blames {
    services: Arc<Services>,
}

/// The file, as one project knows it.
struct Place {
    folder: String,
    project: String,
    path: String,
}

impl Blames {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self { services }
    }

    pub async fn blame_read(&self, path: String) -> Result<Blame> {
        let Services { store, home, .. } = &*self.services;
        let (real, text) = spawn_blocking(move || text_at(path.as_ref())).await??;
        let place = |(folder, project): (String, String)| {
            Some(Place { path: ProjectPath::new(real.strip_prefix(&folder).ok()?).ok()?.to_string(), folder, project })
        };
        let places: Vec<_> = store.read(|db| db.authorship().folders()).await?.into_iter().filter_map(place).collect();
        for place in &places {
            note_authorship(store, home, place.project.clone()).await?;
        }
        store.read(move |db| blame(db, &text, &places)).await
    }
}

fn text_at(path: &Path) -> Result<(PathBuf, String)> {
    match read_file(path)? {
        FileContent::Text { text } => {
            Ok((dunce::canonicalize(path).map_err(|error| Error::io("find", path, error))?, text))
        }
        FileContent::Other { why } => Err(Error::Usage(format!("{} has no lines to show. {why}", path.display()))),
        FileContent::Image { .. } | FileContent::Folder => {
            Err(Error::Usage(format!("{} is not a text file.", path.display())))
        }
    }
}

fn blame(db: &Db, text: &str, places: &[Place]) -> Result<Blame> {
    let mut attribution = Attribution::of(text);
    let mut files = Vec::new();
    for place in places {
        files.extend(versions(db, place, &attribution)?.into_iter().map(|file| (file.folder == place.folder, file)));
    }
    // A worktree's lines may never have come here, so the folder's own turns go first. A branched thread has copies
    // of its origin's turns, and the origin is older.
    files.sort_by_key(|(is_own, file)| (!is_own, -file.at, file.thread));
    for (index, (_, file)) in files.iter().enumerate() {
        attribution.claim(&db.authorship().lines(file)?, index);
    }
    let mut turns = Vec::new();
    let mut known = HashMap::new();
    let mut lines = Vec::new();
    for (text, source) in text.lines().zip(attribution.into_sources()) {
        if let Some(source) = source.filter(|source| !known.contains_key(source)) {
            let turn = turn_of(db, &files[source].1)?;
            known.insert(source, turn.is_some().then_some(turns.len()));
            turns.extend(turn);
        }
        lines.push(BlamedLine { text: text.into(), turn: source.and_then(|source| known[&source]) });
    }
    Ok(Blame { lines, turns })
}

/// The noted versions of the file, under its name and under those that it may have had.
fn versions(db: &Db, place: &Place, attribution: &Attribution<usize>) -> Result<Vec<NotedFile>> {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for file in db.authorship().files(&place.project)? {
        by_path.entry(file.path.clone()).or_default().push(file);
    }
    let mut versions = by_path.remove(&place.path).unwrap_or_default();
    let is_gone =
        |file: &NotedFile| [&file.folder, &place.folder].iter().all(|it| !Path::new(it).join(&file.path).exists());
    let mut gone: Vec<_> = by_path.into_values().filter(|files| files.last().is_some_and(is_gone)).collect();
    gone.sort_by_key(|files| files.last().map(|last| -last.at));
    for files in gone.into_iter().take(MAX_EARLIER_NAMES) {
        if let Some(last) = files.last()
            && attribution.resembles(&db.authorship().lines(last)?)
        {
            versions.extend(files);
        }
    }
    Ok(versions)
}

fn turn_of(db: &Db, file: &NotedFile) -> Result<Option<BlamedTurn>> {
    let thread = db.threads().get(&db.threads().id_of(file.thread)?)?.summary(Activity::Idle);
    Ok(db.authorship().prompt(file.thread, file.entry)?.map(|prompt| BlamedTurn {
        thread_id: thread.id,
        title: thread.title,
        entry_id: prompt.entry,
        turn: prompt.turn,
        prompt: first_line(&prompt.text, 300),
        at: file.at,
    }))
}
