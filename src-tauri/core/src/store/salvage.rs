//! Copies what can still be read of a damaged database into a new one.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use crate::Result;
use crate::model::{Body, Notice, NoticeLevel};

/// Triggers fill the others.
const TABLES: &str = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'
                      AND name NOT LIKE 'sqlite%' AND name NOT IN ('news', 'unindexed')";

/// Entries are numbered with no gaps, so each that is lost gets a notice in its place.
const FILL_GAPS: &str = "
    WITH RECURSIVE expected (thread, id, total, at) AS (
        SELECT key, 0, total, updated_at FROM threads WHERE total > 0
        UNION ALL SELECT thread, id + 1, total, at FROM expected WHERE id + 1 < total
    )
    INSERT OR IGNORE INTO entries (thread, id, at, body) SELECT thread, id, at, ?1 FROM expected";

/// A text is no use without the one that it is made from.
const DROP_BASELESS_TEXTS: &str = "
    WITH RECURSIVE whole (thread, digest) AS (
        SELECT thread, digest FROM texts WHERE base IS NULL
        UNION SELECT texts.thread, texts.digest FROM whole JOIN texts ON texts.thread = whole.thread AND base = whole.digest
    )
    DELETE FROM texts WHERE (thread, digest) NOT IN whole";

/// More rows than a page holds. Past this many failures in a row, the search for the next good page takes longer steps.
const SINGLE_STEPS: u32 = 1024;

#[derive(Default)]
pub(super) struct Salvaged {
    pub threads: usize,
    /// Of those threads.
    pub lost_entries: usize,
}

pub(super) fn salvage(damaged: &Path, fresh: &mut Connection) -> Result<Salvaged> {
    let damaged = Connection::open_with_flags(damaged, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // This lets a file be read that is shorter than its header says.
    damaged.pragma_update(None, "writable_schema", true)?;
    let version = |db: &Connection| db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    // Rows are copied by the names of their columns, which suits an older format too.
    if version(&damaged)? > version(fresh)? {
        return Ok(Salvaged::default());
    }
    let fresh = fresh.transaction()?;
    fresh.pragma_update(None, "defer_foreign_keys", true)?;
    let tables: Vec<String> = fresh.prepare(TABLES)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for table in tables {
        if let Err(error) = copy(&damaged, &fresh, &table) {
            tracing::warn!(%error, table, "the end of a table was not rescued");
        }
    }
    fresh.execute_batch(
        "INSERT OR IGNORE INTO projects SELECT project, 0 FROM threads UNION SELECT project, 0 FROM worktrees;
         DELETE FROM threads WHERE NOT (json_valid(queue) AND json_valid(memory));
         DELETE FROM entries WHERE NOT json_valid(body);
         DELETE FROM details WHERE NOT json_valid(json);
         DELETE FROM excerpts;
         DELETE FROM texts WHERE NOT json_valid(pieces);
         DELETE FROM sessions WHERE NOT json_valid(info);",
    )?;
    fresh.execute(DROP_BASELESS_TEXTS, [])?;
    let mut orphans = fresh.prepare("SELECT \"table\", rowid FROM pragma_foreign_key_check")?;
    let found: Vec<(String, i64)> = orphans.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    drop(orphans);
    for (table, rowid) in found {
        fresh.execute(&format!("DELETE FROM {table} WHERE rowid = ?1"), [rowid])?;
    }
    let gap = Body::Notice(Notice::new(NoticeLevel::Warning, "This entry was lost when the database was damaged."));
    let lost_entries = fresh.execute(FILL_GAPS, [serde_json::to_string(&gap)?])?;
    let threads: u32 = fresh.query_row("SELECT count(*) FROM threads WHERE total > 0", [], |row| row.get(0))?;
    fresh.commit()?;
    Ok(Salvaged { threads: threads as usize, lost_entries })
}

/// Rows keep their rowids, which order some tables. Reading stops at a bad page, and goes on from a later rowid.
fn copy(damaged: &Connection, fresh: &Connection, table: &str) -> rusqlite::Result<()> {
    let mut read =
        damaged.prepare(&format!("SELECT rowid AS _rowid_, * FROM {table} WHERE rowid > ?1 ORDER BY rowid"))?;
    let count = read.column_count();
    let columns = read.column_names().collect::<Vec<_>>().join(", ");
    let places = vec!["?"; count].join(", ");
    let mut write = fresh.prepare(&format!("INSERT OR IGNORE INTO {table} ({columns}) VALUES ({places})"))?;
    let mut copy_after = |last: &mut i64| -> rusqlite::Result<()> {
        let mut rows = read.query([*last])?;
        while let Some(row) = rows.next()? {
            let values = (0..count).map(|column| row.get::<_, Value>(column)).collect::<Result<Vec<_>, _>>()?;
            write.execute(params_from_iter(values))?;
            *last = row.get::<_, i64>(0)?.max(*last);
        }
        Ok(())
    };
    let mut last = 0;
    let mut failures = 0;
    loop {
        let from = last;
        let Err(error) = copy_after(&mut last) else { return Ok(()) };
        failures = if last == from { failures + 1 } else { 0 };
        let step = 1_i64.checked_shl(failures / SINGLE_STEPS).filter(|step| *step > 0);
        last = step.and_then(|step| last.checked_add(step)).ok_or(error)?;
    }
}
