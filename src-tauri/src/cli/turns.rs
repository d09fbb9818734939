//! The commands about a turn that is running, whoever began it.

use std::process::ExitCode;

use serde_json::json;
use tiller_core::{Answer, Change, Error, OptionKind, Result, ThreadSnapshot, Turn};

use super::approval::Question;
use super::client::Client;
use super::feed::Feed;
use super::interrupts;
use super::output::{print, print_json, say, visible};
use super::progress::JsonLine;
use super::questioning::Otherwise;
use super::watch::{TIME_TO_STOP, Watch};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow a thread's running turn until it ends. Leaving stops nothing
    Attach {
        /// The thread, as `tiller threads` lists it
        id: String,
        /// Print JSON lines, as `tiller run` does
        #[arg(long)]
        json: bool,
    },
    /// Show the questions that a thread waits on
    Questions {
        /// The thread, as `tiller threads` lists it
        id: String,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Answer one of a thread's questions
    Answer {
        /// The thread, as `tiller threads` lists it
        id: String,
        #[arg(ignore_case = true)]
        verdict: Verdict,
        /// The question, as `tiller questions` shows it
        #[arg(long, value_name = "Q")]
        question: String,
        /// Tell the agent why it is rejected
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Cancel a thread's running turn
    Stop {
        /// The thread, as `tiller threads` lists it
        id: String,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Verdict {
    /// This once
    Allow,
    Reject,
}

impl Command {
    pub async fn execute(self, client: Client) -> Result<ExitCode> {
        let (Self::Attach { id, .. } | Self::Questions { id, .. } | Self::Answer { id, .. } | Self::Stop { id }) =
            &self;
        let id = client.thread(id).await?;
        let thread: ThreadSnapshot = client.call("thread_follow", json!({ "threadId": id })).await?;
        match self {
            Self::Attach { json, .. } => return attach(client, thread, json).await,
            Self::Questions { json, .. } => questions(&client, thread, json).await?,
            Self::Answer { verdict, question, reason, .. } => {
                answer(&client, thread, &question, verdict, reason).await?
            }
            Self::Stop { .. } => stop(client, thread).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn is_running(thread: &ThreadSnapshot) -> bool {
    let is_idle = matches!(thread.state.turn, Turn::Idle { .. });
    if is_idle {
        say("No turn is running in this thread.");
    }
    !is_idle
}

async fn attach(client: Client, thread: ThreadSnapshot, json: bool) -> Result<ExitCode> {
    let id = thread.state.summary.id.clone();
    if json {
        print_json(&JsonLine::Thread { id: &id })?;
    }
    if !is_running(&thread) {
        return Ok(ExitCode::SUCCESS);
    }
    let mut watch = Watch::new(Feed::joining(&thread, client, id), Otherwise::LeaveToOthers, json);
    drop(thread);
    let outcome = watch.turn(interrupts::listen(async {})?).await;
    if matches!(outcome, Ok(Some(_))) {
        let feed = watch.feed();
        // The turn is over and shown, whatever has become of the link since.
        feed.client().call::<()>("thread_mark_read", json!({ "threadId": feed.thread() })).await.ok();
    }
    let status = watch.finish(outcome);
    if let (Err(error), true) = (&status, json) {
        print_json(&JsonLine::Error { message: error.to_string() })?;
    }
    status
}

async fn questions(client: &Client, thread: ThreadSnapshot, json: bool) -> Result<()> {
    let id = &thread.state.summary.id;
    let mut questions = Vec::new();
    for decision in thread.state.decisions {
        questions.push(Question::read(client, id, decision).await?);
    }
    if json {
        return print_json(&questions);
    }
    let shown = questions.iter().map(|it| format!("Question {}\n{}\n", it.decision.id, visible(&it.text())));
    print(&shown.collect::<Vec<_>>().join("\n"))?;
    let tiller = client.program();
    say(&match &questions[..] {
        [] => "No question is waiting in this thread.".into(),
        [only] => format!("\nAnswer with: {tiller} answer {id} allow|reject --question {}", only.decision.id),
        _ => format!("\nAnswer each with: {tiller} answer {id} allow|reject --question Q"),
    });
    Ok(())
}

async fn answer(
    client: &Client,
    thread: ThreadSnapshot,
    question: &str,
    verdict: Verdict,
    reason: Option<String>,
) -> Result<()> {
    let id = &thread.state.summary.id;
    let Some(decision) = thread.state.decisions.iter().find(|it| it.id.eq_ignore_ascii_case(question.trim())) else {
        return Err(Error::Failed(format!(
            "No question \"{question}\" is waiting. It may have been answered. `tiller questions {id}` shows what waits."
        )));
    };
    let once = decision.options.iter().find(|option| option.kind == OptionKind::AllowOnce);
    let option_id = match (verdict, once.filter(|_| decision.form.is_none())) {
        (Verdict::Reject, _) => None,
        (Verdict::Allow, _) if reason.is_some() => return Err(Error::Usage("--reason goes with reject.".into())),
        (Verdict::Allow, Some(option)) => Some(option.id.clone()),
        (Verdict::Allow, None) => {
            return Err(Error::Usage(
                "This question cannot be allowed just once. Answer it in the window or a browser.".into(),
            ));
        }
    };
    let answer = Answer { option_id, reason, ..Answer::default() };
    let answer = json!({ "threadId": id, "decisionId": decision.id, "answer": answer });
    client.call("agent_decide", answer).await.map_err(|error| Error::Failed(error.to_string()))
}

/// Returns once the turn is over. An agent that does not honour the cancel is ended.
async fn stop(client: Client, thread: ThreadSnapshot) -> Result<()> {
    if !is_running(&thread) {
        return Ok(());
    }
    let of_thread = json!({ "threadId": thread.state.summary.id });
    client.call::<()>("agent_cancel", of_thread.clone()).await?;
    let mut feed = Feed::joining(&thread, client, thread.state.summary.id.clone());
    let is_end = |change: &Change| matches!(change, Change::State { state } if matches!(state.turn, Turn::Idle { .. }));
    let ended = async {
        while !feed.next().await?.changes.iter().any(is_end) {}
        Ok(())
    };
    match tokio::time::timeout(TIME_TO_STOP, ended).await {
        Ok(ended) => ended,
        Err(_) => feed.client().call("thread_interrupt", of_thread).await,
    }
}
