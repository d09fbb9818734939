//! What names stored things: hashes, checkpoint ids and versions of files.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Larger files are seen to change, but their content is not stored.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Hexadecimal in formats that people read, and raw in storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Hash(pub [u8; 32]);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_bytes(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        if deserializer.is_human_readable() {
            let hash = blake3::Hash::from_hex(String::deserialize(deserializer)?).map_err(Error::custom)?;
            return Ok(Self(hash.into()));
        }
        <&[u8]>::deserialize(deserializer)?.try_into().map(Self).map_err(Error::custom)
    }
}

/// Equal for equal states of the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CheckpointId(pub(crate) Hash);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    File,
    Symlink,
    /// Only empty folders are changes of their own; others come and go with their files.
    Folder,
    /// Known by its size and modification time alone.
    TooLarge,
    /// Known by its size and modification time alone.
    Unreadable,
}

/// What was at a path at one time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub kind: Kind,
    /// Unix permission bits; 0 for links and folders. Windows has 0o644 and, for read-only, 0o444.
    pub mode: u32,
    pub size: u64,
    pub(crate) hash: Hash,
}

/// A file or a link, in memory. A link's bytes are its target.
#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub kind: Kind,
    pub mode: u32,
    pub bytes: Vec<u8>,
}

impl Content {
    pub fn version(&self) -> Version {
        Version::of(self.kind, self.mode, &self.bytes)
    }

    /// Of a file's permissions, git knows only whether it is executable, and on Windows not even that is on disk.
    pub fn as_git_sees(self) -> Self {
        match self.kind {
            Kind::File => Self { mode: if cfg!(unix) && self.mode & 0o100 != 0 { 0o755 } else { 0o644 }, ..self },
            _ => self,
        }
    }

    /// The way back from [`Self::as_git_sees`]: `mode`, made executable or not as this is.
    pub fn with_permissions_of(self, mode: Option<u32>) -> Self {
        let Some(mode) = mode.filter(|_| self.kind == Kind::File) else { return self };
        let mode = match (self.mode & 0o100 != 0, mode & 0o100 != 0) {
            (true, false) => mode | (mode & 0o444) >> 2,
            (false, true) => mode & !0o111,
            _ => mode,
        };
        Self { mode, ..self }
    }
}

impl Version {
    pub(crate) const FOLDER: Self = Self { kind: Kind::Folder, mode: 0, size: 0, hash: Hash([0; 32]) };

    pub(crate) fn of(kind: Kind, mode: u32, content: &[u8]) -> Self {
        Self { kind, mode, size: content.len() as u64, hash: Hash::of(content) }
    }

    /// Another version of the same file, of which there is no copy.
    pub fn too_large(self) -> Self {
        Self { kind: Kind::TooLarge, hash: Hash([0; 32]), ..self }
    }

    /// Why this version cannot be read or brought back, as a sentence.
    pub(crate) fn not_stored(&self) -> Option<String> {
        match self.kind {
            Kind::TooLarge => Some(format!("The file is over {} MiB, so no copy is kept.", MAX_FILE_BYTES >> 20)),
            Kind::Unreadable => Some("The file could not be read, so no copy is kept.".into()),
            Kind::File | Kind::Symlink | Kind::Folder => None,
        }
    }
}
