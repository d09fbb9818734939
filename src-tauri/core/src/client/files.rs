//! Reading and writing a text file for an agent. Both block.

use super::NOT_PERMITTED;
use crate::approval::{Action, Permit};
use crate::changes::{FileError, Staging, TextFile, Write};
use crate::model::Target;

/// `None` if there is no such file.
pub(crate) fn read_file(permit: Permit, target: &Target) -> Result<Option<String>, FileError> {
    require(permit, &Action::read(target))?;
    Ok(TextFile::read(target)?.map(|file| file.text()))
}

pub(crate) fn write_file(permit: Permit, write: &Write, staging: &Staging) -> Result<(), FileError> {
    require(permit, &Action::write(&write.target, &write.change().after))?;
    write.apply(staging)
}

fn require(permit: Permit, action: &Action) -> Result<(), FileError> {
    permit.spend_on(action).then_some(()).ok_or_else(|| FileError::Refused(NOT_PERMITTED.into()))
}
