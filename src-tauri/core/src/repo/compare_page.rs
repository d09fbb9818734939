//! The page on which a forge offers to open a pull request.

use url::Url;

/// `None` if the remote is not on a web host.
pub(crate) fn compare_page(remote: &str, base: &str, branch: &str) -> Option<String> {
    let mut page = web_address(remote)?;
    let host = page.host_str()?.to_owned();
    if host.contains("gitlab") {
        page.path_segments_mut().ok()?.extend(["-", "merge_requests", "new"]);
        let query = [("merge_request[source_branch]", branch), ("merge_request[target_branch]", base)];
        page.query_pairs_mut().extend_pairs(query);
    } else if host.contains("bitbucket") {
        page.path_segments_mut().ok()?.extend(["pull-requests", "new"]);
        page.query_pairs_mut().extend_pairs([("source", branch), ("dest", base)]);
    } else {
        // GitHub, Gitea and Forgejo share this form, and a GitLab under another name redirects from it.
        page.path_segments_mut().ok()?.push("compare").extend(format!("{base}...{branch}").split('/'));
        page.set_query(Some("expand=1"));
    }
    Some(page.into())
}

/// Without the login, which may be a token.
pub(super) fn web_address(remote: &str) -> Option<Url> {
    let url = match remote.split_once(':') {
        Some((host, path)) if !path.starts_with("//") && host.len() > 1 && !host.contains('/') => {
            Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/'))).ok()?
        }
        _ => Url::parse(remote).ok()?,
    };
    let host = url.host_str().filter(|_| url.scheme() != "file")?;
    let origin =
        if url.scheme().starts_with("http") { url.origin().ascii_serialization() } else { format!("https://{host}") };
    Url::parse(&format!("{origin}{}", url.path().trim_end_matches('/').trim_end_matches(".git"))).ok()
}

#[test]
fn each_form_of_remote_leads_to_its_forges_page() {
    let page = |remote| compare_page(remote, "main", "fix/a#b");
    let github = "https://github.com/o/r/compare/main...fix/a%23b?expand=1";
    for remote in ["git@github.com:o/r.git", "ssh://git@github.com:22/o/r", "https://me:token@github.com/o/r.git/"] {
        assert_eq!(page(remote).unwrap(), github, "{remote}");
    }
    assert_eq!(
        page("git@gitlab.com:g/sub/r.git").unwrap(),
        "https://gitlab.com/g/sub/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2Fa%23b&merge_request%5Btarget_branch%5D=main"
    );
    assert_eq!(
        page("git@bitbucket.org:o/r").unwrap(),
        "https://bitbucket.org/o/r/pull-requests/new?source=fix%2Fa%23b&dest=main"
    );
    for local in ["/srv/r.git", "../r", "file:///srv/r.git", "C:\\repos\\r"] {
        assert_eq!(page(local), None, "{local}");
    }
}
