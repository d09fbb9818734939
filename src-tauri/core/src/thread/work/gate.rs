//! One thread's side of `approval`: it holds the policy, and keeps what has been allowed.

use std::sync::Arc;

use super::unasked::Offenders;
use crate::Result;
use crate::approval::{
    Action, Confinement, Grants, Permit, Policy, Protected, Request, Rules, Ruling, decide, suggest_rule,
};
use crate::client::protected_paths;
use crate::model::{
    AgentMemory, Approve, EditApproval, Effect, EntryId, FolderAccess, Rule, SandboxState, Target, Tool, ToolKind,
    ToolStatus, Verdict, VerdictOutcome,
};
use crate::store::ThreadRow;
use crate::thread::confining::Confining;
use crate::thread::contact::Agent;
use crate::thread::shared::Services;
use crate::thread::transcript::Call;

#[derive(Default)]
pub(crate) struct Gate {
    /// The folder that the thread is listed under, and that rules are kept for.
    project: String,
    rules: Rules,
    protected: Protected,
    grants: Grants,
    approve: Approve,
    sandbox: Option<SandboxState>,
    allows_all_edits: bool,
    /// That was said to the running agent, which has stopped asking.
    agent_knows_of_it: bool,
    /// The user chose "always" among the agent's own options, and only the agent knows what that covers.
    has_standing_leave: bool,
}

/// The policy that comes from outside the thread.
pub(crate) struct Standing {
    project: String,
    rules: Rules,
    protected: Protected,
    sandbox: Option<SandboxState>,
    pub(super) offenders: Offenders,
}

/// Who holds the user's "Allow all edits".
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AllEdits {
    NotAllowed,
    AllowedHere,
    /// ACP has no way to take that back, but an agent forgets it when it ends.
    AllowedAtAgent,
}

pub(super) struct Taken {
    pub has_new_rules: bool,
}

impl Standing {
    pub async fn load(services: &Arc<Services>, row: &ThreadRow) -> Result<Self> {
        let home = services.home.clone();
        let project = row.project.clone();
        let (folder, added) = (row.cwd.clone(), row.added_folders.clone());
        let protected = tokio::task::spawn_blocking(move || protected_paths(&home, folder.as_ref(), &added));
        let stored = services.store.read(|db| Ok((db.rules().list()?, Offenders::read(db)?)));
        let (rules, offenders) = stored.await?;
        let rules = Rules::new(&rules, &project).also_denying_in(&row.added_folders);
        let sandbox = Confining::of(services, row).state().await?;
        Ok(Self { sandbox, rules, protected: protected.await?, project, offenders })
    }
}

impl Gate {
    pub(super) fn new(added_folders: &[String]) -> Self {
        Self { grants: Grants::new(added_folders), ..Self::default() }
    }

    pub(super) fn restore(&mut self, memory: &AgentMemory) {
        self.allows_all_edits = memory.always_allow_edits;
        self.grants.set_folders(memory.folders.clone());
    }

    pub(super) fn store(&self, memory: &mut AgentMemory) {
        memory.always_allow_edits = self.allows_all_edits;
        memory.folders.clone_from(self.grants.folders());
    }

    pub(super) fn take_standing(&mut self, Standing { project, rules, protected, sandbox, .. }: Standing) -> Taken {
        self.sandbox = sandbox;
        self.project = project;
        self.protected = protected;
        Taken { has_new_rules: std::mem::replace(&mut self.rules, rules) != self.rules }
    }

    pub(super) fn set_approve(&mut self, approve: Approve) {
        self.approve = approve;
    }

    /// It changes nothing. Call [`Self::use_grant`] before acting on a permit.
    pub(super) fn decide(&self, request: Request, agent: &Agent) -> Ruling {
        let Self { rules, grants, protected, approve, .. } = self;
        let confinement = match (agent.sandbox(), &self.sandbox) {
            (Some(plan), _) => Confinement::Within(plan),
            (None, Some(_)) => Confinement::Pending,
            (None, None) => Confinement::None,
        };
        let stance = agent.stance(self.allows_all_edits);
        decide(request, Policy { rules, grants, protected, stance, confinement, approve: *approve })
    }

