pub(super) fn json_column<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: &str) -> rusqlite::Result<T> {
    let value = row.get_ref(column)?;
    serde_json::from_str(value.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, value.data_type(), error.into()))
}
