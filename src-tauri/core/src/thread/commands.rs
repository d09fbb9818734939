//! The commands that concern threads. `api` says what each does.

use std::ops::Range;
use std::sync::Arc;

use futures::FutureExt;
use serde_json::Value;

use super::Threads;
use super::live::Handle;
use super::lock::ThreadLock;
use super::options::set_request;
use super::task::{Task, busy_elsewhere};
use super::turn::Phase;
use crate::acp::Connection;
use crate::model::{Answer, Entry, EntryDetail, EntryId, OptionValue, Page, SessionInfo, ThreadSnapshot};
use crate::store::ThreadRow;
use crate::{Error, Result};

const FIRST_PAGE: u32 = 50;
const MAX_PAGE: u32 = 1000;

impl Threads {
    pub(super) async fn thread(&self, thread_id: &str) -> Result<Handle> {
        self.live.get(&self.services, thread_id).await
    }

    pub(crate) async fn row(&self, thread_id: &str) -> Result<ThreadRow> {
        let thread_id = thread_id.to_owned();
        self.services.store.read(move |db| db.threads().get(&thread_id)).await
    }

    /// The thread's agent, started if need be, for a request that is about no open session.
    pub(super) async fn agent_of(&self, thread_id: &str) -> Result<Arc<Connection>> {
        let row = self.row(thread_id).await?;
        let model = row.record.model.ok_or_else(|| Error::Usage("Choose an agent first.".into()))?;
        let launch = self.services.agents.launch(&model).await?;
        let agent = launch.title.clone();
        self.services.pool.connect(launch, row.cwd.as_ref()).await.map_err(|error| error.failure(&agent))
    }

    pub(crate) async fn thread_open(&self, thread_id: String) -> Result<ThreadSnapshot> {
        *self.services.on_screen.lock() = Some(thread_id.clone());
        let snapshot = self.snapshot(&thread_id).await?;
        // The thread can be read even where this cannot be written.
        if let Err(error) = self.services.store.write(move |db| db.threads().set_last_opened(&thread_id)).await {
            tracing::warn!(%error, "the open thread was not recorded");
        }
        Ok(snapshot)
    }

    /// `thread_open` without making it the thread that the window shows next.
    pub async fn snapshot(&self, thread_id: &str) -> Result<ThreadSnapshot> {
        self.thread(thread_id).await?.run(|task| task.snapshot().boxed()).await
    }

    pub async fn thread_page(&self, thread_id: String, from: EntryId, count: u32) -> Result<Page> {
        let range = from..from.saturating_add(count.min(MAX_PAGE));
        let page = async move |task: &mut Task| Ok(Page { entries: task.entries(range).await?, seq: task.journal.seq });
        self.thread(&thread_id).await?.run(|task| page(task).boxed()).await
    }

    /// Every entry of a thread.
    pub(crate) async fn transcript(&self, thread_id: &str) -> Result<Vec<Entry>> {
        let all = async |task: &mut Task| {
            task.catch_up_to_read().await;
            task.entries(0..EntryId::MAX).await
        };
        self.thread(thread_id).await?.run(move |task| all(task).boxed()).await
    }

    pub(crate) async fn thread_prompts(&self, thread_id: String) -> Result<Vec<String>> {
        self.services.store.read(move |db| db.entries().recent_prompts(&db.threads().get(&thread_id)?)).await
    }

    pub async fn entry_detail(&self, thread_id: String, entry_id: EntryId, whole: Option<bool>) -> Result<EntryDetail> {
        let parts =
            self.services.store.read(move |db| db.entries().parts(db.threads().get(&thread_id)?.key, entry_id)).await?;
        Ok(tokio::task::spawn_blocking(move || EntryDetail::assemble(parts, whole.unwrap_or(false))).await?)
    }

    pub(crate) async fn thread_delete(&self, thread_id: String, at_agent: Option<bool>) -> Result<()> {
        if at_agent == Some(true) {
            self.delete_at_agent(&thread_id).await?;
        }
        self.thread(&thread_id).await?.run(|task| task.delete().boxed()).await
    }

    pub(crate) async fn thread_set_draft(&self, thread_id: String, text: String) -> Result<()> {
        let save = async move |task: &mut Task| {
            let (key, cwd) = (task.journal.stored.key, task.journal.stored.cwd.clone());
            let saved = task.services.store.write(move |db| {
                db.threads().set_draft(key, &text)?;
                Ok(!text.trim().is_empty() && db.projects().was_prompted_in(&cwd)?)
            });
            if saved.await? && task.link.is_closed() {
                task.catch_up().await?;
                task.warm_up();
            }
            Ok(())
        };
        self.thread(&thread_id).await?.run(|task| save(task).boxed()).await
    }

    pub async fn thread_set_model(&self, thread_id: String, model: String) -> Result<()> {
        let model = self.services.agents.canonical(&model)?;
        self.thread(&thread_id).await?.change(|task| task.set_model(model)).await
    }

    pub(crate) async fn agent_prompt(&self, thread_id: String, text: String) -> Result<()> {
        self.thread(&thread_id).await?.run(|task| task.prompt(text, true).boxed()).await
    }

    /// `agent_prompt` from somewhere other than the composer, whose draft is left alone.
    pub async fn prompt(&self, thread_id: &str, text: String) -> Result<()> {
        self.thread(thread_id).await?.run(|task| task.prompt(text, false).boxed()).await
    }

    pub async fn agent_cancel(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.change(Task::cancel).await
    }

    pub(crate) async fn agent_retry(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.run(|task| task.retry().boxed()).await
    }

