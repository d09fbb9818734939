//! Takes a thread's events one at a time.

use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::command::{Command, Done};
use super::driver::Driver;
use super::event::{Event, Timer};
use super::turn::Stage;
use crate::Result;

/// Half the window's frame, for which a batch then waits again.
const FRAME: Duration = Duration::from_millis(8);
/// Of such a thread the window shows only a mark.
const FRAME_OFF_SCREEN: Duration = Duration::from_millis(250);
const WATCH_INTERVAL: Duration = Duration::from_millis(400);

pub(super) struct MainLoop {
    driver: Driver,
    mailbox: UnboundedReceiver<Command>,
    last_event: Instant,
    needs_frame: bool,
}

impl MainLoop {
    pub fn new(driver: Driver, mailbox: UnboundedReceiver<Command>) -> Self {
        Self { driver, mailbox, last_event: Instant::now(), needs_frame: false }
    }

    pub async fn run(mut self) {
        while !self.driver.has_ended() {
            match self.next_event().await {
                Event::Command(command) => self.obey(command).await,
                Event::Agent(message) => self.driver.conversation().hear(message),
                Event::Job(job) => self.driver.conversation().finish(job),
                Event::Timer(Timer::Idle) => self.driver.conversation().release_session(),
                Event::Timer(Timer::Silence) => self.driver.conversation().end_unprompted_turn(),
                Event::Timer(Timer::Watch) => self.driver.catch_up_to_read().await,
                Event::Timer(Timer::Frame) => {
                    // A failure is already in the thread's state.
                    self.driver.flush().await.ok();
                    self.needs_frame = false;
                    continue;
                }
            }
            if let Err(error) = self.driver.advance().await {
                tracing::warn!(%error, "a turn could not go on");
            }
            self.last_event = Instant::now();
            self.needs_frame = true;
        }
    }

    async fn next_event(&mut self) -> Event {
        let frame = self.driver.last_flush() + if self.driver.is_off_screen() { FRAME_OFF_SCREEN } else { FRAME };
        let conversation = self.driver.conversation();
        let idle_limit = conversation.idle_limit();
        let silence = conversation.silence_deadline();
        let is_elsewhere = conversation.stage() == Stage::Elsewhere;
        tokio::select! {
            Some(command) = self.mailbox.recv() => Event::Command(command),
            event = conversation.next_event() => event,
            () = sleep_until(frame), if self.needs_frame => Event::Timer(Timer::Frame),
            () = sleep_until(self.last_event + idle_limit.unwrap_or_default()), if idle_limit.is_some() => {
                Event::Timer(Timer::Idle)
            }
            () = sleep_until(silence.unwrap_or(frame)), if silence.is_some() => Event::Timer(Timer::Silence),
            () = sleep_until(self.last_event + WATCH_INTERVAL), if is_elsewhere => Event::Timer(Timer::Watch),
        }
    }

    async fn obey(&mut self, command: Command) {
        let driver = &mut self.driver;
        match command {
            Command::Instruct(instruction, done) => tell(done, driver.instruct(instruction).await),
            Command::Prompt { text, is_from_composer, done } => tell(done, driver.prompt(text, is_from_composer).await),
            Command::Approve(approve, done) => {
                driver.conversation().set_approve(approve);
                tell(done, Ok(()));
            }
            Command::Retry(done) => tell(done, driver.retry().await),
            Command::SetDraft(text, done) => tell(done, driver.set_draft(text).await),
            Command::RemoveImage(id, done) => tell(done, driver.remove_image(id).await),
            Command::Rename(title, done) => tell(done, driver.rename(title).await),
            Command::Shelve { pinned, archived, done } => tell(done, driver.shelve(pinned, archived).await),
            Command::MarkRead(done) => tell(done, driver.mark_read().await),
            Command::FollowRules(done) => tell(done, driver.follow_rules().await),
            Command::Snapshot(done) => tell(done, driver.snapshot().await),
            Command::Page(range, done) => tell(done, driver.page(range).await),
            Command::RunningSummary(done) => tell(done, Ok(driver.running_summary())),
            Command::TurnSoFar(done) => tell(done, Ok(driver.turn_so_far().await)),
            Command::DecisionText { id, hunks, done } => {
                tell(done, driver.conversation().work().decision_text(&id, hunks.as_deref()));
            }
            Command::SetOption { id, value, done } => {
                let caught_up = driver.catch_up().await;
                tell(done, caught_up.and_then(|()| driver.conversation().contact().set_option(id, value)));
            }
            Command::SignInOutput(done) => tell(done, driver.conversation().contact().sign_in_output()),
            Command::Delete(done) => tell(done, driver.delete().await),
            Command::Quit(done) => tell(done, driver.quit().await),
        }
    }
}

/// A caller that has stopped waiting needs no result.
fn tell<T>(done: Done<T>, result: Result<T>) {
    done.send(result).ok();
}
