//! `terminal/*`: the commands that Tiller runs for the agent.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::ErrorCode;
use serde_json::{Value, json};

use super::Threads;
use super::decisions::{Choice, Question};
use super::task::Task;
use crate::acp::{Reply, Request};
use crate::changes::Asked;
use crate::client::{Command, Printed, Pty};
use crate::model::{
    Decision, EntryId, Lenient, OptionKind, Subject, Terminal, TerminalExit, Tool, ToolKind, ToolStatus,
};
use crate::{Error, Result};

const MAX_TERMINALS: usize = 64;
/// Output gathers for this long before it is stored and shown.
const GATHER: Duration = Duration::from_millis(40);

#[derive(Default)]
pub(super) struct Terminals {
    open: HashMap<String, Open>,
    /// Each command that is being started holds a clone.
    starting: Arc<()>,
    allowed: Vec<Allowed>,
}

struct Open {
    entry: EntryId,
    pty: Pty,
    output_limit: usize,
    /// How much of the output is on the card.
    shown: u64,
    /// The card is Tiller's own, so no agent will mark it as done.
    own_card: bool,
}

/// A command that the user allowed when the agent asked.
struct Allowed {
    entry: EntryId,
    line: String,
    always: bool,
}

pub(super) struct Run {
    entry: EntryId,
    pub command: Command,
    own_card: bool,
}

impl Terminals {
    pub fn allow(&mut self, entry: EntryId, line: String, always: bool) {
        self.allowed.push(Allowed { entry, line, always });
    }

    pub fn end_turn(&mut self) {
        self.allowed.retain(|allowed| allowed.always);
    }

    /// The cards of the commands that still run.
    pub fn running(&self) -> Vec<EntryId> {
        let running = self.open.values().filter(|open| open.pty.printed.borrow().exit.is_none());
        let mut entries: Vec<_> = running.map(|open| open.entry).collect();
        entries.sort_unstable();
        entries
    }

    fn on_card(&self, entry: EntryId) -> Result<&Pty> {
        let open = self.open.values().find(|open| open.entry == entry);
        open.map(|open| &open.pty).ok_or_else(|| Error::Usage("The command has ended.".into()))
    }

    /// `Some` if a permission covers the command. It holds the card that asked, unless that was used before.
    fn take_permission(&mut self, command: &Command) -> Option<Option<EntryId>> {
        let index = self.allowed.iter().rposition(|allowed| command.is(&allowed.line))?;
        Some((!self.allowed[index].always).then(|| self.allowed.remove(index).entry))
    }
}

impl Threads {
    pub(crate) async fn terminal_write(&self, thread_id: String, entry_id: EntryId, text: String) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.terminals.on_card(entry_id)?.type_in(text)).await
    }

    pub(crate) async fn terminal_kill(&self, thread_id: String, entry_id: EntryId) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.terminals.on_card(entry_id).map(Pty::kill)).await
    }
}

impl Task {
    pub fn on_terminal_create(&mut self, Request { params, reply, .. }: Request) {
        let Some(command) = Command::from_wire(&params, &self.project) else {
            return reply.fail(ErrorCode::INVALID_PARAMS, "The request needs a command, and arguments that are text.");
        };
        let permission = self.terminals.take_permission(&command);
        let agents_card = permission.flatten().or_else(|| self.card_for_command(&command));
        let entry =
            agents_card.unwrap_or_else(|| self.add_card(Tool { tool_kind: ToolKind::Execute, ..Tool::default() }));
        let line = command.line();
        self.fold.calls.change(entry, &mut self.journal.batch, |call, _| {
            // From here on the card shows the command as it will run, whatever the agent says later.
            (call.tool.command, call.terminal_id) = (Some(line), Some(crate::new_id()));
        });
        let run = Run { entry, command, own_card: agents_card.is_none() };
        if permission.is_some() && !self.phase.is_ending() && !self.is_denied(&Asked::Command(run.command.line())) {
            return self.run_command(run, reply);
        }
        let warning = (run.command.cwd != self.project).then(|| format!("It runs in {}.", run.command.cwd.display()));
        let options = [("allow", "Allow", OptionKind::AllowOnce), ("reject", "Reject", OptionKind::RejectOnce)];
        let decision = Decision::new(entry, Subject::Command, "Wants to run a command".into()).offering(options);
        self.ask(Decision { warning, ..decision }, Question::Command(run), reply);
    }

    fn card_for_command(&self, command: &Command) -> Option<EntryId> {
        let mut free =
            self.fold.calls.open().filter(|call| call.terminal_id.is_none() && !self.is_asked_about(call.id));
        free.rfind(|call| call.tool.command.as_ref().is_some_and(|line| command.is(line))).map(|call| call.id)
    }

    pub fn answer_command(&mut self, run: Run, choice: Choice, reply: Reply) {
        if choice.kind().allows() {
            self.run_command(run, reply);
        } else {
            self.reject(run.entry, "the command", choice, reply);
        }
    }

