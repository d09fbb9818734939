//! A thread's files, held against the last commit, and the choice among them. Everything here blocks.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use tiller_checkpoints::{Change, Content, ProjectPath};
use ts_rs::TS;

use super::changes::Pick;
use super::repository::Repository;
use crate::changes::{Basis, Caution, FileStatus, Offer, Review, Sight};
use crate::model::{EntryId, Mark, plural};
use crate::{Error, Result};

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommitFile {
    /// Names this very change.
    pub id: String,
    pub path: String,
    pub status: FileStatus,
    pub added: u32,
    pub removed: u32,
    pub sight: Sight,
    /// For each hunk, why it is left out unless it is asked for. A change with no parts has one.
    pub cautions: Vec<Option<String>>,
    /// Set if the file has further edits, which are not the thread's. A pick with this id takes the file as it is.
    pub id_as_on_disk: Option<String>,
    /// The other end of a rename.
    pub partner: Option<String>,
}

#[derive(Default)]
pub(super) struct Offers {
    files: Vec<Offer>,
    pub left_out: Vec<String>,
    pub committed: Vec<String>,
    sights: HashMap<ProjectPath, Sight>,
    partners: HashMap<ProjectPath, ProjectPath>,
}

#[derive(Default)]
pub(super) struct Chosen {
    pub files: Vec<(ProjectPath, Option<Content>)>,
    pub notes: Vec<String>,
}

impl Offers {
    pub fn of(review: &Review, repository: &Repository, only: Option<&str>) -> Result<Self> {
        let is_wanted = |path: &str| only.is_none_or(|only| only == path);
        let paths: Vec<_> = review.paths().filter(|path| is_wanted(&path.to_string())).cloned().collect();
        let mut head = repository.last_commit()?;
        head.prepare(&paths)?;
        let (elsewhere, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| head.is_elsewhere(path));
        let ignored: HashSet<_> = repository.git.ignored(&paths)?.into_iter().collect();
        let mut offers = Self::default();
        let mut done = HashSet::new();
        let mut standing = HashSet::new();
        for file in review.files(Basis::Disk, is_wanted)?.into_iter().filter(|file| !file.listed.is_reverted()) {
            let sight = match file.listed.mark {
                Mark::Unseen if review.was_ever_seen(&file.change.path) => Sight::ChangedSinceSeen,
                Mark::Unseen => Sight::Unseen,
                _ => Sight::Seen,
            };
            if let Some(Change { path: old_path, .. }) = file.departure {
                offers.sights.insert(old_path.clone(), sight);
                offers.partners.insert(old_path.clone(), file.change.path.clone());
                offers.partners.insert(file.change.path.clone(), old_path);
            }
            offers.sights.insert(file.change.path.clone(), sight);
            standing.insert(file.change.path);
        }
        for path in paths.iter().filter(|path| !ignored.contains(path)) {
            match Offer::of(review, path, &mut |path| head.read(path)) {
                Ok(Some(offer)) => offers.files.push(offer),
                Ok(None) => drop(done.insert(path)),
                Err(why) => offers.left_out.push(format!("{path} is left out. {why}")),
            }
        }
        let is_file = |path: &&ProjectPath| !path.under(repository.git.folder()).is_dir();
        let committed = paths.iter().filter(|path| done.contains(path) && standing.contains(*path)).filter(is_file);
        offers.committed = committed.map(ToString::to_string).collect();
        let ignored = paths.iter().filter(|path| ignored.contains(path)).map(|path| (path, "Git ignores it."));
        let elsewhere = elsewhere.iter().map(|path| (path, "It is in a repository of its own."));
        let others = ignored.chain(elsewhere).filter(|(path, _)| standing.contains(*path));
        offers.left_out.extend(others.map(|(path, why)| format!("{path} is left out. {why}")));
        Ok(offers)
    }

    pub fn listed(&self) -> Vec<CommitFile> {
        self.files.iter().map(|offer| listed(offer, self)).collect()
    }

    /// The steps of which some part is on offer.
    pub fn entries(&self) -> HashSet<EntryId> {
        self.files.iter().flat_map(|offer| offer.entries.clone()).collect()
    }

    /// The files that have others' edits too.
    pub fn shared(&self) -> Vec<ProjectPath> {
        self.files.iter().filter(|offer| offer.leaves_some_out()).map(|offer| offer.path.clone()).collect()
    }

    pub fn take(&mut self, pick: &Pick) -> Result<Offer> {
        let at = self.files.iter().position(|offer| offer.path.to_string() == pick.path);
        let both = at.map(|at| self.files.remove(at)).map(|offer| [offer.with_others_edits(), Some(offer)]);
        let offer = both.into_iter().flatten().flatten().find(|offer| offer.id() == pick.id);
        offer.ok_or_else(|| Error::Usage(format!("The change to {} is not what it was. Look at it again.", pick.path)))
    }

    pub fn picked(mut self, picks: &[Pick]) -> Result<Chosen> {
        let mut chosen = Chosen::default();
        for pick in picks.iter().filter(|pick| pick.hunks.as_ref().is_none_or(|hunks| !hunks.is_empty())) {
            let offer = self.take(pick)?;
            chosen.files.push((offer.path.clone(), offer.content(pick.hunks.as_deref())?));
        }
        Ok(chosen)
    }

    /// For when nobody is there to choose.
    pub fn sure_ones(self) -> Result<Chosen> {
        let mut chosen = Chosen { files: Vec::new(), notes: self.left_out };
        let mut unseen = 0;
        for offer in self.files {
            let path = offer.path.clone();
            if offer.cautions.contains(&Some(Caution::Mixed)) {
                return Err(Error::Failed(format!(
                    "Nothing was committed: in {path}, edits of your own or of another thread are mixed with this \
                     thread's. Commit those first, or choose in the window what goes in."
                )));
            }
            let is_sure = |hunk: &usize| matches!(offer.cautions[*hunk], None | Some(Caution::Superseded));
            let (hunks, unsure): (Vec<_>, Vec<_>) = (0..offer.cautions.len()).partition(is_sure);
            let part = if hunks.is_empty() { "" } else { "Part of " };
            let caution = unsure.first().and_then(|hunk| offer.cautions[*hunk]);
            chosen.notes.extend(caution.map(|caution| format!("{part}{path} is left out. {}", caution.sentence())));
            if offer.cautions.contains(&Some(Caution::Superseded)) {
                chosen.notes.push(format!("The commit has lines of {path} as the agent left them, before your edit."));
            }
            if !hunks.is_empty() {
                unseen += usize::from(self.sights.get(&path).is_some_and(|sight| *sight != Sight::Seen));
                chosen.files.push((path, offer.content(Some(&hunks))?));
            }
        }
        chosen.notes.extend((unseen > 0).then(|| format!("{} had not been seen in Tiller.", plural(unseen, "file"))));
        Ok(chosen)
    }
}

fn listed(offer: &Offer, offers: &Offers) -> CommitFile {
    let (added, removed) = offer.texts().map(|texts| texts.stat()).map_or((0, 0), |stat| (stat.added, stat.removed));
    CommitFile {
        id: offer.id(),
        path: offer.path.to_string(),
        status: offer.status(),
        sight: offers.sights.get(&offer.path).copied().unwrap_or(Sight::Seen),
        cautions: offer.cautions.iter().map(|caution| caution.map(Caution::sentence)).collect(),
        id_as_on_disk: offer.with_others_edits().map(|whole| whole.id()),
        partner: offers.partners.get(&offer.path).map(ToString::to_string),
        added,
        removed,
    }
}
