//! What is known about particular programs.

const SHELLS: &str = "sh bash zsh dash ksh fish";
const SYSTEM_FOLDERS: [&str; 5] = ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// Programs and keywords whose arguments are, or hold, another command.
const RUNNERS: &str = "env sudo doas su runuser pkexec command builtin exec eval trap alias nohup time timeout gtimeout \
    nice ionice chrt taskset setsid stdbuf unbuffer flock xargs parallel watch watchexec entr ssh busybox chroot \
    unshare nsenter bwrap firejail strace ltrace valgrind gdb hyperfine script tmux screen caffeinate arch xcrun \
    xvfb-run systemd-run dbus-run-session fakeroot npx pnpx bunx uvx corepack cross-env dotenv concurrently nodemon \
    source . nix-shell cmd powershell pwsh wsl ash csh tcsh noglob coproc function ! { if then elif \
    else while until do";

/// Arguments after which any program may take another command, as in `uv run git push`.
const BEFORE_COMMAND: &str = "run exec x dlx foreach shell -- -exec -execdir -ok -okdir --exec --command";

/// Options whose value may be a script.
const BEFORE_SCRIPT: &str = "-c -e -x --eval --run";

/// Programs that never run their arguments.
const INERT: &str = "echo printf cat ls grep egrep fgrep head tail wc man which type whereis help touch mkdir cp mv rm \
    cd test [ [[ for in case select";

/// Programs whose first argument says what they do.
const WITH_SUBCOMMANDS: &str = "git gh npm pnpm yarn bun deno cargo rustup go docker podman kubectl pip pip3 uv poetry \
    pipenv pipx pdm hatch conda bundle dotnet brew apt make just mvn gradle terraform";

/// Programs that run whatever their arguments name.
const INTERPRETERS: &str = "python python3 node ruby perl php";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A program's name without its folder or version, in the one spelling that every file system agrees on.
pub(super) fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let name = name.split_once('@').filter(|(name, _)| !name.is_empty()).map_or(name.as_str(), |(name, _)| name);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name).to_owned()
}

pub(super) fn is_shell(word: &str) -> bool {
    lists(SHELLS, &program_name(word))
}

/// Unlike `./bash`, which could be anything.
pub(super) fn is_system_shell(word: &str) -> bool {
    SYSTEM_FOLDERS.iter().filter_map(|folder| word.strip_prefix(folder)).any(|name| lists(SHELLS, name))
}

pub(super) fn is_runner(word: &str) -> bool {
    is_shell(word) || lists(RUNNERS, &program_name(word))
}

/// Whether it joins its arguments and has a shell read them again.
pub(super) fn rereads_arguments(word: &str) -> bool {
    lists("eval ssh watch parallel", &program_name(word))
}

/// Whether it may run what it reads from its input.
pub(super) fn runs_input(word: &str) -> bool {
    is_shell(word) || lists("eval source . ssh su xargs parallel", &program_name(word))
}

pub(super) fn is_inert(word: &str) -> bool {
    lists(INERT, &program_name(word))
}

pub(super) fn has_subcommands(word: &str) -> bool {
    lists(WITH_SUBCOMMANDS, &program_name(word))
}

pub(super) fn is_interpreter(word: &str) -> bool {
    lists(INTERPRETERS, program_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

pub(super) fn sets_variables(word: &str) -> bool {
    lists("export declare typeset readonly local", word)
}

/// The index from which any of a command's words may start another command.
pub(super) fn inner_command_start(words: &[&str]) -> Option<usize> {
    match words {
        [] => None,
        ["command", "-v" | "-V", ..] => None,
        [program, ..] if is_inert(program) => None,
        [program, ..] if is_runner(program) => Some(1),
        _ => words.iter().position(|word| lists(BEFORE_COMMAND, word)).map(|index| index + 1),
    }
}

pub(super) fn precedes_script(option: &str) -> bool {
    lists(BEFORE_SCRIPT, option) || lists(BEFORE_COMMAND, option)
}
