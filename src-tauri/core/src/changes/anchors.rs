//! Keeps a comment on its line while the file changes around it.

use std::collections::HashMap;
use std::path::Path;

use super::TextFile;
use crate::model::{Comment, Surroundings, first_line};
use crate::os::resolve;

const QUOTED_CHARACTERS: usize = 200;
const SURROUNDING_LINES: usize = 3;

/// The comment with no more of the file than it takes to find its line again.
pub(crate) fn anchored(comment: Comment) -> Comment {
    let cut = |lines: Vec<String>| lines.iter().take(SURROUNDING_LINES).map(|line| quoted(line)).collect();
    let around = comment.around.map(|around| Surroundings { above: cut(around.above), below: cut(around.below) });
    Comment { quote: quoted(&comment.quote), around, ..comment }
}

/// Gives each comment the number that its line has on disk. One whose line is gone keeps its number. This blocks.
pub(crate) fn follow_lines(comments: &mut [Comment], project: &Path) {
    let mut files = HashMap::new();
    for comment in comments.iter_mut().filter(|comment| !comment.removed) {
        let lines = files.entry(comment.path.clone()).or_insert_with(|| lines_of(&comment.path, project));
        comment.line = lines.as_deref().and_then(|lines| find(comment, lines)).unwrap_or(comment.line);
    }
}

fn quoted(line: &str) -> String {
    first_line(line, QUOTED_CHARACTERS)
}

fn lines_of(path: &str, project: &Path) -> Option<Vec<String>> {
    let file = TextFile::read(&resolve(path.as_ref(), project).ok()?).ok()??;
    Some(file.text().lines().map(quoted).collect())
}

/// Of the lines with the comment's text, the one whose surroundings agree best, and then the nearest.
fn find(comment: &Comment, lines: &[String]) -> Option<u32> {
    let Surroundings { above, below } = comment.around.clone().unwrap_or_default();
    let agreement = |index: usize| {
        let pairs = above.iter().zip(lines[..index].iter().rev()).chain(below.iter().zip(&lines[index + 1..]));
        pairs.filter(|(was, is)| was == is).count()
    };
    let same_text = (0..lines.len()).filter(|index| lines[*index] == comment.quote);
    let nearness = |index: usize| std::cmp::Reverse((index + 1).abs_diff(comment.line as usize));
    let index = same_text.max_by_key(|index| (agreement(*index), nearness(*index)))?;
    // A brace or a blank line that has nothing else in common is another line.
    let is_same_line = agreement(index) > 0 || comment.quote.contains(char::is_alphanumeric);
    u32::try_from(index + 1).ok().filter(|_| is_same_line)
}
