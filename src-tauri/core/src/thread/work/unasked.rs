//! Notices when an agent that was meant to ask changes a file unasked, so that Tiller stops saying that it asks.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tiller_rules::{CommandLine, Usage};

use crate::Result;
use crate::approval::Rules;
use crate::model::{
    EntryId, Notice, NoticeLevel, Step, Tool, ToolKind, ToolStatus, VerdictOutcome, plural, shown_path,
};
use crate::store::Db;
use crate::thread::contact::Agent;
use crate::thread::shared::Seat;
use crate::thread::transcript::{Call, Transcript};

const PREFERENCE: &str = "agentsThatEditUnasked";

/// The version of each agent that did so, by model.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Offenders(BTreeMap<String, String>);

#[derive(Default)]
pub(super) struct UnaskedEdits {
    offenders: Offenders,
    /// All through this turn, the agent was meant to ask.
    is_watching: bool,
}

impl Offenders {
    pub(super) fn read(db: &Db) -> Result<Self> {
        db.preferences().get(PREFERENCE)
    }

    fn set(&mut self, model: &str, version: Option<String>) {
        self.0.remove(model);
        self.0.extend(version.map(|version| (model.to_owned(), version)));
    }
}

impl UnaskedEdits {
    pub fn take_offenders(&mut self, offenders: Offenders) {
        self.offenders = offenders;
    }

    /// An agent that has not started yet is taken to be the version that it was.
    pub fn note(&self, agent: &Agent) -> Option<String> {
        let version = self.offenders.0.get(agent.model()?)?;
        agent.version().is_none_or(|running| running == version).then(|| {
            "This version of the agent has changed a file without asking. Its changes are listed after each turn."
                .into()
        })
    }

    pub fn begin_turn(&mut self, is_meant_to_ask: bool) {
        self.is_watching = is_meant_to_ask;
    }

    pub fn excuse_turn(&mut self) {
        self.is_watching = false;
    }

    /// `steps` are what the turn that began at `prompt` changed.
    pub async fn check(
        &mut self,
        steps: &[Step],
        prompt: EntryId,
        agent: &Agent,
        seat: &Seat,
        transcript: &mut Transcript,
    ) {
        let (true, Some(model), Some(version)) =
            (std::mem::take(&mut self.is_watching), agent.model(), agent.version())
        else {
            return;
        };
        let files = changed_unasked(steps, transcript.calls().since(prompt).collect(), &seat.folder);
        let known = self.offenders.0.get(model);
        let is_known = known.is_some_and(|known| known == version);
        let offending = match (files.is_empty(), known) {
            _ if is_known => return,
            (true, None) => return,
            // Another version starts with a clean record.
            (true, Some(_)) => None,
            (false, _) => {
                transcript.notice(notice(&files));
                Some(version.to_owned())
            }
        };
        self.offenders.set(model, offending.clone());
        let model = model.to_owned();
        let stored = seat.services.store.write(move |db| {
            let mut offenders = Offenders::read(db)?;
            offenders.set(&model, offending);
            db.preferences().set(PREFERENCE, &offenders)
        });
        if let Err(error) = stored.await {
            tracing::warn!(%error, "it was not stored that an agent edits unasked");
        }
    }
}

/// Says which rules did not hold in the turn from `prompt` on, since the agent ran what they deny without a question.
pub(super) fn name_bypassed_rules(rules: &Rules, prompt: EntryId, transcript: &mut Transcript) {
    let ran_unasked = |tool: &&Tool| tool.verdict.is_none() && tool.status == ToolStatus::Completed;
    let lines =
        transcript.calls().since(prompt).map(Call::tool).filter(ran_unasked).filter_map(|it| it.command.clone());
    let bypassed: BTreeMap<_, _> = lines.filter_map(|line| Some((rules.denying_command(&line)?, line))).collect();
    for (pattern, line) in bypassed {
        let text = format!("Without asking, the agent ran a command that your rule “{pattern}” denies.");
        transcript.notice(Notice::new(NoticeLevel::Warning, text).with_detail(line));
    }
}

/// The changed files that a call named without a question, and that no allowed call can account for.
fn changed_unasked(steps: &[Step], calls: Vec<&Call>, project: &Path) -> Vec<String> {
    let has_outcome = |call: &Call, outcome| call.tool().verdict.as_ref().map(|verdict| verdict.outcome) == outcome;
    let allowed = || calls.iter().filter(|call| has_outcome(call, Some(VerdictOutcome::Allowed)));
    let allowed_paths: HashSet<_> = allowed().flat_map(|call| call.paths(project)).collect();
    let allowed_a_command = allowed().any(|call| call.tool().command.is_some());
    let unasked = calls.iter().filter(|call| has_outcome(call, None) && call.tool().status == ToolStatus::Completed);
    let named: HashSet<_> = unasked
        .flat_map(|call| match (call.tool().tool_kind, &call.tool().command) {
            (ToolKind::Edit | ToolKind::Delete | ToolKind::Move, _) => call.paths(project),
            (_, Some(line)) if !allowed_a_command => may_write(line, project),
            _ => Vec::new(),
        })
        .collect();
    let paths = steps.iter().flat_map(|step| {
        let folder = step.added_folder.as_ref().map_or(project, Path::new);
        let agents_own = step.files.iter().filter(|file| file.doubt.is_none() && !file.approved);
        agents_own.map(move |file| shown_path(&file.change.path.under(folder), project))
    });
    paths.filter(|path| named.contains(path) && !allowed_paths.contains(path)).collect()
}

fn may_write(line: &str, project: &Path) -> Vec<String> {
    let parsed = CommandLine::parse(line);
    let mentions = parsed.mentions().iter().filter(|mention| mention.usage != Usage::Read);
    mentions.map(|mention| shown_path(&project.join(&mention.path), project)).collect()
}

fn notice(files: &[String]) -> Notice {
    let what = if let [only] = files { only.clone() } else { plural(files.len(), "file") };
    let text = format!(
        "The agent changed {what} without asking, though it was set to ask first. Tiller no longer says that edits \
         wait for you with this version of it. Check the agent's own permission settings."
    );
    Notice::new(NoticeLevel::Warning, text).with_detail(if files.len() > 1 { files.join("\n") } else { String::new() })
}
