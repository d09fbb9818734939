use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

pub(crate) struct PreferenceTable<'a>(pub(super) &'a Connection);

impl PreferenceTable<'_> {
    /// One that cannot be read, as a newer Tiller may leave it, counts as unset.
    pub fn get<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let mut query = self.0.prepare_cached("SELECT value FROM preferences WHERE name = ?1")?;
        let json: Option<String> = query.query_row([name], |row| row.get(0)).optional()?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    pub fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.0.execute("REPLACE INTO preferences VALUES (?1, ?2)", (name, serde_json::to_string(value)?))?;
        Ok(())
    }
}
