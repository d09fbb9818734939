//! One tool call, put together from all that the agent and Tiller have said of it.

use std::path::{Path, PathBuf};

use super::label::{Naming, label};
use crate::acp::{CallReport, Input};
use crate::changes::{Edit, Opportunity};
use crate::model::{
    Batch, Block, Body, Entry, EntryId, FileChange, FileStat, Location, Part, Screen, Subagent, Tail, Terminal,
    TerminalExit, Tool, ToolKind, ToolStatus, Verdict, VerdictOutcome, shown_path,
};
use crate::now;

/// This much of the end of a command's output is stored.
const STORED_BYTES: usize = 256 << 10;
/// A call may be at work a moment before we hear of it.
const ANNOUNCED_LATE_MS: i64 = 2000;
/// No agent is known to cut a title shorter than this, and `go test ./...` is whole.
const SHORTEST_SUMMARY: usize = 40;

/// Which diffs a call's card shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Diffs {
    /// None, or ones that the agent has since replaced.
    #[default]
    Stale,
    /// The agent's fragments as they came.
    Claimed,
    /// Found in the file after the call completed.
    Applied,
    /// Worked out before the write, which is the truth: later fragments do not replace it.
    Proposed,
}

/// Changes with their line counts. Counting takes a diff, so make this outside the loop.
pub(crate) struct Described {
    changes: Vec<FileChange>,
    stats: Vec<FileStat>,
}

#[derive(Debug, Default)]
pub(crate) struct Call {
    card: EntryId,
    at: i64,
    /// From when to when it may have been at work.
    began: i64,
    last_heard: i64,
    tool: Tool,
    title: String,
    name: String,
    source: Source,
    /// Without its fields, which are in the card's detail.
    input: Input,
    edits: Vec<Edit>,
    diffs: Diffs,
    screen: Tail<STORED_BYTES>,
    /// The id of the terminal that Tiller runs for it.
    terminal_id: Option<String>,
    has_content: bool,
    output_names_refusal: bool,
    awaits_verdict: bool,
    /// The user stopped the turn while it was open.
    is_interrupted: bool,
}

/// Where its arguments came from.
#[derive(Debug, Default, PartialEq)]
enum Source {
    #[default]
    Title,
    Text,
    RawInput,
}

impl From<Vec<FileChange>> for Described {
    fn from(changes: Vec<FileChange>) -> Self {
        Self { stats: changes.iter().map(FileChange::stat).collect(), changes }
    }
}

impl Described {
    pub fn changes(&self) -> &[FileChange] {
        &self.changes
    }
}

impl Call {
    pub(super) fn new(card: EntryId, at: i64, tool: Tool) -> Self {
        Self { card, at, began: at - ANNOUNCED_LATE_MS, last_heard: at, tool, ..Self::default() }
    }

    pub fn card(&self) -> EntryId {
        self.card
    }

    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// When and where it may have changed files. `None` if it cannot have.
    pub fn opportunity(&self, project: &Path) -> Option<Opportunity> {
        let is_refused = self.tool.verdict.as_ref().is_some_and(|verdict| verdict.outcome != VerdictOutcome::Allowed);
        let paths = match self.tool.tool_kind {
            // A subagent's calls have cards of their own.
            _ if is_refused || self.tool.subagent.is_some() => return None,
            ToolKind::Edit | ToolKind::Delete => self.paths(project),
            // A move may not name both ends, and thinking is what agents call the work of a helper.
            ToolKind::Execute | ToolKind::Move | ToolKind::Think | ToolKind::Other => Vec::new(),
            ToolKind::Read | ToolKind::Search | ToolKind::Fetch | ToolKind::SwitchMode => return None,
        };
        Some(Opportunity { from: self.began, until: self.last_heard, paths })
    }

    /// From when to when it may have been at work.
    pub fn span(&self) -> (i64, i64) {
        (self.began, self.last_heard)
    }

    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub fn diffs(&self) -> Diffs {
        self.diffs
    }

    pub fn terminal_id(&self) -> Option<&str> {
        self.terminal_id.as_deref()
    }

    /// It is a command that has printed what the system says when a sandbox refuses something.
    pub fn was_refused_by_system(&self) -> bool {
        self.tool.command.is_some() && (self.output_names_refusal || names_refusal(self.screen.since(0)))
    }

    pub fn awaits_verdict(&self) -> bool {
        self.awaits_verdict
    }

    /// Where the agent says that its command runs.
    pub fn folder(&self) -> Option<&PathBuf> {
        self.input.folder.as_ref()
    }

    /// The command is only a title, and that has been cut.
    pub fn is_summarised(&self) -> bool {
        let is_cut =
            |line: &String| line.chars().count() >= SHORTEST_SUMMARY && (line.contains("...") || line.contains('…'));
        self.source == Source::Title && self.terminal_id.is_none() && self.tool.command.as_ref().is_some_and(is_cut)
    }

