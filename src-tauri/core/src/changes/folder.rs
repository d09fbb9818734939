//! Opens a folder's checkpoints with the bounds that Tiller knows of.

use std::path::Path;

use tiller_checkpoints::{Bounds, Checkpoints, Result};

use crate::Home;
use crate::agents::STATE_IN_PROJECTS;

pub(crate) fn checkpoints_of(home: &Home, folder: &Path) -> Result<Checkpoints> {
    let checkpoints = Checkpoints::open(&home.checkpoints(), folder)?;
    let named_only = holds_home_folder(checkpoints.root());
    Ok(checkpoints.within(Bounds { own: home.own_paths(), agent_state: STATE_IN_PROJECTS, named_only }))
}

/// Recording such a folder would copy the user's downloads, caches and keys.
pub(super) fn holds_home_folder(real: &Path) -> bool {
    dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|home| home.starts_with(real))
}
