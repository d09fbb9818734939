//! What command rules allow, deny and suggest.
#![cfg(test)]

use tiller_rules::{CommandLine, checked_command_pattern, command_pattern_widened};

fn command_allowed(patterns: &[&str], line: &str) -> bool {
    CommandLine::parse(line).allowed_by(patterns).is_ok()
}

fn command_denied(patterns: &[&str], line: &str) -> bool {
    let line = CommandLine::parse(line);
    patterns.iter().any(|pattern| line.is_denied_by(pattern))
}

#[test]
#[cfg(unix)]
fn plain_lines_of_allowed_commands_are_allowed() {
    for line in [
        "git status",
        "  git   status -s *.rs",
        "git 'status' \"a b\"",
        "git status && npm test || git status; npm test | npm test",
        "git status 'a; $(rm x) > \\|b'",
        "bash -lc 'git status && npm test'",
        "/bin/zsh -c \"git status\"",
    ] {
        assert!(command_allowed(&["git status", "npm test"], line), "{line}");
    }
}

#[test]
fn words_that_look_like_operators_are_words() {
    assert!(command_allowed(&["[", "echo"], "[ a = b ] && echo == é =~"));
    assert!(!command_allowed(&["["], "[ a > b ]"));
}

#[test]
fn anything_more_is_not_allowed() {
    for line in [
        "",
        "git",
        "git statusx",
        "'git status'",
        "git status; rm x",
        "git status && rm x",
        "git status | sh",
        "git status & rm x",
        "git status &",
        "git status\nrm x",
        "git status\rrm x",
        "git status $(rm x)",
        "git status \"$(rm x)\"",
        "git status `rm x`",
        "git status $X",
        "git status > f",
        "git status 2>f",
        "git status <(rm x)",
        "git status {a,b}",
        "git status 'open",
        "git status \\'; rm x; \\'",
        "git status #'\nrm x\n'",
        "PAGER=rm git status",
        "./git status",
        "sudo git status",
        "bash -lc 'git status; rm x'",
        "bash -lc 'git status' x",
        "bash -lc 'git status '*",
        "./bash -lc 'git status'",
        "bash --rcfile x -c 'git status'",
    ] {
        assert!(!command_allowed(&["git status", "", " "], line), "{line}");
    }
}

#[test]
fn a_denied_command_is_found_wherever_it_is() {
    for line in [
        "rm",
        "ls; rm x",
        "ls\nrm x",
        "ls & rm x",
        "(rm x)",
        "{ rm x; }",
        "if true; then rm x; fi",
        "echo $(rm x)",
        "echo \"a $(echo ')'; rm x)\"",
        "echo `rm x`",
        "cat <(rm x)",
        "A=1 B='a b' rm x",
        "2>/dev/null rm x",
        "sudo -u me env A=1 /bin/rm x",
        "'r'm x",
        "RM.exe x",
        "find . -exec rm {} +",
        "ls | xargs rm",
        "bash -lc 'cd a && sh -c \"rm x\"'",
        "eval 'rm x'",
        "echo 'rm x' | sh",
        "sh <<< 'rm x'",
        "ls # it's fine\nrm x",
        "git -C app push",
        "git $(true) push",
        "git \\\npush",
    ] {
        assert!(command_denied(&["rm", "git push"], line), "{line}");
    }
    assert!(command_denied(&["rm"], &"$(".repeat(5000)));
}

#[test]
fn a_mere_mention_is_not_denied() {
    for line in ["", "rmdir x", "echo rm", "git commit -m 'rm x; git push'", "ls > rm", "bash -lc 'git status'"] {
        assert!(!command_denied(&["rm", "git push", ""], line), "{line}");
    }
}

#[test]
fn suggestions_are_specific() {
    for (line, prefix) in [
        ("git status -s", Some("git status")),
        ("bash -lc \"npm test -- a\"", Some("npm test")),
        ("npm run build --watch", Some("npm run build")),
        ("python -m pytest a", Some("python -m pytest")),
        ("ls src", Some("ls")),
        ("git -C app status", None),
        ("python -c 1", None),
        ("sudo ls", None),
        ("git status; rm x", None),
        ("ls > f", None),
    ] {
        assert_eq!(CommandLine::parse(line).suggest_allow().as_deref(), prefix, "{line}");
    }
}

