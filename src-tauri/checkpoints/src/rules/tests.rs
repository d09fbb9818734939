use super::*;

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
fn paths_match_as_in_a_gitignore() {
    for (pattern, path, matches) in [
        ("*.rs", "src/a.rs", true),
        ("/*.rs", "src/a.rs", false),
        ("src/*.rs", "src/deep/a.rs", false),
        ("src/**", "src/deep/a.rs", true),
        ("./src", "./src/a.rs", true),
        ("docs/", "a/docs/b.md", true),
        ("src/**", "src/../secret", false),
        (".env", "src/../.env", true),
        ("**", "../a", false),
        ("**", "/etc/hosts", false),
        ("!a", "a", false),
        ("", "a", false),
    ] {
        assert_eq!(path_matches(pattern, path), matches, "{pattern} {path}");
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
        assert_eq!(suggest_prefix(line).as_deref(), prefix, "{line}");
    }
}
