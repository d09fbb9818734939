//! The agent's requests. Each is worked out against the disk, passes the gate, and is answered exactly once.
//!
//! ```text
//! request ─▶ its part ─▶ Case ─▶ gate ─▶ Permit ─▶ its part carries it out
//!                                     ├▶ Ask ─▶ Questions ─▶ the user's answer
//!                                     └▶ Deny
//! ```

mod asked;
mod case;
mod file_cards;
mod forms;
mod permissions;
mod questions;
mod reads;
mod terminals;
mod writes;

use std::sync::Arc;

use self::case::{Case, Matter};
use self::forms::Forms;
use self::permissions::{Examined, Permissions};
use self::questions::{Choice, MAX_QUESTIONS, Question, Questions};
use self::reads::{Progress, Reads};
use self::terminals::{PlannedRun, Terminals};
use self::writes::Writes;
use super::scene::{Aftermath, Scene};
use crate::Result;
use crate::acp::{ReadRequest, Reply, Request, Response, Wish, WriteRequest};
use crate::approval::{Ask, Permit, Ruling};
use crate::changes::Staging;
use crate::client::{Pty, Surroundings};
use crate::model::{Answer, Decision, Effect, EntryId, OptionKind, Verdict, VerdictOutcome};
use crate::thread::shared::{Seat, Services};
use crate::thread::transcript::Transcript;

pub(super) struct Requests {
    services: Arc<Services>,
    questions: Questions<Case>,
    permissions: Permissions,
    reads: Reads,
    writes: Writes,
    terminals: Terminals,
    forms: Forms,
}

pub(crate) enum Job {
    /// The agent has taken back the question with this id.
    Withdrawn(String),
    Permission(permissions::Job),
    Read(reads::Job),
    Write(writes::Job),
    Terminal(terminals::Job),
}

impl Requests {
    pub fn new(Seat { services, id, folder, workplace, .. }: &Seat) -> Self {
        Self {
            services: services.clone(),
            questions: Questions::default(),
            permissions: Permissions::new(folder.clone()),
            reads: Reads::new(folder.clone()),
            writes: Writes::new(folder.clone(), Staging::new(&services.home, folder, &workplace.added_folders, id)),
            terminals: Terminals::new(folder.clone(), services.executable.clone()),
            forms: Forms::default(),
        }
    }

    pub fn decisions(&self) -> Vec<Decision> {
        self.questions.decisions().cloned().collect()
    }

    pub fn has_questions(&self) -> bool {
        self.questions.decisions().next().is_some()
    }

    pub fn decision_text(&self, id: &str, hunks: Option<&[usize]>) -> Result<String> {
        self.questions.text(id, hunks)
    }

    pub fn running_commands(&self) -> Vec<EntryId> {
        self.terminals.running()
    }

    pub fn terminal_on(&self, card: EntryId) -> Result<&Pty> {
        self.terminals.on_card(card)
    }

    pub fn has_disk_work(&self) -> bool {
        self.permissions.has_disk_work()
            || self.reads.has_disk_work()
            || self.writes.has_disk_work()
            || self.terminals.has_disk_work()
    }

    pub fn take(&mut self, Request { mut wish, asker, reply }: Request, scene: &mut Scene) {
        if let (Wish::Read(ReadRequest { path, .. }) | Wish::Write(WriteRequest { path, .. }), Some(plan)) =
            (&mut wish, scene.agent.sandbox())
        {
            *path = plan.outside(path);
        }
        match wish {
            Wish::Permission(request) => self.permissions.take(request, asker, reply, scene),
            Wish::Read(request) => self.reads.take(request, asker, reply),
            Wish::Write(request) => self.writes.take(request, asker, reply),
            Wish::Run(request) => self.terminals.take(request, reply),
            Wish::Terminal { id, verb } => self.terminals.serve(&id, verb, reply, scene.transcript),
            Wish::DeniedReads => reply.respond(Response::DeniedReads(scene.gate.denied_reads())),
            Wish::Form(request) => self.submit(Case::new(Matter::Form(request.into()), reply), scene),
        }
    }

    pub async fn next(&mut self) -> Result<Job> {
        tokio::select! {
            id = self.questions.next_withdrawn() => id.map(Job::Withdrawn),
            job = self.permissions.next() => job.map(Job::Permission),
            job = self.reads.next() => job.map(Job::Read),
            job = self.writes.next() => job.map(Job::Write),
            job = self.terminals.next() => job.map(Job::Terminal),
        }
    }

