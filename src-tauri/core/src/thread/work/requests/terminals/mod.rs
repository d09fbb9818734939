//! The commands that Tiller runs for the agent.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use crate::acp::{Reply, Response, RunRequest, TerminalVerb};
use crate::approval::{Doer, Permit, Request};
use crate::client::{Command, Printed, Pty, Surroundings};
use crate::model::{Decision, DecisionOption, EntryId, OptionKind, Subject, TerminalExit, Tool, ToolKind, ToolStatus};
use crate::thread::jobs::Jobs;
use crate::thread::transcript::{Call, Transcript};
use crate::{Error, Result};

const MAX_TERMINALS: usize = 64;
/// Output gathers for this long before it is stored and shown.
const GATHER: Duration = Duration::from_millis(40);

pub(super) struct Terminals {
    project: PathBuf,
    /// Tiller's own, which supervises each command.
    executable: PathBuf,
    open: HashMap<String, Open>,
    starting: usize,
    jobs: Jobs<Job>,
}

struct Open {
    card: Card,
    pty: Pty,
    output_limit: usize,
    /// How much of the output is on the card.
    shown: u64,
}

#[derive(Clone, Copy)]
struct Card {
    entry: EntryId,
    /// No agent will mark a card of Tiller's own as done.
    is_own: bool,
}

pub(crate) struct PlannedRun {
    id: String,
    command: Command,
    is_in_project_root: bool,
    card: Option<Card>,
}

pub(crate) enum Job {
    Surveyed(Box<PlannedRun>, Reply),
    Started(Box<PlannedRun>, Result<Pty>, Reply),
    Printed(String),
    /// `exit` is `None` if the agent stopped waiting.
    Awaited {
        id: String,
        exit: Option<TerminalExit>,
        reply: Reply,
    },
}

impl Terminals {
    pub fn new(project: PathBuf, executable: PathBuf) -> Self {
        Self { project, executable, open: HashMap::new(), starting: 0, jobs: Jobs::default() }
    }

    /// The cards of the commands that still run.
    pub fn running(&self) -> Vec<EntryId> {
        let running = self.open.values().filter(|open| open.pty.printed().borrow().exit.is_none());
        let mut cards: Vec<_> = running.map(|open| open.card.entry).collect();
        cards.sort_unstable();
        cards
    }

    pub fn on_card(&self, card: EntryId) -> Result<&Pty> {
        let open = self.open.values().find(|open| open.card.entry == card);
        open.map(|open| &open.pty).ok_or_else(|| Error::Usage("The command has ended.".into()))
    }

    pub fn has_disk_work(&self) -> bool {
        self.jobs.has_disk_work()
    }

    pub async fn next(&mut self) -> Result<Job> {
        self.jobs.next().await
    }

    pub fn take(&mut self, request: RunRequest, reply: Reply) {
        let project = self.project.clone();
        self.jobs.run(move || {
            let command = Command::survey(request, &project);
            let is_in_project_root = command.folder() == project;
            Job::Surveyed(Box::new(PlannedRun { id: crate::new_id(), command, is_in_project_root, card: None }), reply)
        });
    }

    /// The command starts once `surroundings` are ready.
    pub fn start(
        &mut self,
        mut run: Box<PlannedRun>,
        permit: Permit,
        surroundings: impl Future<Output = Result<Surroundings>> + Send + 'static,
        reply: Reply,
        transcript: &mut Transcript,
    ) {
        if self.open.len() + self.starting >= MAX_TERMINALS {
            return run.fail(format!("{MAX_TERMINALS} terminals are open. Release one first."), reply, transcript);
        }
        self.starting += 1;
        let command = run.command.clone();
        let executable = self.executable.clone();
        let started = async move {
            let surroundings = surroundings.await?;
            tokio::task::spawn_blocking(move || command.start(permit, &executable, surroundings)).await?
        };
        self.jobs.wait(async { Job::Started(run, started.await, reply) });
    }

    /// Returns a command that is ready for the gate.
    pub fn finish(
        &mut self,
        job: Job,
        takes_no_more: bool,
        transcript: &mut Transcript,
    ) -> Option<(Box<PlannedRun>, Reply)> {
        match job {
            Job::Surveyed(run, reply) => return Some((run, reply)),
            Job::Started(mut run, pty, reply) => {
                self.starting -= 1;
                match pty {
                    Ok(_) if takes_no_more => reply.respond(Response::Cancelled("The turn was stopped.")),
                    Ok(pty) => {
                        let card = run.card_for(None, transcript);
                        transcript.start_terminal(card.entry);
                        self.open.insert(
                            run.id.clone(),
                            Open { card, pty, output_limit: run.command.output_limit(), shown: 0 },
                        );
                        reply.respond(Response::Terminal(run.id.clone()));
                        self.follow(run.id);
                    }
                    Err(error) => run.fail(error.to_string(), reply, transcript),
                }
            }
            Job::Printed(id) => {
                if self.open.get_mut(&id).is_some_and(|open| open.show(None, transcript).is_none()) {
                    self.follow(id);
                }
            }
            Job::Awaited { id, exit, reply } => {
                self.open.get_mut(&id).map(|open| open.show(None, transcript));
                reply.respond(exit.map_or(Response::Cancelled("The wait was cancelled."), Response::Exit));
            }
        }
        None
    }

