//! Reading what agents send. A field that is missing or of the wrong type costs only that field.

use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) trait Lenient {
    fn str_at(&self, key: &str) -> Option<&str>;
    fn items_at(&self, key: &str) -> &[Value];
    fn parse_at<T: DeserializeOwned>(&self, key: &str) -> Option<T>;

    fn string_at(&self, key: &str) -> Option<String> {
        self.str_at(key).map(str::to_owned)
    }
}

impl Lenient for Value {
    fn str_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    fn items_at(&self, key: &str) -> &[Value] {
        self.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn parse_at<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.get(key)?).ok()
    }
}

/// A string as it is, anything else as indented JSON.
pub(crate) fn readable(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}
