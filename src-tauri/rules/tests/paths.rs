//! What path rules match, and which are refused.
#![cfg(test)]

use tiller_rules::{checked_path_pattern, literal_path_pattern, path_allowed, path_denied, path_pattern_widened};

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
        assert_eq!(path_allowed(pattern, path), matches, "{pattern} {path}");
    }
}

#[test]
fn a_route_in_brackets_means_itself() {
    for path in ["app/[id]/page.tsx", "app/[...slug].tsx", "app/[[...all]]/a", "app/[user-id]/a", "[id]"] {
        let stored = checked_path_pattern(path).unwrap();
        assert!(path_allowed(path, path) && path_allowed(&stored, path) && path_denied(&stored, path), "{path}");
        assert!(path_pattern_widened(path) && !path_pattern_widened(&stored), "{path}");
        assert_eq!(checked_path_pattern(&stored), Ok(stored));
    }
    assert!(path_allowed("app/[id]/**", "app/[id]/a/b"));
    assert!(!path_allowed("app/[id]/page.tsx", "app/d/page.tsx"));
}

#[test]
fn a_set_of_letters_stays_one() {
    for (pattern, path) in [("*.[ch]", "a.c"), ("[Mm]akefile", "makefile"), ("[a-z].txt", "b.txt"), ("a[1]", "a[1]")] {
        assert!(path_allowed(pattern, path) && !path_pattern_widened(pattern), "{pattern}");
    }
}

#[test]
fn only_denial_ignores_letter_case() {
    assert!(path_denied("*key.pem", "src/KEY.pem") && path_denied("App/[ID]", "app/[id]/a"));
    assert!(!path_allowed("*key.pem", "src/KEY.pem"));
}

#[test]
fn a_literal_pattern_matches_its_path_alone() {
    for (path, other) in [
        ("a.md", "docs/a.md"),
        ("app/[id]/page.tsx", "app/d/page.tsx"),
        ("*.rs", "a.rs"),
        ("a?", "ab"),
        ("{a,b}", "a"),
        ("!a", "a"),
        ("#a", "a"),
        ("~a", "a"),
        ("a ", "a"),
    ] {
        let pattern = literal_path_pattern(path);
        assert_eq!(checked_path_pattern(&pattern).as_ref(), Ok(&pattern));
        assert!(path_allowed(&pattern, path) && !path_denied(&pattern, other), "{pattern}");
    }
}

#[test]
fn a_pattern_that_cannot_work_is_refused_with_an_example() {
    for pattern in ["  ", ".", "/", "!a", "#a", "~/.ssh", "../a", "a/../b", "a//b", "C:\\a", "src\\a", "a\nb", "{a"] {
        assert!(checked_path_pattern(pattern).unwrap_err().contains("“src/**”"), "{pattern}");
    }
    assert_eq!(checked_path_pattern("\u{feff}Read(./.env)\r\n").as_deref(), Ok("./.env"));
}

#[test]
fn a_list_of_patterns_is_refused() {
    for list in [".env, *.pem", ".env,*.pem", ".env *.pem", "*.pem .env", "a; b"] {
        assert!(checked_path_pattern(list).unwrap_err().contains("one rule for each"), "{list}");
    }
    for one in ["*.{pem,key}", "My Notes/**", "/a, b.txt"] {
        assert_eq!(checked_path_pattern(one).as_deref(), Ok(one));
    }
}
