//! The schema, as the steps that build it. `PRAGMA user_version` counts the steps applied. Never edit a released step.

use std::path::Path;

use rusqlite::Connection;

use crate::{Error, Result};

pub(super) const STEPS: &[&str] = &[
    concat!(
        include_str!("schema/1/threads.sql"),
        include_str!("schema/1/search.sql"),
        include_str!("schema/1/review.sql")
    ),
    concat!(include_str!("schema/2/unsent.sql"), include_str!("schema/2/search.sql")),
    include_str!("schema/3/texts.sql"),
    include_str!("schema/4/authorship.sql"),
    concat!(include_str!("schema/5/folders.sql"), include_str!("schema/5/spending.sql")),
    concat!(include_str!("schema/6/sandbox.sql"), include_str!("schema/6/races.sql")),
    include_str!("schema/7/excerpts.sql"),
];

/// Fails for a format that is too new.
pub(super) fn version(connection: &Connection, steps: &[&str]) -> Result<u32> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > steps.len() {
        return Err(Error::Failed(format!(
            "A newer Tiller wrote it (format {version}; this one reads up to {}). Upgrade Tiller to open it.",
            steps.len()
        )));
    }
    Ok(version)
}

pub(super) fn migrate(connection: &mut Connection, path: &Path, steps: &[&str]) -> Result<()> {
    let version = version(connection, steps)?;
    if version == 0 {
        super::room::allow_shrinking(connection)?;
    } else if (version as usize) < steps.len() {
        back_up(connection, &path.with_extension(format!("v{version}.db")))?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    for (step, reached) in steps.iter().zip(1..).skip(version as usize) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(step)?;
        transaction.pragma_update(None, "user_version", reached)?;
        transaction.commit()?;
    }
    Ok(())
}

/// The copy gets its name only once it is whole.
fn back_up(connection: &Connection, backup: &Path) -> Result<()> {
    let partial = backup.with_extension("partial");
    let empty = crate::os::private_file(&partial).and_then(|file| file.set_len(0).map(|()| file));
    let file = empty.map_err(|error| Error::io("create", &partial, error))?;
    if let Err(error) = connection.execute("VACUUM INTO ?1", [partial.to_string_lossy()]) {
        // It may be what filled the disk.
        file.set_len(0).map_err(|error| Error::io("empty", &partial, error))?;
        return Err(error.into());
    }
    file.sync_all()
        .and_then(|()| tiller_checkpoints::rename(&partial, backup))
        .map_err(|error| Error::io("write", backup, error))
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::migrate;
    use crate::store::Store;

    async fn schema(store: &Store) -> Vec<String> {
        let read = store.read(|db| {
            let mut query = db.0.prepare("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        });
        read.await.unwrap()
    }

    #[tokio::test]
    async fn a_database_of_the_first_release_opens_with_all_that_it_holds() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tiller.db");
        Connection::open(&path)
            .unwrap()
            .execute_batch(include_str!("../../../../tests/fixtures/version-1.sql"))
            .unwrap();
        let store = Store::open(&path).unwrap();
        let fresh = Store::open(&folder.path().join("fresh.db")).unwrap();
        assert!(schema(&store).await == schema(&fresh).await, "a released step was edited: add a step instead");

        let read = store.read(|db| {
            let thread = db.threads().listed()?.remove(0);
            let entries = db.entries().range(thread.key, 0..thread.total)?;
            let parts = entries
                .iter()
                .map(|entry| Ok(db.entries().parts(thread.key, entry.id)?.len()))
                .sum::<crate::Result<usize>>()?;
            db.threads().session_info(thread.key)?;
            Ok((thread, entries, parts))
        });
        let (thread, entries, parts) = read.await.unwrap();
        assert_eq!((thread.record.title.as_str(), entries.len()), ("hello", thread.total as usize));
        assert_eq!(thread.record.memory.binding.unwrap().model, "acp:demo");
        assert!(parts > 0 && crate::model::to_markdown(&entries).contains("greeting.js"));
    }

    #[tokio::test]
    async fn the_cost_that_an_earlier_release_stored_is_the_threads_total() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tiller.db");
        let usage = r#"UPDATE sessions SET info = json_set(info, '$.usage',
            json('{"used":1,"size":2,"cost":{"amount":1.5,"currency":"USD"}}'));"#;
        let first = [include_str!("../../../../tests/fixtures/version-1.sql"), usage].concat();
        Connection::open(&path).unwrap().execute_batch(&first).unwrap();
        let thread = Store::open(&path).unwrap().read(|db| db.threads().listed()).await.unwrap().remove(0);
        assert_eq!(thread.record.memory.spending.totals()[0].amount, 1.5);
    }

    #[test]
    fn a_migration_keeps_a_backup_and_a_failed_step_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tiller.db");
        let first = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('old')";
        let note = |name: &str| -> String {
            let connection = Connection::open(folder.path().join(name)).unwrap();
            connection.query_row("SELECT text FROM notes", [], |row| row.get(0)).unwrap()
        };
        let mut connection = Connection::open(&path).unwrap();
        migrate(&mut connection, &path, &[first]).unwrap();
        migrate(&mut connection, &path, &[first, "UPDATE notes SET text = 'half'; SELECT nonsense"]).unwrap_err();
        assert_eq!(note("tiller.db"), "old");
        migrate(&mut connection, &path, &[first, "UPDATE notes SET text = 'new'"]).unwrap();
        assert_eq!([note("tiller.db"), note("tiller.v1.db")], ["new", "old"]);
    }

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