    /// Every path that the call names, as the card shows it. Its arguments count only if it names none otherwise.
    pub fn paths(&self, project: &Path) -> Vec<String> {
        let edited = self.edits.iter().map(|edit| shown_path(&edit.path, project));
        let mut paths: Vec<_> = edited.chain(self.tool.locations.iter().map(|place| place.path.clone())).collect();
        if paths.is_empty() || self.tool.tool_kind == ToolKind::Move {
            paths.extend(self.input.paths.iter().map(|path| shown_path(path, project)));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// "src/main.rs" or "3 files".
    pub fn named_files(&self, project: &Path) -> Option<String> {
        let placed: Vec<_> = self.tool.files.iter().map(|file| file.path.clone()).collect();
        let mut paths = if placed.is_empty() { self.paths(project) } else { placed };
        paths.dedup();
        if paths.len() > 1 { Some(format!("{} files", paths.len())) } else { paths.pop() }
    }

    /// Whether `report` would make this a question about something else.
    pub(super) fn differs_from(&self, report: &CallReport) -> bool {
        let command = report.input.as_ref().or(report.input_in_text.as_ref()).and_then(|input| input.command.as_ref());
        let is_retitled = self.source == Source::Title && report.title.as_ref().is_some_and(|it| *it != self.title);
        command.is_some_and(|line| Some(line) != self.tool.command.as_ref())
            || (is_retitled && self.tool.command.is_some())
            || (!report.diffs.is_empty() && self.edits_in(report) != self.edits)
    }

    pub(super) fn absorb(&mut self, report: &CallReport, is_question: bool, project: &Path, batch: &mut Batch) {
        // What was asked about, allowed or run counts for more than what the agent says of it afterwards.
        let was_judged = self.awaits_verdict || (self.tool.verdict.is_some() && self.source != Source::Title);
        let is_fixed = self.terminal_id.is_some() || (was_judged && self.tool.command.is_some() && !is_question);
        let fixed_command = self.tool.command.clone().filter(|_| is_fixed);
        self.tool.status = report.status.map_or(self.tool.status, |status| self.true_status(status, report));
        if !self.awaits_verdict {
            self.absorb_subject(report, project, batch);
        }
        self.absorb_output(report, batch);
        if is_fixed {
            self.tool.command = fixed_command;
        } else if self.tool.command.is_some() {
            self.tool.folder = self.input.folder.as_ref().and_then(|folder| other_folder(folder, project));
        }
        if self.terminal_id.is_none() {
            let failure =
                report.exit_in_output.filter(|code| *code != 0 && self.tool.command.is_some() && !self.is_interrupted);
            let exit = report.exit.clone().or(failure.map(|code| TerminalExit { code: Some(code), signal: None }));
            self.show_output(report.printed.as_deref().unwrap_or_default(), exit, batch);
        }
    }

    pub(super) fn note_interruption(&mut self) {
        self.is_interrupted = true;
    }

    /// Told of only when it is over, it may have begun at any time.
    pub(super) fn forget_beginning(&mut self) {
        self.began = 0;
    }

    pub(super) fn await_verdict(&mut self) {
        self.tool.verdict = None;
        self.awaits_verdict = true;
    }

    pub(super) fn set_verdict(&mut self, verdict: Verdict) {
        self.tool.verdict = Some(verdict);
        self.awaits_verdict = false;
        // It has done nothing while it waited.
        self.began = now();
    }

    pub(super) fn set_status(&mut self, status: ToolStatus) {
        self.tool.status = status;
    }

    pub(super) fn set_title(&mut self, title: String) {
        self.title = title;
    }

    pub(super) fn place_within(&mut self, subagent: EntryId) {
        self.tool.within = Some(subagent);
    }

    pub(super) fn subagent_mut(&mut self) -> Option<&mut Subagent> {
        self.tool.subagent.as_mut()
    }

    pub(super) fn set_part(&mut self, part: Part, batch: &mut Batch) {
        self.tool.revision += 1;
        batch.set_part(self.card, part);
    }

    pub(super) fn expect_changes(&mut self, diffs: Diffs) {
        self.diffs = diffs;
    }

    pub(super) fn show_changes(&mut self, Described { changes, stats }: Described, diffs: Diffs, batch: &mut Batch) {
        self.tool.files = stats;
        self.diffs = diffs;
        self.set_part(Part::Changes(changes), batch);
    }

    pub(super) fn take_terminal(&mut self, line: String, folder: Option<String>, terminal_id: String) {
        self.tool.command = Some(line);
        self.tool.folder = folder;
        self.terminal_id = Some(terminal_id);
    }

    pub(super) fn start_terminal(&mut self) {
        self.tool.status = ToolStatus::InProgress;
        self.tool.terminal = Some(Terminal::default());
    }

    pub(super) fn show_output(&mut self, text: &str, exit: Option<TerminalExit>, batch: &mut Batch) {
        if !text.is_empty() {
            self.print(text, batch);
        }
        if exit.is_some() {
            self.tool.terminal = Some(Terminal { exit });
        }
    }

    /// Brings the label up to date after a change, and returns the card as an entry.
    pub(super) fn refresh(&mut self, project: &Path) -> Entry {
        self.last_heard = now();
        let files = self.named_files(project);
        let naming = Naming { title: &self.title, name: &self.name, query: self.input.query.as_deref(), files };
        self.tool.label = label(&self.tool, naming, project);
        Entry { id: self.card, at: self.at, body: Body::Tool(self.tool.clone()) }
    }

    fn print(&mut self, text: &str, batch: &mut Batch) {
        self.tool.terminal.get_or_insert_default();
        self.screen.push(text);
        let kept = self.screen.since(0);
        match batch.parts.get_mut(&(self.card, "screen")) {
            // Many small chunks in one batch must not each copy the whole output.
            Some(Part::Screen(pending)) if pending.text.len() + text.len() == kept.len() => pending.text.push_str(text),
            _ => self.set_part(Part::Screen(Screen { text: kept.into(), cut: self.screen.is_cut() }), batch),
        }
    }

    /// Agents report a command that failed or was stopped as completed, and a question that was taken back as failed.
    fn true_status(&self, reported: ToolStatus, report: &CallReport) -> ToolStatus {
        let is_agents_command = self.tool.command.is_some() && self.terminal_id.is_none();
        let code = report.exit.as_ref().and_then(|exit| exit.code).or(report.exit_in_output);
        let is_withdrawn = self.tool.verdict.as_ref().is_some_and(|it| it.outcome == VerdictOutcome::Withdrawn);
        match reported {
            ToolStatus::Failed if is_withdrawn => ToolStatus::Stopped,
            ToolStatus::Completed | ToolStatus::Failed if is_agents_command => match code {
                Some(0) if reported == ToolStatus::Completed => reported,
                _ if self.is_interrupted => ToolStatus::Stopped,
                None | Some(0) => reported,
                Some(_) => ToolStatus::Failed,
            },
            _ => reported,
        }
    }

    /// What the call does, and to what.
    fn absorb_subject(&mut self, report: &CallReport, project: &Path, batch: &mut Batch) {
        self.tool.tool_kind = report.kind.unwrap_or(self.tool.tool_kind);
        report.title.iter().for_each(|title| self.title.clone_from(title));
        report.name.iter().for_each(|name| self.name.clone_from(name));
        if !report.locations.is_empty() {
            let shown = |place: &Location| Location { path: shown_path(place.path.as_ref(), project), ..*place };
            self.tool.locations = report.locations.iter().map(shown).collect();
        }
        match (&report.input, &report.input_in_text) {
            (Some(input), _) => self.absorb_input(input, Source::RawInput, batch),
            (None, Some(input)) if self.source != Source::RawInput && self.tool.status.is_open() => {
                self.absorb_input(input, Source::Text, batch);
            }
            (None, _) => {}
        }
        // An agent that sends no input at all gives the command as the title.
        if self.tool.tool_kind == ToolKind::Execute && self.source == Source::Title && !self.title.is_empty() {
            self.tool.command = Some(self.title.clone());
        }
        let edits = self.edits_in(report);
        if !edits.is_empty() && edits != self.edits {
            self.edits = edits;
            if self.diffs != Diffs::Proposed {
                self.diffs = Diffs::Stale;
            }
        }
    }

    fn absorb_input(&mut self, input: &Input, source: Source, batch: &mut Batch) {
        if source == Source::Text && input.command.is_none() && input.paths.is_empty() {
            return;
        }
        self.source = source;
        if !input.fields.is_empty() {
            self.set_part(Part::Input(input.fields.clone()), batch);
            self.input.folder.clone_from(&input.folder);
            self.input.paths.clone_from(&input.paths);
        }
        // An editing tool may have an argument called `command` too.
        if input.command.is_some() && matches!(self.tool.tool_kind, ToolKind::Execute | ToolKind::Other) {
            self.tool.command.clone_from(&input.command);
        }
        self.input.query = input.query.clone().or(self.input.query.take());
        self.input.replaces_all |= input.replaces_all;
    }

    fn absorb_output(&mut self, report: &CallReport, batch: &mut Batch) {
        let mut texts =
            report.content.iter().filter_map(|it| if let Block::Text { text } = it { Some(text) } else { None });
        self.output_names_refusal |=
            texts.any(|text| names_refusal(text)) || report.raw_output.as_deref().is_some_and(names_refusal);
        if !report.content.is_empty() {
            self.has_content = true;
            self.set_part(Part::Output(report.content.clone()), batch);
        } else if let Some(text) = report.raw_output.clone().filter(|_| !self.has_content) {
            self.set_part(Part::Output(vec![Block::Text { text }]), batch);
        }
    }

    fn edits_in(&self, report: &CallReport) -> Vec<Edit> {
        let everywhere = self.input.replaces_all;
        let edits = report.diffs.iter().cloned();
        edits.map(|diff| Edit { path: diff.path, old: diff.old, new: diff.new, everywhere }).collect()
    }
}

fn names_refusal(output: &str) -> bool {
    ["Read-only file system", "read-only file system", "Operation not permitted", "listen EPERM"]
        .iter()
        .any(|words| output.contains(words))
}

/// `folder` as a card shows it, unless it is the project itself.
pub(super) fn other_folder(folder: &Path, project: &Path) -> Option<String> {
    Some(shown_path(&project.join(folder), project)).filter(|shown| shown != ".")
}
