//! A git repository as a turn found it, and what has been done in it since.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

use super::picks::Pick;
use crate::error::Result;
use crate::git::{Git, GitDirectory};
use crate::path::ProjectPath;
use crate::store::locked;
use crate::survey::Moment;

/// Enough of the reflog's end to find the place again after git has expired older entries.
const TAIL_BYTES: u64 = 512;
/// One of these exists while an operation waits for its conflicts to be resolved, or to be committed.
const UNFINISHED: [&str; 7] =
    ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
/// How the reflog's entries begin when git itself has changed the files.
const GITS_VERBS: [&str; 9] = ["checkout", "pull", "merge", "rebase", "cherry-pick", "revert", "am", "clone", "Branch"];

pub(super) struct Repository {
    /// Where in the project `git` runs.
    pub prefix: ProjectPath,
    pub git: Git,
    directory: GitDirectory,
    reflog_length: usize,
    reflog_tail: Vec<u8>,
    /// Only asked for where there is no reflog to read.
    head: Option<String>,
    stashes: Vec<String>,
    had_unfinished: bool,
    picks: Mutex<Vec<Pick>>,
}

/// One step of `HEAD`. `None` is no commit.
pub(super) struct Move {
    pub from: Option<String>,
    pub to: Option<String>,
    pub kind: MoveKind,
    /// One word, such as "pull".
    pub verb: String,
}

