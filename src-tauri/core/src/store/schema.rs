//! The schema, as the steps that build it. `PRAGMA user_version` counts the steps applied. Never edit a released step.

use rusqlite::Connection;

use crate::{Error, Result};

const STEPS: &[&str] = &[concat!(include_str!("schema/1/threads.sql"), include_str!("schema/1/review.sql"))];

pub(super) fn migrate(connection: &mut Connection) -> Result<()> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > STEPS.len() {
        return Err(Error::Failed(format!(
            "A newer Tiller wrote it (format {version}; this one reads up to {}). Upgrade Tiller to open it.",
            STEPS.len()
        )));
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    for (step, reached) in STEPS.iter().zip(1..).skip(version as usize) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(step)?;
        transaction.pragma_update(None, "user_version", reached)?;
        transaction.commit()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::store::Store;

    #[test]
    fn a_database_from_a_newer_tiller_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tiller.db");
        rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
        let before = std::fs::read(&path).unwrap();
        assert!(Store::open(&path).err().unwrap().to_string().contains("A newer Tiller wrote it"));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