#[test]
#[cfg(unix)]
fn harmless_tails_and_a_change_of_folder_need_no_rule() {
    for line in [
        "npm test 2>&1 | tail -20",
        "npm test | head",
        "npm test >/dev/null 2>&1",
        "npm test &>/dev/null",
        "npm test </dev/null 2> /dev/null -- a",
        "npm test |& tail -n +5 | wc -l",
        "npm test | grep -iE 'fail|error' -A 3 | sort -u | uniq -c | cut -d: -f1 | tr a b | cat",
        "npm test | grep -e a -e b --color=never",
        "npm test | sed -n '1,20p'",
        "npm test || true",
        "cd sub && npm test 2>&1 | tail -20",
        "bash -lc 'cd sub && npm test' 2>&1 | tail",
        "npm test -- 'two\nlines' \"say \\\"é\\\"\" app/\\[id\\] \\\n  --watch\nnpm test\n",
    ] {
        assert_eq!(CommandLine::parse(line).allowed_by(&["ls", "npm test"]), Ok(vec!["npm test"]), "{line}");
    }
}

#[test]
fn a_tail_that_reads_writes_or_runs_needs_a_rule() {
    for tail in [
        "| tail .env",
        "| tail -f",
        "| tail -n 5 .env",
        "| tail > f",
        "| tail < .env",
        "| ./tail",
        "| A=1 tail",
        "; tail",
        "| grep x .env",
        "| grep -e x .env",
        "| grep .env -e x",
        "| grep -f .env",
        "| grep --file=.env",
        "| grep -r x",
        "| grep *",
        "| grep -- x .env",
        "| sort -o f",
        "| sort -ro f",
        "| sort --compress-program=sh",
        "| uniq - f",
        "| wc --files0-from=f",
        "| sed -n 'w p'",
        "| tee f",
        "| xargs rm",
        ">&f",
        ">/dev/null.txt",
        ">/dev/null >f",
        "&>/dev/null rm x",
        "&& cd",
        "&& cd ~",
        "&& cd -",
        "&& cd $X",
        "&& cd s*",
        "&& cd link/../x",
        "&& CDPATH=/ cd etc",
        "&& PATH=.",
        "&& export PATH=.",
    ] {
        assert!(!command_allowed(&["npm test"], &format!("npm test {tail}")), "{tail}");
    }
    assert!(!command_allowed(&["npm test"], "cd sub"));
}

#[test]
fn a_rule_covers_only_the_variables_that_it_names() {
    for (line, is_allowed) in [
        ("CI=1 npm test -- a", true),
        ("export A=1 && CI=1 npm test", true),
        ("CI=2 npm test", false),
        ("CI=1 PATH=. npm test", false),
        ("\"CI=1\" npm test", false),
        ("export A=1 PATH=. && CI=1 npm test", false),
    ] {
        assert_eq!(command_allowed(&["CI=1 npm test", "export A=1"], line), is_allowed, "{line}");
    }
}

#[test]
fn a_rule_that_comes_close_says_why_it_falls_short() {
    for (line, obstacle) in [
        ("npm test && rm -r x", Some("“rm -r x”")),
        ("sudo npm test", Some("“sudo npm test”")),
        ("npm test > log", Some("writing to “log”")),
        ("npm test < in", Some("input from “in”")),
        ("CI=1 npm test", Some("setting “CI=1”")),
        ("npm test $(ls)", Some("“$(ls)”, whose value is not known yet")),
        ("npm test &", Some("a line with “&”")),
        ("npm test \"open", Some("a line that Tiller cannot read for certain")),
        ("cd - && npm test", Some("a change to a folder that Tiller cannot follow")),
        ("npm install", None),
        ("echo npm test > f", None),
    ] {
        let why = obstacle.map(|obstacle| format!("Your rule “npm test” does not cover {obstacle}."));
        assert_eq!(CommandLine::parse(line).allowed_by(&["ls -l", "npm test"]), Err(why), "{line}");
    }
}