    pub fn finish(&mut self, job: Job, scene: &mut Scene) {
        let (matter, reply) = match job {
            Job::Withdrawn(id) => {
                return self.questions.take(&id).into_iter().for_each(|it| it.case.withdraw(scene.transcript));
            }
            Job::Permission(job) => match self.permissions.finish(job, scene) {
                Examined::Undecided(permission, reply) => (Matter::Permission(permission), reply),
                Examined::Unchanged(allowed, reply) => return self.writes.expect(allowed.grant(reply, scene)),
            },
            Job::Read(job) => match self.reads.finish(job, scene) {
                Some(Progress::Undecided(read, reply)) => (Matter::Read(read), reply),
                Some(Progress::Seen(path, base)) => return self.writes.note_seen(path, base),
                None => return,
            },
            Job::Write(job) => match self.writes.finish(job, scene) {
                Some((write, reply)) => (Matter::Write(write), reply),
                None => return,
            },
            Job::Terminal(job) => match self.terminals.finish(job, scene.takes_no_more, scene.transcript) {
                Some((run, reply)) => (Matter::Run(run), reply),
                None => return,
            },
        };
        self.submit(Case::new(matter, reply), scene);
    }

    pub fn answer(&mut self, id: &str, answer: Answer, scene: &mut Scene) -> Result<()> {
        let Some((Question { decision, ask, case, .. }, choice)) = self.questions.answer(id, answer)? else {
            return Ok(());
        };
        scene.transcript.set_verdict(decision.entry_id, choice.verdict());
        match ask.answer(choice.kind()) {
            Some(permit) => self.carry_out(case, permit, choice, &decision, scene),
            None => reject(case, choice, scene),
        }
        Ok(())
    }

    /// The rules have changed.
    pub fn reconsider(&mut self, scene: &mut Scene) {
        for (id, request) in self.questions.requests() {
            match scene.gate.decide(request, scene.agent) {
                Ruling::Ask(ask) => self.questions.explain_anew(&id, ask),
                Ruling::Deny(pattern) => {
                    self.questions.settle(&id, Effect::Deny).into_iter().for_each(|it| deny(it.case, &pattern, scene));
                }
                Ruling::Refuse(_) => {}
                Ruling::Permit(permit) if permit.rules().is_empty() => {}
                Ruling::Permit(permit) => {
                    if let Some(Question { decision, mut case, .. }) = self.questions.settle(&id, Effect::Allow) {
                        note_grounds(&mut case, &permit, scene.transcript);
                        let choice = Choice::of_kind(OptionKind::AllowOnce, &decision.options);
                        self.carry_out(case, permit, choice, &decision, scene);
                    }
                }
            }
        }
    }

    pub fn note_page_done(&mut self, page_id: &str, transcript: &mut Transcript) {
        self.forms.note_page_done(page_id, transcript);
    }

    pub fn withdraw_all(&mut self, transcript: &mut Transcript) {
        self.questions.take_all().into_iter().for_each(|question| question.case.withdraw(transcript));
    }

    pub fn kill_commands_after(&self, entry: EntryId) {
        self.terminals.kill_after(entry);
    }

    pub fn clear_staging(&self) {
        self.writes.clear_staging();
    }

    pub fn end_turn(&mut self) {
        self.writes.end_turn();
    }

    pub fn end_session(&mut self, transcript: &mut Transcript) {
        self.withdraw_all(transcript);
        self.writes.end_session();
        self.terminals.release_all(transcript);
    }

    fn submit(&mut self, mut case: Case, scene: &mut Scene) {
        let ask = match scene.gate.decide(case.request(), scene.agent) {
            Ruling::Deny(pattern) => return deny(case, &pattern, scene),
            Ruling::Refuse(why) => {
                scene.aftermath.push(Aftermath::Rejection);
                return case.refuse(why, scene.transcript);
            }
            Ruling::Permit(permit) if scene.takes_no_more && !case.may_outlast_stop(&permit) => permit.into_ask(),
            Ruling::Permit(permit) if !case.can_be_allowed_once() => permit.into_ask(),
            Ruling::Permit(permit) => {
                scene.gate.use_grant(&permit);
                note_grounds(&mut case, &permit, scene.transcript);
                return self.go_ahead(case, permit, scene);
            }
            Ruling::Ask(ask) => ask,
        };
        self.ask(case, ask, scene);
    }