    fn run_command(&mut self, Run { entry, command, own_card }: Run, reply: Reply) {
        if self.terminals.open.len() + Arc::strong_count(&self.terminals.starting) > MAX_TERMINALS {
            return self.fail_card(entry, &format!("{MAX_TERMINALS} terminals are open. Release one first."), reply);
        }
        let (services, output_limit) = (self.services.clone(), command.output_limit);
        let cover = self.covering(entry);
        let start = async move {
            let environment = services.agents.environment().await.clone();
            tokio::task::spawn_blocking(move || {
                cover();
                Pty::spawn(&services.executable, command.invocation(environment))
            })
            .await?
        };
        let starting = self.terminals.starting.clone();
        self.wait(start, move |task, pty| {
            drop(starting);
            match (pty, task.fold.calls.get(entry).and_then(|call| call.terminal_id.clone())) {
                (Ok(pty), Some(id)) if !task.link.is_closed() && !task.phase.is_ending() => {
                    task.fold.calls.change(entry, &mut task.journal.batch, |call, _| {
                        (call.tool.status, call.tool.terminal) = (ToolStatus::InProgress, Some(Terminal::default()));
                    });
                    task.terminals.open.insert(id.clone(), Open { entry, pty, output_limit, shown: 0, own_card });
                    reply.ok(json!({ "terminalId": id }));
                    task.follow_terminal(id);
                }
                (Ok(_), _) => reply.fail(ErrorCode::REQUEST_CANCELLED, "The turn was stopped."),
                (Err(error), _) => task.fail_card(entry, &error, reply),
            }
        });
    }

    fn follow_terminal(&mut self, id: String) {
        let Some(Open { pty, shown, .. }) = self.terminals.open.get(&id) else { return };
        let (mut printed, shown) = (pty.printed.clone(), *shown);
        let news = async move {
            printed.wait_for(|printed| printed.exit.is_some() || printed.tail.end() > shown).await.ok();
            tokio::time::sleep(GATHER).await;
        };
        self.wait(news, |task, ()| {
            if task.show_terminal(&id, None) {
                task.follow_terminal(id);
            }
        });
    }

    /// Brings the card up to date, and tells whether the command still runs.
    fn show_terminal(&mut self, id: &str, ending: Option<TerminalExit>) -> bool {
        let Some(open) = self.terminals.open.get_mut(id) else { return false };
        let printed = open.pty.printed.borrow();
        let exit = printed.exit.clone().or(ending);
        self.fold.calls.change(open.entry, &mut self.journal.batch, |call, batch| {
            call.print(printed.tail.since(open.shown), batch);
            let Some(exit) = exit.clone() else { return };
            if open.own_card {
                call.tool.status = if exit.code == Some(0) { ToolStatus::Completed } else { ToolStatus::Failed };
            }
            call.exited(exit);
        });
        open.shown = printed.tail.end();
        exit.is_none()
    }

    pub fn on_terminal_request(&mut self, Request { method, params, reply, .. }: Request) {
        let id = params.str_at("terminalId").unwrap_or_default();
        let Some(Open { pty, output_limit, .. }) = self.terminals.open.get(id) else {
            return reply.fail(ErrorCode::INVALID_PARAMS, "There is no such terminal.");
        };
        match method.as_str() {
            "terminal/output" => reply.ok(output(&pty.printed.borrow(), *output_limit)),
            "terminal/wait_for_exit" => {
                let (ended, cancellation, id) = (pty.ended(), reply.cancellation(), id.to_owned());
                let wait = async move {
                    tokio::select! {
                        exit = ended => exit,
                        () = cancellation.cancelled() => None,
                    }
                };
                self.wait(wait, move |task, exit| {
                    task.show_terminal(&id, None);
                    match exit {
                        Some(exit) => reply.ok(exit_status(&exit)),
                        None => reply.fail(ErrorCode::REQUEST_CANCELLED, "The wait was cancelled."),
                    }
                });
            }
            "terminal/kill" => {
                pty.kill();
                reply.ok(json!({}));
            }
            _ => {
                self.release_terminal(id);
                reply.ok(json!({}));
            }
        }
    }

    fn release_terminal(&mut self, id: &str) {
        self.show_terminal(id, Some(TerminalExit { code: None, signal: Some("Terminated".into()) }));
        self.terminals.open.remove(id);
    }

    /// Stop means the turn's commands too. One from an earlier turn, a server say, is left running.
    pub fn kill_commands_of_turn(&self) {
        let ours = |open: &&Open| self.journal.record.open_turn.is_some_and(|prompt| open.entry > prompt);
        self.terminals.open.values().filter(ours).for_each(|open| open.pty.kill());
    }

    pub fn release_terminals(&mut self) {
        for id in self.terminals.open.keys().cloned().collect::<Vec<_>>() {
            self.release_terminal(&id);
        }
        self.terminals = Terminals::default();
    }
}

/// Plain text, since colour codes only cost a model tokens.
fn output(printed: &Printed, limit: usize) -> Value {
    let text = anstream::adapter::strip_str(printed.tail.since(0)).to_string().replace("\r\n", "\n");
    let start = text.ceil_char_boundary(text.len().saturating_sub(limit));
    let mut output = json!({ "output": &text[start..], "truncated": start > 0 || printed.tail.is_cut() });
    if let Some(exit) = &printed.exit {
        output["exitStatus"] = exit_status(exit);
    }
    output
}

fn exit_status(exit: &TerminalExit) -> Value {
    json!({ "exitCode": exit.code, "signal": exit.signal })
}
