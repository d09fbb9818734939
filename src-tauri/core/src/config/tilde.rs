//! `~` for the user's home folder, as people are used to from a shell.

use std::path::{Path, PathBuf, is_separator};

/// These pass their arguments to another machine or system, where `~` is another folder.
const RELAYS: &[&str] = &["ssh", "autossh", "mosh", "plink", "wsl"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "fish"];

pub(crate) fn expand_tilde(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let rest = path.strip_prefix("~").ok().filter(|_| path.as_os_str() != "~");
    rest.and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or_else(|| path.into())
}

/// The arguments of a program on this machine, with `~`, `~/path` and `--option=~/path` filled in.
pub(crate) fn expand_arguments(command: &Path, args: &[String]) -> Vec<String> {
    dirs::home_dir().map_or_else(|| args.to_vec(), |home| expand_under(&home.to_string_lossy(), command, args))
}

fn expand_under(home: &str, command: &Path, args: &[String]) -> Vec<String> {
    let is_one_of = |names: &[&str], word: &Path| {
        word.file_stem().is_some_and(|stem| names.iter().any(|name| stem.eq_ignore_ascii_case(name)))
    };
    let mut is_passed_on = is_one_of(RELAYS, command);
    let expand = |arg: &String| {
        // A shell reads its script itself.
        let begins_script =
            is_one_of(SHELLS, command) && !arg.starts_with("--") && arg.starts_with('-') && arg.ends_with('c');
        is_passed_on |= begins_script || RELAYS.contains(&arg.as_str());
        let value_at = if arg.starts_with('-') { arg.find('=').map_or(0, |at| at + 1) } else { 0 };
        let (option, value) = arg.split_at(value_at);
        match value.strip_prefix('~').filter(|rest| !is_passed_on && rest.chars().next().is_none_or(is_separator)) {
            Some(rest) => format!("{option}{home}{rest}"),
            None => arg.clone(),
        }
    };
    args.iter().map(expand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilde_is_the_home_folder_only_where_it_means_this_machines() {
        for (line, expected) in [
            ("cat ~ ~/a/ --in=~/b ~/x:/x", "/h /h/a/ --in=/h/b /h/x:/x"),
            (
                "git HEAD~1 pkg@~1.2 ~1.2 /data/~old/x ~other/x a=~/b",
                "HEAD~1 pkg@~1.2 ~1.2 /data/~old/x ~other/x a=~/b",
            ),
            ("/usr/bin/ssh desk ~/bin/agent", "desk ~/bin/agent"),
            ("sshpass -f ~/word ssh desk ~/bin/agent", "-f /h/word ssh desk ~/bin/agent"),
            ("agent ~/.ssh ~/notes/ssh ~/more", "/h/.ssh /h/notes/ssh /h/more"),
            ("bash ~/start.sh", "/h/start.sh"),
            ("bash -lc ~/start.sh", "-lc ~/start.sh"),
            ("agent -c ~/agent.toml", "-c /h/agent.toml"),
        ] {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(expand_under("/h", words[0].as_ref(), &words[1..]).join(" "), expected);
        }
    }
}
