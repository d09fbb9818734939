//! Making a race's threads, and giving them their task.

use std::sync::Arc;

use futures::future::join_all;
use tokio::task::spawn_blocking;

use crate::client::sandbox::bubblewrap;
use crate::model::{Activity, Lane, Notice, NoticeLevel, ThreadSummary, first_line};
use crate::repo::Start;
use crate::service::added_folders::AddedFolders;
use crate::service::presets::Presets;
use crate::service::worktrees::Worktrees;
use crate::store::ThreadRow;
use crate::thread::{Command, Instruction, Sender, Services, Threads, check_prompt};
use crate::{Error, Result, new_id, project_path};

const MAX_CONTENDERS: usize = 8;

pub(crate) struct Lineup {
    services: Arc<Services>,
    threads: Threads,
    worktrees: Worktrees,
}

impl Lineup {
    pub(in crate::service) fn new(services: Arc<Services>, threads: Threads, worktrees: Worktrees) -> Self {
        Self { services, threads, worktrees }
    }

    pub async fn race_create(
        &self,
        cwd: String,
        models: Vec<String>,
        title: String,
        start: Option<Start>,
        added_folders: Option<Vec<String>>,
        sandbox: Option<bool>,
    ) -> Result<Vec<ThreadSummary>> {
        let models = self.contenders(&models)?;
        let added = added_folders.iter().flatten().map(|path| project_path(path)).collect::<Result<Vec<_>>>()?;
        let is_sandboxed = sandbox == Some(true);
        if is_sandboxed {
            let environment = self.services.agents.environment().await.clone();
            spawn_blocking(move || bubblewrap(&environment)).await??;
        }
        let project = self.threads.add_project(cwd).await?;
        let folders = self.worktrees.alike(&project, start.unwrap_or_default(), models.len()).await?;
        let (id, title) = (new_id(), first_line(&title, 80));
        let made = self.services.store.write(move |db| {
            let enter = |(number, (folder, model)): (u32, (String, String))| {
                let thread = db.threads().create(&folder, Some(&model))?;
                db.threads().set_sandboxed(thread.key, is_sandboxed)?;
                db.races().enter(thread.key, &Lane { id: id.clone(), title: title.clone(), number })?;
                Ok(thread.id)
            };
            (1..).zip(folders.into_iter().zip(models)).map(enter).collect::<Result<Vec<_>>>()
        });
        let mut summaries = Vec::new();
        for id in made.await? {
            for path in &added {
                AddedFolders::new(self.threads.clone()).thread_add_folder(id.clone(), path.clone()).await?;
            }
            // A setup that cannot start fails its own thread's work at most.
            if let Err(error) = self.worktrees.set_up(&id).await {
                self.threads.add_notice(&id, failure(&error)).await?;
            }
            summaries.push(self.threads.row(&id).await?.summary(Activity::Idle));
        }
        Ok(summaries)
    }

    pub async fn race_start(
        &self,
        thread_id: String,
        models: Vec<String>,
        text: String,
        start: Option<Start>,
        composer: Option<String>,
    ) -> Result<Vec<ThreadSummary>> {
        check_prompt(&text)?;
        let blank = self.threads.row(&thread_id).await?;
        if blank.total > 0 || blank.branch.is_some() {
            return Err(Error::Usage("A race begins in a new thread that has no worktree. Start one.".into()));
        }
        let ThreadRow { project, added_folders, sandboxed, .. } = blank.clone();
        let made = self.race_create(project, models, text.clone(), start, Some(added_folders), Some(sandboxed)).await?;
        let ids: Vec<_> = made.iter().map(|thread| thread.id.clone()).collect();
        let sent = join_all(ids.iter().map(|id| self.begin(id, &blank, text.clone()))).await;
        self.settle(ids, sent).await?;
        let (handle, composer) = (self.threads.get(&thread_id).await?, self.services.caller.composer(composer));
        for image in blank.record.memory.draft_images {
            handle.send(|done| Command::RemoveImage(image.id, done)).await?;
        }
        handle.send(|done| Command::SetDraft { composer, text: String::new(), done }).await?;
        Ok(made)
    }

    pub async fn race_send(&self, race_id: String, text: String, only: Option<Vec<String>>) -> Result<()> {
        check_prompt(&text)?;
        let threads = self.services.store.read(move |db| db.races().threads(&race_id)).await?;
        // One without its worktree would work in the project itself.
        let is_meant = |row: &ThreadRow| {
            !row.archived && row.branch.is_some() && only.as_ref().is_none_or(|it| it.contains(&row.id))
        };
        let ids: Vec<_> = threads.into_iter().filter(|(row, _)| is_meant(row)).map(|(row, _)| row.id).collect();
        if ids.is_empty() {
            return Err(Error::Usage(
                "This race's threads are archived, or have no worktree. Start a new race.".into(),
            ));
        }
        let sent = join_all(ids.iter().map(|id| self.threads.tell(id, text.clone()))).await;
        self.settle(ids, sent).await
    }

    fn contenders(&self, models: &[String]) -> Result<Vec<String>> {
        if !(2..=MAX_CONTENDERS).contains(&models.len()) {
            let count = models.len();
            return Err(Error::Usage(format!(
                "A race takes 2 to {MAX_CONTENDERS} agents, not {count}. The same one may be named several times."
            )));
        }
        let canonical = |model: &String| match self.services.agents.canonical(model)? {
            model if self.services.agents.is_on_another_machine(&model) => Err(Error::Usage(format!(
                "{model} works on another machine, so it cannot be given a worktree here. Leave it out of the race."
            ))),
            model => Ok(model),
        };
        models.iter().map(canonical).collect()
    }

    /// With the images of the `blank` thread's draft.
    async fn begin(&self, thread_id: &str, blank: &ThreadRow, text: String) -> Result<()> {
        let row = self.threads.row(thread_id).await?;
        let presets = Presets::new(self.services.clone(), self.threads.clone());
        presets.preset(&row, row.record.model.clone().unwrap_or_default()).await?;
        for image in &blank.record.memory.draft_images {
            let (from, to, id) = (blank.key, row.key, image.id.clone());
            let copied = self.services.store.write(move |db| {
                let (kind, bytes) = db.images().get(from, &id)?;
                db.images().add(to, &id, &kind, &bytes)
            });
            copied.await?;
            self.threads.instruct(thread_id, Instruction::AttachImage(image.clone())).await?;
        }
        let sender = Sender::Composer { composer: new_id(), message_id: None, steers: false };
        self.threads.get(thread_id).await?.send(|done| Command::Prompt { text, sender, done }).await.map(drop)
    }

    /// It fails only if all do. Otherwise the message would be sent again to those that have it.
    async fn settle<T>(&self, ids: Vec<String>, sent: Vec<Result<T>>) -> Result<()> {
        if sent.iter().all(Result::is_err) {
            return sent.into_iter().try_for_each(|result| result.map(drop));
        }
        for (id, result) in ids.into_iter().zip(sent) {
            if let Err(error) = result {
                self.threads.add_notice(&id, failure(&error)).await?;
            }
        }
        Ok(())
    }
}

fn failure(error: &Error) -> Notice {
    Notice::new(NoticeLevel::Error, error.to_string())
}