    fn ask(&mut self, mut case: Case, ask: Ask, scene: &mut Scene) {
        let card = case.put_on_card(None, scene.transcript);
        if scene.takes_no_more {
            return case.withdraw(scene.transcript);
        }
        if self.questions.is_full() {
            case.withdraw(scene.transcript);
            let label = format!("Not asked: {MAX_QUESTIONS} questions are open");
            let verdict = Verdict { notable: true, ..Verdict::new(VerdictOutcome::Withdrawn, label) };
            return scene.transcript.set_verdict(card, verdict);
        }
        scene.transcript.await_verdict(card);
        let (mut decision, alterable) = case.decision(card, &ask, scene);
        decision.subagent = scene.transcript.subagent_of(card);
        decision.rule = scene.gate.suggest(ask.request(), Effect::Allow).filter(|_| ask.yields_to_a_rule());
        decision.deny_rule = scene.gate.suggest(ask.request(), Effect::Deny);
        let withdrawal = case.reply.withdrawal().happens();
        self.questions.put(Question::new(decision, alterable, ask, case), withdrawal);
    }

    fn start(&mut self, mut run: Box<PlannedRun>, permit: Permit, reply: Reply, scene: &mut Scene) {
        let cover = scene.recording.cover_for_card(run.put_on_card(None, scene.transcript), scene.transcript);
        let services = self.services.clone();
        let sandbox = scene.agent.sandbox().cloned();
        let surroundings = async move {
            tokio::task::spawn_blocking(move || cover.take_copies()).await?;
            Ok(Surroundings::new(services.agents.environment().await.clone(), sandbox))
        };
        self.terminals.start(run, permit, surroundings, reply, scene.transcript);
    }

    /// For a request that did not wait.
    fn go_ahead(&mut self, Case { matter, reply }: Case, permit: Permit, scene: &mut Scene) {
        match matter {
            Matter::Permission(permission) => self.writes.expect(permission.allow_once(permit).grant(reply, scene)),
            Matter::Read(read) => self.reads.read(read, permit, reply),
            Matter::Write(write) => self.writes.write(write, permit, None, reply),
            Matter::Run(run) => self.start(run, permit, reply, scene),
            Matter::Form(form) => self.forms.accept(form, Default::default(), reply, scene.transcript),
        }
    }

    /// For a request that waited as `decision`.
    fn carry_out(&mut self, case: Case, permit: Permit, choice: Choice, decision: &Decision, scene: &mut Scene) {
        let Case { matter, reply } = case;
        let is_always = choice.kind() == OptionKind::AllowAlways;
        match matter {
            Matter::Permission(permission) => {
                let allowed = permission.allow(permit, choice.option, choice.altered);
                if let Some((allowed, reply)) = self.permissions.look_again(allowed, reply, scene) {
                    self.writes.expect(allowed.grant(reply, scene));
                }
            }
            Matter::Read(read) => {
                read.keep_allowing(&permit, is_always, scene.gate);
                self.reads.read(read, permit, reply);
            }
            Matter::Write(write) => {
                if is_always {
                    write.keep_allowing(decision.outside, scene.gate);
                }
                self.writes.write(write, permit, choice.altered, reply);
            }
            Matter::Run(run) => self.start(run, permit, reply, scene),
            Matter::Form(form) => self.forms.accept(form, choice.values, reply, scene.transcript),
        }
    }
}

/// Says on the card why nobody was asked.
fn note_grounds(case: &mut Case, permit: &Permit, transcript: &mut Transcript) {
    let rules = permit.rules();
    let label = if !rules.is_empty() {
        format!("Allowed by your rule “{}”", rules.join("” and “"))
    } else if permit.is_from_flag() {
        "Allowed by --approve".into()
    } else if permit.is_from_sandbox() && !matches!(case.matter, Matter::Read(_)) {
        "In the sandbox".into()
    } else if permit.lets_edits_through() {
        "Edits go straight through".into()
    } else {
        return case.join_card(permit.granting_card(), transcript);
    };
    let card = case.put_on_card(None, transcript);
    let verdict = Verdict { notable: !rules.is_empty(), ..Verdict::new(VerdictOutcome::Allowed, label) };
    transcript.set_verdict(card, verdict);
}

fn deny(mut case: Case, pattern: &str, scene: &mut Scene) {
    let card = case.put_on_card(None, scene.transcript);
    let label = format!("Denied by your rule “{pattern}”");
    scene.transcript.set_verdict(card, Verdict { notable: true, ..Verdict::new(VerdictOutcome::Rejected, label) });
    let choice = Choice::of_kind(OptionKind::RejectOnce, case.agents_options());
    reject(case, choice, scene);
}

fn reject(case: Case, choice: Choice, scene: &mut Scene) {
    scene.aftermath.push(Aftermath::Rejection);
    scene.aftermath.extend(case.reject(choice, scene.transcript).map(Aftermath::Reason));
}
