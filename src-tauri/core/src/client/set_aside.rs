//! Sets aside the protected paths that work in the sandbox has made. It blocks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tiller_checkpoints::Git;
use tiller_sandbox::Guards;

use super::sandbox::{folders_of, guards};
use crate::model::{Notice, NoticeLevel, Workplace, shown_path};

/// Returns what to tell the user.
pub(crate) fn set_aside_new(workplace: &Workplace, known: &BTreeSet<String>) -> Vec<Notice> {
    let folders = folders_of(workplace);
    let new = guards().new_in(&folders, known);
    // Git must not be run where the agent may have made a repository.
    let trusts_git = !new.iter().any(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")));
    let (mut moved, mut notices) = (Vec::new(), Vec::new());
    for path in new.iter().filter(|path| !(trusts_git && is_checked_out(path, &folders))) {
        let shown = shown_path(path, workplace.cwd.as_ref());
        match Guards::set_aside(path) {
            Ok(_) => moved.push(shown),
            Err(error) => notices.push(Notice::new(
                NoticeLevel::Error,
                format!("{shown} was made in the sandbox, and could run code outside it. It could not be set aside ({error}), so look at it now."),
            )),
        }
    }
    let text = match &moved[..] {
        [] => return notices,
        [one] => {
            format!("{one} was made in the sandbox, and could run code outside it. It is set aside as {one}.set-aside.")
        }
        all => format!(
            "{} were made in the sandbox, and could run code outside it. Each is set aside, with .set-aside after its name.",
            all.join(", ")
        ),
    };
    [vec![Notice::new(NoticeLevel::Warning, text)], notices].concat()
}

/// It is just as git's index has it, which cannot be written inside. So the user has switched branches, say.
fn is_checked_out(path: &Path, folders: &[PathBuf]) -> bool {
    let Some((folder, within)) = folders.iter().find_map(|it| Some((it, path.strip_prefix(it).ok()?.to_str()?))) else {
        return false;
    };
    let git = Git::offline(folder).with_variable("GIT_LITERAL_PATHSPECS", "1");
    let has = |kinds: &[&str]| git.run(&[&["ls-files"], kinds, &["--", within]].concat()).map(|it| !it.is_empty()).ok();
    !path.is_symlink() && has(&["--cached"]) == Some(true) && has(&["--others", "--modified"]) == Some(false)
}
