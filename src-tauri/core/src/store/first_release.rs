//! What becomes of a database of the first release when it is damaged, shrunk, or on a disk that cannot be written.

use std::path::PathBuf;

use rusqlite::Connection;

use super::{Db, Store, opening};
use crate::Result;
use crate::model::EntryDetail;

/// The fixture, and what `more` adds to it.
fn stored(more: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tiller.db");
    let fixture = include_str!("../../../../tests/fixtures/version-1.sql");
    Connection::open(&path).unwrap().execute_batch(&format!("{fixture}{more}; PRAGMA journal_mode = WAL")).unwrap();
    (folder, path)
}

fn lines_added(db: &Db) -> Result<u32> {
    Ok(EntryDetail::assemble(db.entries().parts(1, 5)?, false).diffs[0].stat.added)
}

#[tokio::test]
async fn with_its_header_zeroed_it_is_rescued_diffs_and_all() {
    let (_folder, path) = stored("");
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[..100].fill(0);
    std::fs::write(&path, bytes).unwrap();
    let store = Store::open(&path).unwrap();
    assert!(store.warning().await.unwrap().unwrap().ends_with("; 1 thread could be rescued."));
    assert_eq!(store.read(lines_added).await.unwrap(), 6);
}

#[tokio::test]
async fn it_shrinks_by_what_is_deleted() {
    let (_folder, path) = stored("INSERT INTO images VALUES (1, 'large', 'image/png', zeroblob(4000000))");
    let store = Store::open(&path).unwrap();
    store.write(|db| db.images().delete(1, "large")).await.unwrap();
    store.give_room_back().await.unwrap();
    assert!(path.metadata().unwrap().len() < 400_000);
    assert_eq!(store.read(lines_added).await.unwrap(), 6);
}

#[test]
fn it_can_be_read_without_a_migration() {
    let (_folder, path) = stored("");
    let before = std::fs::read(&path).unwrap();
    let connection = opening::open_to_read(&path).unwrap();
    assert_eq!(lines_added(&Db(&connection)).unwrap(), 6);
    assert_eq!(Db(&connection).threads().listed().unwrap()[0].record.title, "hello");
    assert_eq!(connection.query_row("SELECT count(*) FROM texts", [], |row| row.get(0)), Ok(0));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}
