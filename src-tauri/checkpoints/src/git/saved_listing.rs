//! What git listed for one state of its index. In a large project, asking again costs a tenth of a turn's checkpoints.

use std::fs;
use std::path::PathBuf;

use crate::error::Result;
use crate::stat_cache::Stat;

/// The file is a seal and then the listing. One that is out of date, cut short or half written fails its seal.
pub(super) struct SavedListing {
    file: PathBuf,
    index: Stat,
}

impl SavedListing {
    pub fn new(file: PathBuf, index: Stat) -> Self {
        Self { file, index }
    }

    pub fn read_or(&self, ask_git: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let saved = fs::read(&self.file).unwrap_or_default();
        if let Some((seal, listing)) = saved.split_first_chunk()
            && *seal == self.seal(listing)?
        {
            return Ok(listing.into());
        }
        let listing = ask_git()?;
        // Where it cannot be saved, git is asked again next time.
        let _saved = fs::write(&self.file, [&self.seal(&listing)?[..], &listing].concat());
        Ok(listing)
    }

    fn seal(&self, listing: &[u8]) -> Result<[u8; blake3::OUT_LEN]> {
        Ok(blake3::Hasher::new().update(&postcard::to_stdvec(&self.index)?).update(listing).finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_is_asked_again_only_for_another_index_or_a_damaged_file() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("tracked");
        let index = folder.path().join("index");
        let list = |now: &str| {
            let saved = SavedListing::new(file.clone(), Stat::of(&index.metadata().ok()?));
            String::from_utf8(saved.read_or(|| Ok(now.into())).ok()?).ok()
        };
        fs::write(&index, "1")?;
        assert_eq!(list("first").as_deref(), Some("first"));
        assert_eq!(list("unasked").as_deref(), Some("first"));
        fs::write(&index, "22")?;
        assert_eq!(list("second").as_deref(), Some("second"));
        fs::write(&file, &fs::read(&file)?[..35])?;
        assert_eq!(list("third").as_deref(), Some("third"));
        Ok(())
    }
}
