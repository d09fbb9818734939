//! What a model has seen of a file. Replacing the whole file is safe only if that is still what the file holds.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Names a file's text. A missing file has the version of an empty one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version(String);

impl Version {
    /// Leaves out the byte order mark and the kind of line end, which a client may change as it reads or writes.
    pub(crate) fn of(text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        Self(hex::encode(Sha256::digest(text)))
    }
}

/// What one call told the model about a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Sighting {
    /// `lines` count from 0, out of `total`.
    Read {
        version: Version,
        lines: Range<usize>,
        total: usize,
    },
    /// The model wrote, or was sent, all of the text.
    Whole {
        version: Version,
    },
    Edited {
        from: Version,
        to: Version,
    },
}

/// The sum of a model's sightings of one file.
#[derive(Clone, Default)]
pub struct Seen {
    base: Base,
    rereading: Option<Rereading>,
}

/// The text that the model would build a replacement on.
#[derive(Clone, Default, PartialEq)]
enum Base {
    #[default]
    Nothing,
    Unknown,
    Known(Version),
}

/// The parts that the model has read of a newer version. The other parts may hold changes that it has missed.
#[derive(Clone)]
struct Rereading {
    version: Version,
    parts: Vec<Range<usize>>,
}

impl Seen {
    /// For a model that may have seen the file at a time of which there is no record.
    pub fn unrecorded() -> Self {
        Self { base: Base::Unknown, rereading: None }
    }

    pub fn add(&mut self, sighting: Sighting) {
        match sighting {
            Sighting::Whole { version } => self.rebase(version),
            Sighting::Read { version, .. } if self.is_up_to_date_with(&version) => self.rebase(version),
            Sighting::Read { version, lines, total } => {
                let earlier = self.rereading.take().filter(|rereading| rereading.version == version);
                let mut parts = earlier.map(|rereading| rereading.parts).unwrap_or_default();
                parts.push(lines);
                parts.sort_by_key(|part| part.start);
                let read_up_to =
                    parts.iter().fold(0, |end, part| if part.start <= end { end.max(part.end) } else { end });
                if read_up_to >= total {
                    self.rebase(version);
                } else {
                    self.rereading = Some(Rereading { version, parts });
                }
            }
            Sighting::Edited { from, to } if self.is_up_to_date_with(&from) => self.rebase(to),
            // An edit keeps the changes that others made, but does not show them to the model.
            Sighting::Edited { .. } => {}
        }
    }

    /// Why the model may not replace `current`, if it may not.
    pub(crate) fn objection_to_replacing(&self, current: &str) -> Option<&'static str> {
        match &self.base {
            _ if current.is_empty() || self.is_up_to_date_with(&Version::of(current)) => None,
            Base::Unknown => Some("it may have changed since you last saw it"),
            Base::Nothing | Base::Known(_) => Some("it has changed since you last saw it"),
        }
    }

    fn is_up_to_date_with(&self, version: &Version) -> bool {
        match &self.base {
            Base::Nothing => true,
            Base::Unknown => false,
            Base::Known(known) => known == version,
        }
    }

    fn rebase(&mut self, version: Version) {
        *self = Self { base: Base::Known(version), rereading: None };
    }
}
