//! Giving the room of deleted rows back to the disk.

use rusqlite::Connection;

use crate::Result;

const INCREMENTAL: u32 = 2;
/// In pages. Less is not worth rewriting the file for.
const WORTH_REWRITING: u32 = 256;

/// It takes effect on a database with no tables yet, or else at the next `VACUUM`.
pub(super) fn allow_shrinking(connection: &Connection) -> Result<()> {
    Ok(connection.pragma_update(None, "auto_vacuum", INCREMENTAL)?)
}

pub(super) fn give_back(connection: &Connection) -> Result<()> {
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, u32>(0));
    if number("auto_vacuum")? == INCREMENTAL {
        connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
    } else if number("freelist_count")? >= WORTH_REWRITING {
        // A database of the first release has to be rewritten once.
        allow_shrinking(connection)?;
        connection.execute_batch("VACUUM")?;
    }
    Ok(connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?)
}