    pub async fn agent_decide(&self, thread_id: String, decision_id: String, answer: Answer) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.decide(&decision_id, answer)).await
    }

    pub(crate) async fn decision_text(
        &self,
        thread_id: String,
        decision_id: String,
        hunks: Option<Vec<usize>>,
    ) -> Result<String> {
        self.thread(&thread_id)
            .await?
            .change(move |task| task.open_question(&decision_id)?.text(hunks.as_deref()))
            .await
    }

    pub(crate) async fn agent_set_option(
        &self,
        thread_id: String,
        option_id: String,
        value: OptionValue,
    ) -> Result<()> {
        let (thread, id, wanted) = (self.thread(&thread_id).await?, option_id.clone(), value.clone());
        // The task goes on with other things while the agent answers.
        let asked = thread.change(move |task| {
            if !task.journal.session.options.iter().any(|option| option.id == id && option.accepts(&wanted)) {
                return Err(Error::Usage("The agent does not offer that option or value.".into()));
            }
            Ok(task.link.session().map(|session| session.connection.request(set_request(&session.id, &id, &wanted))))
        });
        let result = match asked.await? {
            Some(answer) => answer.await.map_err(|error| error.failure("The agent"))?,
            None => Value::Null,
        };
        thread.apply(move |task| task.keep_choice(option_id, value, &result)).await
    }

    pub(crate) async fn agent_restart(&self, thread_id: String) -> Result<()> {
        self.agent_processes(&thread_id).await?.iter().for_each(|connection| connection.end());
        Ok(())
    }

    pub(crate) async fn agent_restore(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.change(Task::recover_session).await
    }

    pub async fn agent_stderr(&self, thread_id: String) -> Result<String> {
        Ok(self.agent_processes(&thread_id).await?.last().map(|connection| connection.log.tail()).unwrap_or_default())
    }

    async fn agent_processes(&self, thread_id: &str) -> Result<Vec<Arc<Connection>>> {
        let row = self.row(thread_id).await?;
        Ok(self.services.pool.running(&row.record.model.unwrap_or_default(), row.cwd.as_ref()))
    }

    pub(crate) async fn queue_edit(&self, thread_id: String, message_id: String, text: String) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.edit_queued(&message_id, Some(text))).await
    }

    pub(crate) async fn queue_remove(&self, thread_id: String, message_id: String) -> Result<()> {
        self.thread(&thread_id).await?.change(move |task| task.edit_queued(&message_id, None)).await
    }

    pub(crate) async fn queue_send(&self, thread_id: String) -> Result<()> {
        self.thread(&thread_id).await?.change(Task::stop_and_send).await
    }
}

impl Task {
    /// As stored, which is as shown up to the journal's `seq`.
    pub async fn entries(&mut self, range: Range<EntryId>) -> Result<Vec<Entry>> {
        let (key, end) = (self.journal.stored.key, range.end.min(self.journal.stored.total));
        self.services.store.read(move |db| db.entries().range(key, range.start..end)).await
    }

    async fn snapshot(&mut self) -> Result<ThreadSnapshot> {
        if self.link.is_closed() {
            self.recognise_agent();
        }
        self.catch_up_to_read().await;
        let (key, total) = (self.journal.stored.key, self.journal.stored.total);
        Ok(ThreadSnapshot {
            entries: self.entries(total.saturating_sub(FIRST_PAGE)..total).await?,
            draft: self.services.store.read(move |db| db.threads().draft(key)).await?,
            state: self.journal.shown_state.clone().unwrap_or_else(|| self.state()),
            session: self.journal.shown_session.clone(),
            seq: self.journal.seq,
            total,
        })
    }

    fn cancel(&mut self) -> Result<()> {
        if matches!(self.phase, Phase::Elsewhere) {
            return Err(busy_elsewhere());
        }
        self.stop();
        Ok(())
    }

    fn set_model(&mut self, model: String) -> Result<()> {
        if self.journal.record.model.as_ref() == Some(&model) {
            return Ok(());
        }
        if !matches!(self.phase, Phase::Idle(_)) {
            return Err(Error::Usage("Stop the running turn before you change the agent.".into()));
        }
        self.release_session();
        self.link.forget_failures();
        self.sign_in = Default::default();
        self.journal.session = SessionInfo::default();
        let record = &mut self.journal.record;
        if let Some(lost) = record.memory.lost_binding.take() {
            self.services.agents.forget_session(&lost.model, &lost.session_id);
        }
        // What was allowed, was allowed to the earlier agent.
        (record.model, record.memory.always_allow_edits) = (Some(model), false);
        record.memory.folders.clear();
        record.memory.choices.clear();
        record.memory.reports_calls = false;
        self.recognise_agent();
        Ok(())
    }

    fn keep_choice(&mut self, option_id: String, value: OptionValue, result: &Value) {
        self.journal.session.option_was_set(&option_id, &value, result);
        let memory = &mut self.journal.record.memory;
        // A mode says anew whether edits wait.
        if self.journal.session.options.iter().any(|option| option.id == option_id && option.mode().is_some()) {
            memory.always_allow_edits = false;
        }
        memory.choices.insert(option_id, value);
    }

    async fn delete(&mut self) -> Result<()> {
        let (key, lock_path) = (self.journal.stored.key, self.journal.lock_path());
        let _lock = match self.journal.lock {
            Some(_) => None,
            None => Some(ThreadLock::take(&lock_path).await?.ok_or_else(busy_elsewhere)?),
        };
        self.services.store.write(move |db| db.threads().delete(key)).await?;
        self.ended = true;
        self.cancel_at_agent();
        self.close_session();
        let memory = &self.journal.record.memory;
        for binding in memory.binding.iter().chain(&memory.lost_binding) {
            self.services.agents.forget_session(&binding.model, &binding.session_id);
        }
        if let Err(error) = std::fs::remove_file(&lock_path) {
            tracing::warn!(%error, "a deleted thread's lock file was left");
        }
        Ok(())
    }
}
