//! Notes which lines each turn wrote. The notes hold no text, and outlive the checkpoints.

use std::collections::HashSet;

use sha2::{Digest, Sha256};
use similar::DiffTag;
use tiller_checkpoints::{Checkpoints, Git, GitDirectory, line_diff};

use super::folder::checkpoints_of;
use super::step::text;
use crate::model::{Step, StepFile};
use crate::store::{LineNote, Store};
use crate::{Home, Result};

/// For each step in this project that has no notes yet.
pub(crate) async fn note_authorship(store: &Store, home: &Home, project: String) -> Result<()> {
    for (thread, entry, folder) in store.read(move |db| db.authorship().unnoted(&project)).await? {
        let step = store.read(move |db| db.review().step(thread, entry)).await?;
        let prompt = step.as_ref().and_then(|step| step.of.first().copied()).unwrap_or(entry);
        let began = store.read(move |db| db.entries().range(thread, prompt..prompt + 1)).await?.pop().map(|it| it.at);
        let home = home.clone();
        let note = move || match step.filter(|step| !step.is_restore) {
            Some(step) => checkpoints_of(&home, folder.as_ref())
                .map(|checkpoints| notes(&checkpoints, &step, began.unwrap_or_default())),
            None => Ok(Vec::new()),
        };
        match tokio::task::spawn_blocking(note).await? {
            Ok(files) => store.write(move |db| db.authorship().note(thread, entry, &files)).await?,
            // Its folder may be back later.
            Err(error) => tracing::info!(%error, "the lines of a turn were not noted"),
        }
    }
    Ok(())
}

/// Indentation, line ends and a byte order mark make no other line.
pub(super) fn fingerprint(line: &str) -> u64 {
    let digest = Sha256::digest(line.trim_start_matches('\u{feff}').trim());
    // The last bit is left for the store.
    u64::from_le_bytes(std::array::from_fn(|at| digest[at])) & !1
}

/// Letters and digits. A line with none, such as a closing brace, could be anyone's.
pub(super) fn weight(line: &str) -> usize {
    line.chars().filter(|letter| letter.is_alphanumeric()).count()
}

fn notes(checkpoints: &Checkpoints, step: &Step, began: i64) -> Vec<(String, Vec<LineNote>)> {
    let texts = |file: &StepFile| {
        let side = |version| text(checkpoints, version).ok().map(|text| normalised(&text.unwrap_or_default()));
        side(file.change.before).zip(side(file.change.after))
    };
    let mut removed = HashSet::new();
    for (before, after) in step.files.iter().filter_map(texts) {
        let diff = line_diff(&before, &after);
        let gone = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).flat_map(|op| op.old_range());
        removed.extend(gone.filter_map(|line| diff.old_slice(line)).map(fingerprint));
    }
    let noted = |file: &StepFile| {
        let (before, after) = texts(file)?;
        let lines = line_notes(&before, &after, &removed);
        lines.iter().any(|line| line.is_written).then(|| (file.change.path.to_string(), lines))
    };
    let from_history = restored_by_git(checkpoints, step, began).unwrap_or_default();
    let is_own = |file: &&StepFile| file.doubt.is_none() && !from_history.contains(&file.change.path.to_string());
    step.files.iter().filter(is_own).filter_map(noted).collect()
}

/// The files that the step's commands left just as a commit from before the turn has them. `None` without git.
fn restored_by_git(checkpoints: &Checkpoints, step: &Step, began: i64) -> Option<HashSet<String>> {
    let root = checkpoints.root();
    GitDirectory::top_above(root)?;
    let by_command = step.files.iter().filter(|file| !file.is_authored).map(|file| file.change.path.to_string());
    let paths: Vec<_> = by_command.filter(|path| root.join(path).is_file() && !path.contains('\n')).collect();
    let git = Git::offline(root).with_variable("GIT_LITERAL_PATHSPECS", "1");
    let lines =
        |arguments: &[&str], input: String| String::from_utf8(git.bytes(arguments, input.as_bytes()).ok()?).ok();
    let whole_paths: String = paths.iter().map(|path| format!("{}\n", root.join(path).display())).collect();
    let ids = lines(&["hash-object", "--stdin-paths"], Some(whole_paths).filter(|paths| !paths.is_empty())?)?;
    // Git has never seen what most commands write, which spares the walk through its history.
    let found = lines(&["cat-file", "--batch-check"], ids.clone())?;
    let files = paths.into_iter().zip(ids.lines()).zip(found.lines());
    let known: Vec<_> = files.filter(|(_, found)| !found.ends_with("missing")).map(|(file, _)| file).collect();
    let input: String = known.iter().map(|(path, _)| format!("{path}\n")).collect();
    let before = format!("--until=@{} +0000", began / 1000 - 1);
    let log =
        ["log", "--all", "--raw", "--no-abbrev", "--format=", "--no-show-signature", "-n", "1000", &before, "--stdin"];
    let history = lines(&log, format!("--\n{}", Some(input).filter(|input| !input.is_empty())?))?;
    let committed: HashSet<_> = history.split_whitespace().collect();
    Some(known.into_iter().filter(|(_, id)| committed.contains(id)).map(|(path, _)| path).collect())
}

fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().replace('\r', " ") + "\n").collect()
}

/// A line that the step has `removed` elsewhere was only moved.
fn line_notes(before: &str, after: &str, removed: &HashSet<u64>) -> Vec<LineNote> {
    let lines: Vec<_> = after.lines().collect();
    let mut notes: Vec<_> =
        lines.iter().map(|line| LineNote { fingerprint: fingerprint(line), is_written: false }).collect();
    for op in line_diff(before, after).ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
        let is_new = |note: &LineNote| !removed.contains(&note.fingerprint);
        // A line that says nothing goes with its neighbour.
        let mut neighbour = op.new_range().find(|line| weight(lines[*line]) > 0);
        for line in op.new_range() {
            neighbour = Some(line).filter(|line| weight(lines[*line]) > 0).or(neighbour);
            notes[line].is_written = is_new(&notes[neighbour.unwrap_or(line)]);
        }
    }
    notes
}
