//! One file as the project, the worktree and their past have it, and what merging them gives. It does no I/O.

use std::collections::HashMap;

use tiller_checkpoints::{Content, ProjectPath, Version, merge_files, merge_with_markers};

use super::brought::Crossing;

const LABELS: [&str; 2] = ["the project", "the worktree"];

#[derive(Clone)]
pub(super) struct Side {
    pub path: ProjectPath,
    pub content: Option<Content>,
}

impl Side {
    pub fn version(&self) -> Option<Version> {
        self.content.as_ref().map(Content::version)
    }
}

/// The two paths differ where one side has renamed the file.
pub(super) struct Sides {
    pub project: Side,
    pub worktree: Side,
    /// What the commit that both go back to has.
    pub base: Option<Content>,
    /// Latest first.
    pub crossings: Vec<Crossing>,
}

pub(super) enum Merged {
    Clean(Option<Content>),
    WithMarkers(Content),
    /// Both changed something that has no lines, or one changed what the other deleted.
    Impossible,
}

/// How much the project's file has of what was brought to it.
#[derive(PartialEq)]
pub(super) enum Remains {
    All,
    /// It was edited there since, which may have built on the change or dropped it.
    Unclear,
    /// The lines that the change replaced are back.
    Nothing,
}

impl Sides {
    /// The result has the permissions of the project's file.
    pub fn merge(&self) -> Merged {
        let ours = self.project.content.clone().map(Content::as_git_sees);
        let theirs = self.worktree.content.clone().map(Content::as_git_sees);
        let sides = self.project.content.iter().chain(&self.worktree.content);
        let mode = sides.map(|content| content.mode).find(|mode| *mode != 0);
        // The latest base gives what is new in the worktree. The earlier ones give what the project has since backed out.
        let bases = self.bases(ours.as_ref(), theirs.as_ref());
        let mut merged = None;
        for base in &bases {
            let so_far: &Option<Content> = merged.as_ref().unwrap_or(&ours);
            merged = merge_files(*base, so_far.as_ref(), theirs.as_ref()).ok().or(merged);
        }
        let base = match merged {
            Some(merged) if merged == ours && self.remains() == Remains::Nothing => self.start(),
            Some(merged) => return Merged::Clean(merged.map(|content| content.with_permissions_of(mode))),
            None => bases[0],
        };
        let marked = ours.zip(theirs).and_then(|(ours, theirs)| merge_with_markers(base, &ours, &theirs, LABELS));
        marked.map_or(Merged::Impossible, |content| Merged::WithMarkers(content.with_permissions_of(mode)))
    }

    /// Judged by which lines the file has, since a merge cannot tell where the user has edited close by.
    pub fn remains(&self) -> Remains {
        let ours = self.project.content.clone().map(Content::as_git_sees);
        let theirs = self.worktree.content.clone().map(Content::as_git_sees);
        if self.crossings.iter().all(|crossing| crossing.arrival.is_none())
            || merge_files(self.start(), ours.as_ref(), theirs.as_ref()).is_ok()
        {
            return Remains::All;
        }
        let mut counts = HashMap::<&[u8], [usize; 3]>::new();
        for (side, content) in [self.start(), ours.as_ref(), theirs.as_ref()].into_iter().enumerate() {
            for line in content.iter().flat_map(|content| content.bytes.split_inclusive(|byte| *byte == b'\n')) {
                counts.entry(line).or_default()[side] += 1;
            }
        }
        counts.retain(|_, [start, _, theirs]| start != theirs);
        let has_it = |[start, ours, theirs]: &[usize; 3]| if theirs > start { ours >= theirs } else { ours <= theirs };
        let has_removed = counts.values().any(|[start, _, theirs]| theirs < start);
        if has_removed && ours.is_some() && counts.values().all(|[start, ours, _]| ours == start) {
            Remains::Nothing
        } else if !counts.is_empty() && ours.is_some() && counts.values().all(has_it) {
            Remains::All
        } else {
            Remains::Unclear
        }
    }

    /// The file before the worktree changed it.
    fn start(&self) -> Option<&Content> {
        let copied = self.crossings.iter().find(|crossing| crossing.arrival.is_none());
        copied.map_or(self.base.as_ref(), |crossing| crossing.content.as_ref())
    }

    /// Latest first, and never empty.
    fn bases(&self, ours: Option<&Content>, theirs: Option<&Content>) -> Vec<Option<&Content>> {
        let base = self.base.as_ref();
        let arrival = self.crossings.first().and_then(|crossing| crossing.arrival);
        // A git merge since then has given the two sides a later past in common.
        let is_outdated = arrival.is_some_and(|arrival| arrival.base != base.map(Content::version));
        if is_outdated && merge_files(base, ours, theirs).is_ok() {
            return vec![base];
        }
        self.crossings.iter().map(|crossing| crossing.content.as_ref()).chain([base]).collect()
    }
}