#[test]
fn a_deny_rule_holds_behind_runners() {
    for runner in [
        "uv run",
        "uv --quiet run --with x",
        "pnpm exec",
        "npm exec --",
        "npx -y",
        "poetry run",
        "bundle exec",
        "mise x node@22 --",
        "docker compose exec app",
        "env -i A=1",
        "sudo -u me",
        "timeout -s KILL 5",
        "xargs -n1",
        "git submodule foreach",
        "time",
        "$RUNNER",
    ] {
        for command in ["git push", "/usr/bin/git -C app push", "rm x", "sh -c 'cd a; rm x'"] {
            assert!(command_denied(&["rm", "git push"], &format!("{runner} {command}")), "{runner} {command}");
        }
    }
    for line in [
        "some-new-wrapper git push",
        "npx rm@2 x",
        "env -S 'git push'",
        "git rebase -x 'git push' main",
        "git rebase --exec='rm x' main",
        "git -c alias.p=push p",
        "git -c 'alias.p=!rm x' p",
        "GIT_EDITOR='rm x' git commit",
        "git >/dev/null push",
        "gi\\\nt push",
        "git {push,origin}",
        "$'\\x72m' x",
        "echo git push | bash",
        "bash <<'END'\nls\nrm x\nEND",
        "cat <<'END' | sh\nrm x\nEND",
        "cat <<END\n`rm x`\nEND",
        "echo ${A:-$(rm x)}",
        "echo `echo \\`rm x\\``",
        "f() { rm x; }; f",
        "for a in 1; do rm $a; done",
        "git push\r\n",
        "rm x\n)(",
        "echo $\\ \nrm x",
        "a[1]=b rm x",
        ". rm",
    ] {
        assert!(command_denied(&["rm", "git push"], line), "{line}");
    }
}

#[test]
fn data_and_subcommands_are_not_denied() {
    for line in [
        "git rm x",
        "docker rm app",
        "echo git push",
        "grep -c rm notes",
        "command -v rm",
        "uv run pytest",
        "find . -name rm",
        "for a in rm; do echo $a; done",
        "cat > notes <<'END'\ngit push\nEND",
        "git commit -m \"$(cat <<'END'\nDon't git push\nEND\n)\"",
        "bash build.sh && git commit -m 'rm x'",
    ] {
        assert!(!command_denied(&["rm", "git push"], line), "{line}");
    }
}

#[test]
fn a_denied_option_is_found_in_any_place_and_spelling() {
    for (pattern, line, is_denied) in [
        ("rm -rf", "rm -fr x", true),
        ("rm -rf", "rm x -r -v -f", true),
        ("rm -rf", "rm -r x", false),
        ("git push --force origin", "git push origin --force", true),
        ("git push --force", "git push origin", false),
        ("git push*", "git push origin", true),
        ("git * --force", "git push --force", true),
    ] {
        assert_eq!(command_denied(&[pattern], line), is_denied, "{pattern}: {line}");
    }
}

#[test]
fn a_huge_or_deep_line_is_never_allowed_and_still_denied() {
    for line in [
        format!("ls {}; rm x", "a ".repeat(100_000)),
        format!("{}rm x", "ls && ".repeat(20_000)),
        format!("{}rm x{}", "( ".repeat(20_000), " )".repeat(20_000)),
        format!("ls {}rm x{}", "\"$(".repeat(5000), ")\"".repeat(5000)),
        format!("ls {}$(rm x){}", "${a:-".repeat(5000), "}".repeat(5000)),
        format!("rm x\n{}", ")(".repeat(30_000)),
        format!("rm x\n{}", "a=(".repeat(30_000)),
        format!("cd a; cd b; cd c; {}", "rm x;".repeat(2000)),
        format!("{}rm x", "eval ".repeat(5000)),
        format!("ls {}; rm x", "{a,b}".repeat(5000)),
        format!("{}\nrm x", "cat <<A ".repeat(1000)),
        "ls {\u{10ffff}; rm x".to_owned(),
    ] {
        let parsed = CommandLine::parse(&line);
        assert!(parsed.allowed_by(&["ls", "rm", "cat"]).is_err() && parsed.is_denied_by("rm"), "{line:.40}");
    }
}

#[test]
fn a_long_but_plain_line_is_allowed() {
    let files: Vec<_> = (0..2000).map(|number| format!("src/file-{number}.rs")).collect();
    let message = "A line of text (with brackets).\t".repeat(1000);
    for line in [format!("git add {}", files.join(" ")), format!("git commit -m \"{message}\"")] {
        assert!(command_allowed(&["git"], &line), "{line:.40}");
    }
}

