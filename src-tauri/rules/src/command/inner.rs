//! Finds the scripts that a command hands to a shell.

use super::programs::{inner_command_start, is_inert, precedes_script, program_name, rereads_arguments, runs_input};
use crate::shell::{Command, Flow, Joint};

/// Whether a shell may get its commands from another part of the script, as in `echo 'rm x' | sh`.
pub(super) fn feeds_a_shell(commands: &[Command]) -> bool {
    commands.iter().any(|command| {
        let texts = command.texts();
        let inner = inner_command_start(&texts).and_then(|start| texts.get(start..)).unwrap_or_default();
        let has_input = matches!(command.joint, Joint::Pipe | Joint::Other)
            || command.all_words().any(|word| word.is_computed)
            || command.redirections.iter().any(|redirection| redirection.flow == Flow::FromText);
        has_input && texts.first().into_iter().chain(inner).any(|word| runs_input(word))
    })
}

/// The texts in a command that may be run as scripts.
pub(super) fn inner_scripts(command: &Command, feeds_a_shell: bool) -> Vec<String> {
    let mut scripts: Vec<_> = command.all_words().flat_map(|word| word.scripts.clone()).collect();
    let texts = command.texts();
    if feeds_a_shell {
        let inputs = command.redirections.iter().filter(|redirection| redirection.flow == Flow::FromText);
        scripts.extend(inputs.map(|input| input.target.text.clone()));
        if let ["echo" | "printf", printed @ ..] = &texts[..] {
            let printed = printed.iter().filter(|text| !text.starts_with(['-', '%']));
            scripts.push(printed.copied().collect::<Vec<_>>().join(" ").replace("\\n", "\n"));
        }
    }
    // Programs run the values of variables such as `PAGER` and `GIT_SSH_COMMAND`.
    scripts.extend(command.assignments.iter().filter_map(|word| value_as_script(&word.text)));
    // An agent may report the line that it hands to a shell still quoted, as one word.
    if let [line] = texts[..]
        && line.contains(' ')
        && !command.words[0].is_computed
    {
        scripts.push(line.to_owned());
    }
    if texts.first().is_none_or(|program| is_inert(program)) {
        return scripts;
    }
    let inner_start = inner_command_start(&texts);
    for (index, text) in texts.iter().enumerate().skip(1) {
        let is_inner = inner_start.is_some_and(|start| index >= start);
        let follows_option = precedes_script(texts[index - 1]);
        if (is_inner || follows_option) && is_more_than_a_word(text) {
            scripts.push((*text).to_owned());
        }
        if is_inner || follows_option || text.split_once('=').is_some_and(|(option, _)| precedes_script(option)) {
            scripts.extend(value_as_script(text));
        }
        if follows_option && program_name(texts[0]) == "git" {
            let alias = text.strip_prefix("alias.").and_then(|alias| alias.split_once('='));
            scripts.extend(alias.map(|(_, value)| format!("git {value}")));
        }
    }
    let rereader = (0..texts.len())
        .filter(|index| *index == 0 || inner_start.is_some_and(|start| *index >= start))
        .find(|index| rereads_arguments(texts[*index]));
    scripts.extend(rereader.map(|index| texts[index + 1..].join(" ")));
    scripts
}

/// The value in `name=value`. git marks an alias as a script with `!`.
fn value_as_script(text: &str) -> Option<String> {
    let (name, value) = text.split_once('=')?;
    let is_script = !is_more_than_a_word(name) && is_more_than_a_word(value);
    is_script.then(|| value.trim_start_matches('!').to_owned())
}

fn is_more_than_a_word(text: &str) -> bool {
    text.contains(|c: char| c.is_whitespace() || ";&|<>()`$'\"\\{".contains(c))
}