    pub(super) fn use_grant(&mut self, permit: &Permit) {
        permit.grant().into_iter().for_each(|granted| self.grants.use_up(granted));
    }

    /// The agent has been given `permit`, and may have Tiller carry it out.
    pub(super) fn hand_to_agent(&mut self, permit: Permit, card: EntryId, is_always: bool) {
        self.grants.keep(permit.actions(), card, is_always);
        // `allows_all_edits` stands for that one, and it can be taken back.
        let is_for_all_edits =
            self.agent_knows_of_it && permit.actions().iter().all(|it| matches!(it, Action::Write { .. }));
        self.has_standing_leave |= is_always && !is_for_all_edits;
    }

    /// The file may be read again in this turn.
    pub(super) fn remember_read(&mut self, permit: &Permit, card: EntryId) {
        self.grants.keep(permit.actions(), card, false);
    }

    pub(super) fn open_folder_of(&mut self, target: &Target, access: FolderAccess) {
        self.grants.open_folder_of(target, access);
    }

    pub(super) fn allow_all_edits(&mut self) {
        self.allows_all_edits = true;
    }

    pub(super) fn let_agent_make_all_edits(&mut self) {
        self.allows_all_edits = true;
        self.agent_knows_of_it = true;
    }

    pub(super) fn stop_allowing_all_edits(&mut self) {
        self.allows_all_edits = false;
        self.agent_knows_of_it = false;
    }

    pub(super) fn all_edits(&self) -> AllEdits {
        match (self.allows_all_edits, self.agent_knows_of_it) {
            (false, _) => AllEdits::NotAllowed,
            (true, false) => AllEdits::AllowedHere,
            (true, true) => AllEdits::AllowedAtAgent,
        }
    }

    /// For an edit that the agent made unasked because the user had allowed all edits.
    pub(super) fn standing_verdict(&self, call: &Call) -> Option<Verdict> {
        let Tool { tool_kind, status, verdict, .. } = call.tool();
        let is_edit = *tool_kind == ToolKind::Edit || !call.edits().is_empty();
        let is_unasked = *status == ToolStatus::Completed && verdict.is_none() && !call.awaits_verdict();
        let allowed = || Verdict::new(VerdictOutcome::Allowed, "You allowed all edits in this thread".into());
        (self.allows_all_edits && is_edit && is_unasked).then(allowed)
    }

    pub(super) fn edit_approval(&self, agent: &Agent) -> EditApproval {
        if self.sandbox.is_some() { EditApproval::Direct } else { agent.stance(self.allows_all_edits).edit_approval() }
    }

    pub(super) fn sandbox(&self) -> Option<&SandboxState> {
        self.sandbox.as_ref()
    }

    /// Whether the agent should now ask before every change.
    pub(super) fn expects_questions(&self, agent: &Agent) -> bool {
        !self.has_standing_leave && self.edit_approval(agent) == EditApproval::Asks
    }

    /// In the project, or in a folder that was added.
    pub(super) fn is_in_folders(&self, target: &Target) -> bool {
        !target.outside || self.grants.is_added(target)
    }

    pub(super) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(super) fn denied_reads(&self) -> Vec<String> {
        self.rules.denied_reads()
    }

    pub(super) fn suggest(&self, request: &Request, effect: Effect) -> Option<Rule> {
        suggest_rule(request, effect, &self.project)
    }

    pub(super) fn end_turn(&mut self) {
        self.grants.end_turn();
    }

    pub(super) fn end_session(&mut self) {
        self.grants.end_session();
    }

    pub(super) fn forget_agent(&mut self) {
        self.grants.forget_agent();
        self.stop_allowing_all_edits();
        self.has_standing_leave = false;
    }
}
