//! Takes over what was stored for another folder, whose work now goes on in this one.

use std::path::Path;

use crate::lease::place_of;
use crate::store::FILE_NAME;
use crate::{Checkpoints, Result};

impl Checkpoints {
    /// Copies, so the other folder's checkpoints stay until they are pruned. `real_root` need not exist any more.
    pub fn adopt(&self, real_root: &Path) -> Result<()> {
        let theirs = place_of(&self.storage, real_root).join(FILE_NAME);
        if real_root == self.root || !theirs.exists() {
            return Ok(());
        }
        let _reading = self.reading(None)?;
        let database = self.store.database();
        database.execute("ATTACH ?1 AS theirs", [theirs.to_string_lossy()])?;
        let copied = database.execute("INSERT OR IGNORE INTO objects SELECT hash, content FROM theirs.objects", []);
        database.execute("DETACH theirs", [])?;
        Ok(copied.map(drop)?)
    }
}