impl Move {
    pub fn made(&self, commit: &str) -> bool {
        matches!(self.kind, MoveKind::Commit | MoveKind::Conclusion) && self.to.as_deref() == Some(commit)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MoveKind {
    /// `HEAD` followed the files.
    Commit,
    /// The files followed `HEAD`.
    Checkout,
    /// A commit that ends a merge, or a step of a rebase, at which git had stopped.
    Conclusion,
    /// A reset, of which the reflog does not say whether it touched the files.
    Reset,
}

impl Repository {
    /// It reads files where it can, since this is done before every turn. What cannot be read counts as empty.
    pub fn look(root: &Path, prefix: ProjectPath, top: &Path) -> Self {
        let mut repository = Self { directory: GitDirectory::of(top), ..Self::unborn(root, prefix) };
        match tail(&repository.directory.own.join("logs/HEAD")) {
            Ok((length, tail)) => {
                repository.reflog_length = length;
                repository.reflog_tail = tail;
            }
            Err(_) => repository.head = repository.git.commit_of("HEAD").ok().flatten(),
        }
        repository.stashes = repository.stashes_now();
        repository.had_unfinished = repository.has_unfinished();
        repository
    }

    /// One that did not exist when the turn began.
    pub fn unborn(root: &Path, prefix: ProjectPath) -> Self {
        let folder = prefix.under(root);
        Self {
            prefix,
            git: Git::offline(&folder),
            directory: GitDirectory::of(&folder),
            reflog_length: 0,
            reflog_tail: Vec::new(),
            head: None,
            stashes: Vec::new(),
            had_unfinished: false,
            picks: Mutex::default(),
        }
    }

    pub fn expect(&self, pick: &Pick) {
        let mut picks = locked(&self.picks);
        for pinned in pick.pinned(&self.git) {
            if !picks.contains(&pinned) {
                picks.push(pinned);
            }
        }
    }

    pub fn picks(&self) -> Vec<Pick> {
        locked(&self.picks).clone()
    }

    pub fn moves_since(&self, began: Moment) -> Result<Vec<Move>> {
        let Ok(reflog) = fs::read(self.directory.own.join("logs/HEAD")) else {
            // With no commit now, as when the repository is gone, git has put no file there.
            let Some(to) = self.git.commit_of("HEAD").ok().flatten() else { return Ok(Vec::new()) };
            if self.head.as_ref() == Some(&to) {
                return Ok(Vec::new());
            }
            let kind = self.kind_by_dates(self.head.as_deref(), &to, began)?;
            return Ok(vec![Move { from: self.head.clone(), to: Some(to), kind, verb: "checkout".into() }]);
        };
        let tail = &self.reflog_tail[..];
        let start = match reflog.get(..self.reflog_length) {
            Some(known) if known.ends_with(tail) => known.len(),
            _ => {
                reflog.windows(tail.len()).rposition(|window| window == tail).map_or(reflog.len(), |at| at + tail.len())
            }
        };
        let mut moves = Vec::new();
        for line in String::from_utf8_lossy(&reflog[start..]).lines() {
            let (ids, message) = line.split_once('\t').unwrap_or((line, ""));
            let mut ids = ids.split(' ').map(commit_id);
            let from = ids.next().flatten();
            let to = ids.next().flatten();
            if from != to {
                let verb = message.split([' ', ':']).next().filter(|verb| !verb.is_empty()).unwrap_or("checkout");
                let kind = self.kind_of(message, verb, from.as_deref(), to.as_deref(), began)?;
                // "commit (merge)" is a merge.
                let concluded = message.strip_prefix("commit (").and_then(|rest| rest.split(')').next());
                let verb = concluded.filter(|_| kind == MoveKind::Conclusion).unwrap_or(verb);
                moves.push(Move { from, to, kind, verb: verb.into() });
            }
        }
        Ok(moves)
    }

    fn kind_of(
        &self,
        message: &str,
        verb: &str,
        from: Option<&str>,
        to: Option<&str>,
        began: Moment,
    ) -> Result<MoveKind> {
        let action = message.split(':').next().unwrap_or_default();
        let concludes = ["(merge)", "(cherry-pick)", "(continue)"].iter().any(|end| action.ends_with(end));
        Ok(match (verb, from, to) {
            _ if concludes => MoveKind::Conclusion,
            ("commit", ..) => MoveKind::Commit,
            // Nobody resets forward and keeps the old files.
            ("reset", Some(from), Some(to)) if !self.git.is_ancestor(from, to)? => MoveKind::Reset,
            ("reset", ..) | (_, _, None) => MoveKind::Checkout,
            _ if GITS_VERBS.contains(&verb) => MoveKind::Checkout,
            // Another program, such as Jujutsu, has moved `HEAD`.
            (_, _, Some(to)) => self.kind_by_dates(from, to, began)?,
        })
    }

    /// A step forward over commits that were all made during the turn is taken for committing.
    fn kind_by_dates(&self, from: Option<&str>, to: &str, began: Moment) -> Result<MoveKind> {
        let range = from.map_or_else(|| to.to_owned(), |from| format!("{from}...{to}"));
        let commits = self.git.run(&["rev-list", "--timestamp", "--left-right", "--max-count=1000", &range])?;
        let is_new = |line: &str| {
            let time = line.split(' ').next().and_then(|time| time.parse::<i64>().ok());
            time.is_some_and(|time| time >= began.seconds()) && !line.contains('<')
        };
        Ok(if commits.lines().all(is_new) { MoveKind::Commit } else { MoveKind::Checkout })
    }

    /// The stashes from before the turn that have left the list, newest first.
    pub fn stashes_gone(&self) -> Vec<String> {
        if self.stashes.is_empty() || !self.directory.common.exists() {
            return Vec::new();
        }
        let now = self.stashes_now();
        self.stashes.iter().filter(|stash| !now.contains(stash)).cloned().collect()
    }

    pub fn began_unfinished_operation(&self) -> bool {
        !self.had_unfinished && self.has_unfinished()
    }

    fn has_unfinished(&self) -> bool {
        UNFINISHED.iter().any(|name| self.directory.own.join(name).exists())
    }

    fn stashes_now(&self) -> Vec<String> {
        if self.directory.common.join("reftable").is_dir() {
            let listed = self.git.find(&["rev-list", "--walk-reflogs", "refs/stash", "--"]).ok().flatten();
            return listed.unwrap_or_default().lines().filter_map(commit_id).collect();
        }
        let reflog = fs::read(self.directory.common.join("logs/refs/stash")).unwrap_or_default();
        String::from_utf8_lossy(&reflog).lines().rev().filter_map(|line| commit_id(line.split(' ').nth(1)?)).collect()
    }
}

/// It goes on git's command line, and an agent can write a reflog. Zeros stand for no commit.
fn commit_id(word: &str) -> Option<String> {
    (word.bytes().all(|digit| digit.is_ascii_hexdigit()) && word.bytes().any(|digit| digit != b'0'))
        .then(|| word.into())
}

/// A file's length, and its last line or as much of that as is kept.
fn tail(path: &Path) -> io::Result<(usize, Vec<u8>)> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    let last_line = tail.split_inclusive(|byte| *byte == b'\n').next_back().unwrap_or_default();
    Ok((start as usize + tail.len(), last_line.to_vec()))
}
