//! What a tool call names, as far as that bears on its turn's changes.

use std::path::{Path, PathBuf};

use tiller_checkpoints::Pick;
use tiller_rules::CommandLine;

use crate::config::expand_tilde;

const MAX_WORDS: usize = 40;
/// After a `cd` that may have failed, one word is several paths.
const MAX_MENTIONS: usize = 3 * MAX_WORDS;

#[derive(Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Named {
    pub paths: Vec<String>,
    pub command: Option<String>,
    /// Where the command runs, if not in the project's folder.
    pub folder: Option<PathBuf>,
    pub only_reads: bool,
}

/// Paths count from the project.
#[derive(Default)]
pub(super) struct Targets {
    pub files: Vec<PathBuf>,
    /// Those that a command enters, or in which it matches a pattern.
    pub folders: Vec<PathBuf>,
    pub picks: Vec<Pick>,
}

impl Named {
    /// For another folder's record.
    pub(super) fn made_absolute(&self, project: &Path) -> Self {
        Self {
            paths: self.paths.iter().map(|path| project.join(path).to_string_lossy().into()).collect(),
            folder: Some(project.join(self.folder.as_deref().unwrap_or(Path::new("")))),
            ..self.clone()
        }
    }

    pub(super) fn targets(&self) -> Targets {
        let mut targets = Targets { files: self.paths.iter().map(Into::into).collect(), ..Targets::default() };
        let Some(command) = &self.command else { return targets };
        let placed = |word: &str| self.folder.as_deref().unwrap_or(Path::new("")).join(expand_tilde(word));
        let line = CommandLine::parse(command);
        for mention in line.mentions().iter().take(MAX_MENTIONS) {
            let path = placed(&mention.path);
            let is_literal = |folder: &&Path| !folder.to_string_lossy().contains(['*', '?', '[']);
            targets.folders.extend(path.ancestors().find(is_literal).filter(|_| mention.is_glob).map(Into::into));
            targets.files.push(path);
        }
        // To a shell, the paths in another language's script are all one word.
        let words = command.split(|letter: char| letter.is_whitespace() || "<>|&;()'\"=".contains(letter));
        targets
            .files
            .extend(words.filter(|word| !word.is_empty() && !word.starts_with('-')).take(MAX_WORDS).map(placed));
        targets.folders.extend(line.folders().iter().map(|folder| placed(folder)));
        targets.picks = picks(&line);
        targets
    }
}

/// The commits that git is told to bring into the files without moving `HEAD`.
fn picks(line: &CommandLine) -> Vec<Pick> {
    let squashed = line.operands_of("git merge --squash").map(|name| Pick::Branch(name.into()));
    let picked = ["git cherry-pick -n", "git cherry-pick --no-commit"].into_iter().flat_map(|it| line.operands_of(it));
    squashed.chain(picked.map(|name| Pick::Commits(name.into()))).take(MAX_WORDS).collect()
}
