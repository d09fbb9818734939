//! What Windows does in its own way.

mod drive;
mod script;
pub(crate) mod socket;
pub(super) mod supervisor;

fn wide(text: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    std::os::windows::ffi::OsStrExt::encode_wide(text.as_ref()).chain([0]).collect()
}
