//! Takes a thread's events one at a time.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::command::{Command, Done};
use super::driver::Driver;
use super::event::{Event, Timer};
use super::handle::Letter;
use super::shared::Services;
use crate::Result;
use crate::model::Reading;

/// Half the window's frame, for which a batch then waits again.
const FRAME: Duration = Duration::from_millis(8);
/// Of such a thread the window shows only a mark.
const FRAME_OFF_SCREEN: Duration = Duration::from_millis(250);

pub(super) struct MainLoop {
    driver: Driver,
    mailbox: UnboundedReceiver<Letter>,
    last_event: Instant,
    needs_frame: bool,
}

impl MainLoop {
    pub fn new(driver: Driver, mailbox: UnboundedReceiver<Letter>) -> Self {
        Self { driver, mailbox, last_event: Instant::now(), needs_frame: false }
    }

    pub async fn run(mut self) {
        while !self.driver.has_ended() {
            match self.next_event().await {
                Event::Command(command, caller) => self.obey(command, caller).await,
                Event::Agent(message) => self.driver.conversation().hear(message),
                Event::Job(job) => self.driver.conversation().finish(job),
                Event::Timer(Timer::Idle) => self.driver.conversation().release_session(),
                Event::Timer(Timer::Silence) => self.driver.conversation().end_unprompted_turn(),
                Event::Timer(Timer::Look) => {}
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
        let look = conversation.next_look();
        tokio::select! {
            Some((command, caller)) = self.mailbox.recv() => Event::Command(command, caller),
            event = conversation.next_event() => event,
            () = sleep_until(frame), if self.needs_frame => Event::Timer(Timer::Frame),
            () = sleep_until(self.last_event + idle_limit.unwrap_or_default()), if idle_limit.is_some() => {
                Event::Timer(Timer::Idle)
            }
            () = sleep_until(silence.unwrap_or(frame)), if silence.is_some() => Event::Timer(Timer::Silence),
            () = sleep_until(look.unwrap_or(frame)), if look.is_some() => Event::Timer(Timer::Look),
        }
    }

    async fn obey(&mut self, command: Command, caller: Arc<Services>) {
        let driver = &mut self.driver;
        let is_for_all = matches!(command, Command::FollowRules(_) | Command::Leave(_) | Command::Quit(_));
        if !is_for_all && let Err(error) = driver.pick_up(&caller).await {
            tracing::warn!(%error, "a turn was not picked up");
        }
        match command {
            Command::Instruct(instruction, done) => tell(done, driver.instruct(instruction, caller).await),
            Command::Prompt { text, sender, done } => tell(done, driver.prompt(text, sender, caller).await),
            Command::Retry(done) => tell(done, driver.retry(caller).await),
            Command::SetDraft { composer, text, done } => tell(done, driver.set_draft(&composer, text, caller).await),
            Command::RemoveImage(id, done) => tell(done, driver.remove_image(id).await),
            Command::Rename(title, done) => tell(done, driver.rename(title).await),
            Command::Shelve { pinned, archived, done } => tell(done, driver.shelve(pinned, archived).await),
            Command::MarkRead(done) => tell(done, driver.mark_read().await),
            Command::FollowRules(done) => tell(done, driver.follow_rules().await),
            Command::Snapshot(done) => tell(done, driver.snapshot(Reading::Excerpts).await),
            Command::Open(composer, reading, done) => tell(done, driver.open(&composer, reading).await),
            Command::Follow(from, done) => tell(done, driver.follow(from).await),
            Command::Page(range, reading, done) => tell(done, driver.page(range, reading).await),
            Command::Summary(done) => tell(done, Ok(driver.summary())),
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
            Command::Interrupt(done) => tell(done, driver.interrupt().await),
            Command::Leave(done) => tell(done, driver.leave(&caller).await),
            Command::Quit(done) => tell(done, driver.quit().await),
        }
    }
}

/// A caller that has stopped waiting needs no result.
fn tell<T>(done: Done<T>, result: Result<T>) {
    done.send(result).ok();
}
