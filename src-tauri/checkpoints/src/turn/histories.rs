//! Notices version-control data that a turn deleted or moved. No checkpoint holds it.

use std::path::Path;

use super::account::{Account, Origin, Remark};
use crate::path::ProjectPath;
use crate::survey::{History, Survey};

pub(super) fn follow(root: &Path, opening: &Survey, closing: &Survey, account: &mut Account) {
    let is_old = |history: &History| {
        let found = root.join(&history.path).symlink_metadata();
        found.is_ok_and(|found| opening.ended.saw_born(&found) != Some(false))
    };
    // Git writes a `.git` that is a file anew when it repairs it, and such a file holds no history.
    let is_file = |history: &History| root.join(&history.path).is_file();
    for gone in opening.histories.iter().filter(|history| !is_old(history) && !is_file(history)) {
        let is_arrival = |other: &&History| {
            let is_same = is_old(other) && other.inode == gone.inode;
            let is_rewritten = is_file(other) && has_moved(account, &gone.folder, &other.folder);
            (is_same || is_rewritten) && opening.histories.iter().all(|known| known.path != other.path)
        };
        let name = gone.path.to_string_lossy().into_owned();
        let text = match closing.histories.iter().find(is_arrival) {
            None => format!("{name} was deleted or moved away. Tiller keeps no copy of version-control data."),
            Some(arrival) => {
                let ends = [&gone.folder, &arrival.folder];
                for traced in account.changes.iter_mut().filter(|_| !ends.contains(&&ProjectPath::ROOT)) {
                    if ends.iter().any(|folder| traced.change.path.is_in(folder)) {
                        traced.origin = Some(Origin::Repository);
                    }
                }
                format!("{name} is now {}. Tiller does not move version-control data.", arrival.path.display())
            }
        };
        account.remarks.push(Remark { text, beyond_undo: Some(name) });
    }
}

fn has_moved(account: &Account, from: &ProjectPath, to: &ProjectPath) -> bool {
    let mut arrivals = account.changes.iter().filter(|traced| traced.change.path.is_in(to));
    arrivals.any(|traced| matches!(&traced.origin, Some(Origin::Moved(source)) if source.is_in(from)))
}
