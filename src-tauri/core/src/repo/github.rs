//! Pull requests, through the user's `gh`. All that it returns is other people's text.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;
use url::Url;

use super::tool::{Ran, Tool, text_file};
use crate::model::plain_output;
use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const NOT_SIGNED_IN: i32 = 4;
const FIELDS: &str = "number,url,title,state,isDraft,reviewDecision,statusCheckRollup,reviews,comments";

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u32,
    pub url: String,
    pub title: String,
    pub state: PullState,
    /// `APPROVED`, `CHANGES_REQUESTED` or `REVIEW_REQUIRED`, where the forge says.
    pub review: Option<String>,
    pub checks: Vec<ForgeCheck>,
    /// Oldest first.
    pub comments: Vec<ForgeComment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PullState {
    Draft,
    Open,
    Merged,
    Closed,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForgeCheck {
    pub name: String,
    pub state: ForgeCheckState,
    pub url: Option<String>,
    /// Set if `pull_request_log` can get its log.
    pub job: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ForgeCheckState {
    Pending,
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ForgeComment {
    pub author: String,
    pub text: String,
    /// As in ISO 8601.
    pub at: String,
    /// From the top of the repository.
    pub path: Option<String>,
    pub line: Option<u32>,
}

pub(crate) struct GitHub(Tool);

impl GitHub {
    /// `None` if gh is not installed.
    pub fn beside(git: Tool) -> Option<Self> {
        let mut gh = git.other("gh", TIME_LIMIT)?;
        for name in ["GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER", "NO_COLOR"] {
            gh = gh.with_variable(name, "1");
        }
        Some(Self(gh.with_variable("GH_FORCE_TTY", "").with_variable("CLICOLOR_FORCE", "0")))
    }

    /// The branch's. `None` if it has none, or gh has no say in this repository.
    pub async fn pull_request(&self) -> Result<Option<PullRequest>> {
        let ran = self.0.run(&["pr", "view", "--json", FIELDS]).await?;
        if is_out_of_reach(&ran) || ran.errors.contains("no pull requests found") {
            return Ok(None);
        }
        let mut pull = read_pull_request(&serde_json::from_str(&printed(ran)?)?);
        let pages = self.api(&pull, &format!("pulls/{}/comments?per_page=100", pull.number), &["--paginate"]).await?;
        for page in serde_json::Deserializer::from_str(&pages).into_iter::<Vec<Value>>() {
            pull.comments.extend(page?.iter().filter_map(read_comment));
        }
        pull.comments.sort_by(|a, b| a.at.cmp(&b.at));
        Ok(Some(pull))
    }

    /// Its address. `None` if gh has no say in this repository.
    pub async fn create(&self, base: &str, title: &str, body: &str, is_draft: bool) -> Result<Option<String>> {
        let body = text_file(body)?;
        let flags = [format!("--base={base}"), format!("--title={title}"), format!("--draft={is_draft}")];
        let ran = self
            .0
            .run(&["pr", "create", &flags[0], &flags[1], &flags[2], "--body-file", &body.to_string_lossy()])
            .await?;
        if is_out_of_reach(&ran) {
            return Ok(None);
        }
        Ok(printed(ran)?.lines().last().map(Into::into))
    }

    /// Up to its last error, which the runner's cleaning up follows.
    pub async fn log(&self, pull: &PullRequest, job: u64) -> Result<String> {
        let log = plain_output(&self.api(pull, &format!("actions/jobs/{job}/logs"), &[]).await?);
        let mut lines: Vec<_> = log.lines().map(without_time).collect();
        lines
            .truncate(lines.iter().rposition(|line| line.starts_with("##[error]")).map_or(usize::MAX, |last| last + 1));
        Ok(lines.join("\n"))
    }

    async fn api(&self, pull: &PullRequest, path: &str, flags: &[&str]) -> Result<String> {
        let url = Url::parse(&pull.url).map_err(|error| Error::Failed(format!("gh gave no address: {error}.")))?;
        let repository = url.path().rsplit_once("/pull/").map_or("", |(repository, _)| repository);
        let host = format!("--hostname={}", url.host_str().unwrap_or_default());
        printed(self.0.run(&[&["api", &host, &format!("repos{repository}/{path}")], flags].concat()).await?)
    }
}

fn is_out_of_reach(ran: &Ran) -> bool {
    ran.code == Some(NOT_SIGNED_IN) || (!ran.is_success() && ran.errors.contains("git remotes"))
}

fn printed(ran: Ran) -> Result<String> {
    if ran.is_success() {
        Ok(ran.out)
    } else {
        Err(Error::Failed(format!("gh failed: {}", plain_output(&ran.errors).trim())))
    }
}

fn without_time(line: &str) -> &str {
    let is_time = |word: &str| word.ends_with('Z') && word.contains('T') && word.len() >= 20;
    line.split_once(' ').filter(|(first, _)| is_time(first)).map_or(line, |(_, rest)| rest)
}

/// The first of these fields that has text.
fn text(value: &Value, fields: &[&str]) -> Option<String> {
    fields
        .iter()
        .find_map(|field| value.pointer(field)?.as_str().filter(|text| !text.trim().is_empty()))
        .map(Into::into)
}

fn read_pull_request(pull: &Value) -> PullRequest {
    let list = |field: &str| pull[field].as_array().into_iter().flatten();
    PullRequest {
        number: pull["number"].as_u64().unwrap_or_default() as u32,
        url: text(pull, &["/url"]).unwrap_or_default(),
        title: text(pull, &["/title"]).unwrap_or_default(),
        state: match pull["state"].as_str() {
            Some("MERGED") => PullState::Merged,
            Some("CLOSED") => PullState::Closed,
            _ if pull["isDraft"] == true => PullState::Draft,
            _ => PullState::Open,
        },
        review: text(pull, &["/reviewDecision"]),
        checks: list("statusCheckRollup").map(read_check).collect(),
        comments: list("reviews").chain(list("comments")).filter_map(read_comment).collect(),
    }
}

/// A run of an app's has a conclusion once it is over, and a commit's status has a state.
fn read_check(check: &Value) -> ForgeCheck {
    let url = text(check, &["/detailsUrl", "/targetUrl"]);
    let job = url
        .as_deref()
        .and_then(|url| url.split_once("/actions/runs/")?.1.rsplit('/').next().filter(|_| url.contains("/job")));
    ForgeCheck {
        name: text(check, &["/name", "/context"]).unwrap_or_default(),
        state: match text(check, &["/conclusion", "/state"]).as_deref() {
            None | Some("PENDING" | "EXPECTED") => ForgeCheckState::Pending,
            Some("SUCCESS") => ForgeCheckState::Passed,
            Some("SKIPPED" | "NEUTRAL" | "STALE") => ForgeCheckState::Skipped,
            Some(_) => ForgeCheckState::Failed,
        },
        job: job.filter(|job| job.parse::<u64>().is_ok()).map(Into::into),
        url,
    }
}

/// A review, a comment on the pull request, or one on a line.
fn read_comment(comment: &Value) -> Option<ForgeComment> {
    Some(ForgeComment {
        text: text(comment, &["/body"])?,
        author: text(comment, &["/author/login", "/user/login"]).unwrap_or_else(|| "ghost".into()),
        at: text(comment, &["/submittedAt", "/createdAt", "/created_at"]).unwrap_or_default(),
        path: text(comment, &["/path"]),
        line: comment["line"].as_u64().or(comment["original_line"].as_u64()).map(|line| line as u32),
    })
}
