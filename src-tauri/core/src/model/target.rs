//! Where a path from an agent really leads.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Target {
    /// With every link resolved, dangling ones too. The file need not exist.
    pub real: PathBuf,
    /// Relative inside the project, else the real path.
    pub shown: String,
    pub outside: bool,
}