    pub fn serve(&mut self, id: &str, verb: TerminalVerb, reply: Reply, transcript: &mut Transcript) {
        let Some(Open { pty, output_limit, .. }) = self.open.get(id) else {
            return reply.respond(Response::NoSuchTerminal);
        };
        match verb {
            TerminalVerb::Output => reply.respond(output(&pty.printed().borrow(), *output_limit)),
            TerminalVerb::WaitForExit => {
                let ended = pty.ended();
                let id = id.to_owned();
                self.jobs.wait(async {
                    let exit = tokio::select! {
                        exit = ended => exit,
                        () = reply.withdrawal().happens() => None,
                    };
                    Job::Awaited { id, exit, reply }
                });
            }
            TerminalVerb::Kill => {
                pty.kill();
                reply.respond(Response::Done);
            }
            TerminalVerb::Release => {
                self.open.remove(id).into_iter().for_each(|open| open.release(transcript));
                reply.respond(Response::Done);
            }
        }
    }

    pub fn kill_after(&self, entry: EntryId) {
        self.open.values().filter(|open| open.card.entry > entry).for_each(|open| open.pty.kill());
    }

    pub fn release_all(&mut self, transcript: &mut Transcript) {
        self.open.drain().for_each(|(_, open)| open.release(transcript));
    }

    fn follow(&mut self, id: String) {
        let Some(&Open { ref pty, shown, .. }) = self.open.get(&id) else { return };
        let mut printed = pty.printed().clone();
        self.jobs.wait(async move {
            // An error means that the command has ended, which the card then shows.
            printed.wait_for(|printed| printed.exit.is_some() || printed.tail.end() > shown).await.ok();
            tokio::time::sleep(GATHER).await;
            Job::Printed(id)
        });
    }
}

impl Open {
    /// Brings the card up to date, and returns how the command ended. `ending` stands in if it still runs.
    fn show(&mut self, ending: Option<TerminalExit>, transcript: &mut Transcript) -> Option<TerminalExit> {
        let printed = self.pty.printed().borrow();
        let exit = printed.exit.clone().or(ending);
        transcript.show_output(self.card.entry, printed.tail.since(self.shown), exit.clone());
        self.shown = printed.tail.end();
        if let Some(exit) = exit.as_ref().filter(|_| self.card.is_own) {
            let status = if exit.code == Some(0) { ToolStatus::Completed } else { ToolStatus::Failed };
            transcript.set_status(self.card.entry, status);
        }
        exit
    }

    fn release(mut self, transcript: &mut Transcript) {
        self.show(Some(TerminalExit { code: None, signal: Some("Terminated".into()) }), transcript);
    }
}

impl PlannedRun {
    pub(super) fn request(&self) -> Request {
        Request::of(Doer::Tiller, self.command.action())
    }

    pub(super) fn put_on_card(&mut self, granting: Option<EntryId>, transcript: &mut Transcript) -> EntryId {
        self.card_for(granting, transcript).entry
    }

    pub(super) fn decision(&self, card: EntryId) -> Decision {
        let options = vec![
            DecisionOption::new("allow", "Allow", OptionKind::AllowOnce),
            DecisionOption::new("reject", "Reject", OptionKind::RejectOnce),
        ];
        let warning = (!self.is_in_project_root).then(|| format!("It runs in {}.", self.command.folder().display()));
        Decision { warning, ..Decision::new(card, Subject::Command, "Wants to run a command".into(), options) }
    }

    /// The card that granted it, else the agent's own open call for it, else a card of ours.
    fn card_for(&mut self, granting: Option<EntryId>, transcript: &mut Transcript) -> Card {
        if let Some(card) = self.card {
            return card;
        }
        let is_free = |call: &&Call| call.terminal_id().is_none() && !call.awaits_verdict();
        let announces = |call: &&Call| call.tool().command.as_ref().is_some_and(|it| self.command.is_announced_as(it));
        let agents = granting.or_else(|| transcript.calls().open().filter(is_free).rfind(announces).map(Call::card));
        let entry =
            agents.unwrap_or_else(|| transcript.add_card(Tool { tool_kind: ToolKind::Execute, ..Tool::default() }));
        transcript.show_command(entry, self.command.line().into(), self.command.folder(), self.id.clone());
        *self.card.insert(Card { entry, is_own: agents.is_none() })
    }

    fn fail(&mut self, why: String, reply: Reply, transcript: &mut Transcript) {
        let card = self.put_on_card(None, transcript);
        transcript.fail_card(card, why.clone());
        reply.respond(Response::Failed(why));
    }
}

/// Plain text, since colour codes only cost a model tokens.
fn output(printed: &Printed, limit: usize) -> Response {
    let text = anstream::adapter::strip_str(printed.tail.since(0)).to_string().replace("\r\n", "\n");
    let start = text.ceil_char_boundary(text.len().saturating_sub(limit));
    Response::Output {
        text: text[start..].into(),
        is_cut: start > 0 || printed.tail.is_cut(),
        exit: printed.exit.clone(),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
