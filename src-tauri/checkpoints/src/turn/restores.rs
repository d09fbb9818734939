//! Takes out of a turn's changes what a revert, or bringing changes back, wrote while the turn ran.

use std::collections::HashMap;

use super::account::{Account, Other};
use crate::checkpoints::Checkpoints;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::restore::Item;
use crate::survey::Moment;
use crate::version::Kind;

pub(super) fn take_out(checkpoints: &Checkpoints, since: Moment, account: &mut Account) -> Result<()> {
    let pages = Ledger::within(&checkpoints.storage).since(since)?;
    let mut undoing = HashMap::<_, Vec<&Item>>::new();
    for page in &pages {
        page.undo.iter().for_each(|item| undoing.entry(item.path.under(&page.root)).or_default().push(item));
    }
    for traced in &mut account.changes {
        let Some(items) = undoing.get(&traced.change.path.under(&checkpoints.root)) else { continue };
        let restored =
            items.iter().try_fold(traced.change.before, |version, item| (version == item.to).then_some(item.from));
        match restored {
            // A restore in a folder around this one keeps its copies there.
            Some(Some(version)) if version.kind != Kind::Folder && !checkpoints.store.has(version.hash)? => {
                traced.shared_with = Some(Other::Restore);
            }
            Some(version) => traced.change.before = version,
            None => traced.shared_with = Some(Other::Restore),
        }
    }
    account.changes.retain(|traced| traced.change.before != traced.change.after);
    Ok(())
}