#[test]
fn other_tools_spellings_work() {
    for (typed, stored, line, other) in [
        ("mkdir *", "mkdir", "mkdir -p a", "mkdirs"),
        ("\u{feff} git status\r\n", "git status", "git status", "git log"),
        ("Bash(git diff *)", "git diff", "git diff main", "git difftool"),
        ("Bash(ls:*)", "ls", "ls a", "lsof"),
        ("npm test:*", "Bash(npm test:*)", "npm test -- a", "npm tests"),
        ("Bash(npm run test:*)", "Bash(npm run test:*)", "npm run test:unit", "npm run build"),
    ] {
        assert_eq!(checked_command_pattern(typed).as_deref(), Ok(stored));
        assert!(!command_pattern_widened(stored), "{stored}");
        for pattern in [typed, stored] {
            assert!(command_allowed(&[pattern], line) && command_denied(&[pattern], line), "{pattern}");
            assert!(!command_allowed(&[pattern], other) && !command_denied(&[pattern], other), "{pattern}");
        }
    }
}

#[test]
fn a_pattern_that_cannot_work_is_refused_with_what_to_write() {
    for pattern in ["", "*", "Bash(*)", "a; b", "a | b", "a > f", "a $B", "A=1", "'open", "a\nb", "bash -c ls", "if"] {
        assert!(checked_command_pattern(pattern).unwrap_err().contains("“git status”"), "{pattern}");
    }
    for (pattern, instead) in [("git * main", "“git”"), ("git checkout feature/*", "“git checkout”")] {
        assert!(checked_command_pattern(pattern).unwrap_err().contains(instead), "{pattern}");
    }
}

#[test]
fn a_stored_pattern_is_widened_if_its_star_was_a_word() {
    for (pattern, is_widened) in [("mkdir *", true), ("npm test:*", true), ("mkdir", false), ("ls a*", false)] {
        assert_eq!(command_pattern_widened(pattern), is_widened, "{pattern}");
    }
}

#[test]
fn suggestions_see_past_tails_and_runners() {
    for (line, allow, deny) in [
        ("cd app && npm test 2>&1 | tail", Some("npm test"), Some("npm test")),
        ("CI=1 cargo test a", Some("CI=1 cargo test"), Some("cargo test")),
        ("uv run python -m pytest a", Some("uv run python -m pytest"), Some("uv run python -m pytest")),
        ("uv run python -c 1", None, Some("uv")),
        ("git -C app push", None, Some("git push")),
        ("git --no-pager diff | head", Some("git --no-pager diff"), Some("git diff")),
        ("sudo rm -r x", None, Some("rm")),
        ("bash -lc \"git push > log\"", None, Some("git push")),
        ("", None, None),
    ] {
        let parsed = CommandLine::parse(line);
        assert_eq!((parsed.suggest_allow().as_deref(), parsed.suggest_deny().as_deref()), (allow, deny), "{line}");
    }
}

#[test]
#[cfg(unix)]
fn force_and_recursion_are_denied_however_they_are_spelt() {
    for line in ["rm -Rf src", "rm --recursive --force src", "rm -r --force src", "git push -f", "git push -uf origin"]
    {
        assert!(command_denied(&["rm -rf", "git push --force"], line), "{line}");
    }
    for line in ["rm --force a", "rm -R a", "git push --follow-tags"] {
        assert!(!command_denied(&["rm -rf", "git push --force"], line), "{line}");
    }
}

#[test]
#[cfg(unix)]
fn the_most_particular_rule_is_the_one_that_fell_short() {
    let why = CommandLine::parse("git commit -m \"$(cat message)\"").allowed_by(&["cat", "git commit"]).unwrap_err();
    assert!(why.unwrap().starts_with("Your rule “git commit”"));
}

#[test]
fn a_list_of_commands_is_refused() {
    assert!(checked_command_pattern("git push, rm -rf").unwrap_err().contains("one rule for each"));
}

#[test]
#[cfg(unix)]
fn a_line_that_is_still_quoted_as_one_word_is_denied_and_never_allowed() {
    let line = r#""git push origin 'a "'!b'"'""#;
    assert!(command_denied(&["git push"], line));
    assert!(!command_allowed(&["git push"], line));
}
