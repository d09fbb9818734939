//! The window's link to the service, which mends itself.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tauri::AppHandle;
use tiller_core::{Bulletin, Event, Link, Place, Result, Role};
use tokio::sync::{Notify, watch};

use super::events::{Relay, emit};

/// A newer service that is taking over gets there first.
const FIRST_PAUSE: Duration = Duration::from_millis(400);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The payload of the `connection` event.
#[derive(Clone, Serialize)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum Status {
    Connected {
        notices: Vec<String>,
    },
    Reconnecting {
        reason: String,
    },
    /// The user has stopped the service, so only the user starts it again.
    Stopped,
}

/// A cheap handle.
#[derive(Clone)]
pub struct Connection {
    place: Place,
    state: watch::Sender<(Status, Option<Link>)>,
    is_wanted: Arc<Notify>,
}

impl Connection {
    pub fn new(place: Place, link: Link) -> Self {
        Self { place, state: watch::Sender::new(connected(link)), is_wanted: Arc::default() }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.place, Place::Host(_))
    }

    pub fn status(&self) -> Status {
        self.state.borrow().0.clone()
    }

    pub fn connect_now(&self) {
        self.is_wanted.notify_waiters();
    }

    /// It waits while the link is down.
    pub async fn call<T: DeserializeOwned>(&self, command: &str, args: Value) -> Result<T> {
        self.link().await.ok_or_else(Link::lost)?.call(command, args).await
    }

    /// Runs for as long as the window does.
    pub async fn follow(self, mut page: Relay, come_forward: fn(&AppHandle)) {
        let app = page.app().clone();
        let set = |state: (Status, Option<Link>)| {
            let status = state.0.clone();
            self.state.send_replace(state);
            emit(&app, "connection", status);
        };
        while let Some(link) = self.link().await {
            let mut is_stopped = false;
            while let Some(event) = link.next_event().await {
                is_stopped |= event.event == Event::STOPPED;
                let has_summons = |news: Bulletin| news.summons.is_some();
                if event.event == Event::NEWS && serde_json::from_str(event.payload.get()).is_ok_and(has_summons) {
                    come_forward(&app);
                }
                page.pass_on(event).await;
            }
            let mut restarted = None;
            if is_stopped {
                set((Status::Stopped, None));
                restarted = self.started_by_user().await;
            }
            let (mut pause, mut reason) = (FIRST_PAUSE, Link::lost());
            set(connected(loop {
                if let Some(link) = restarted.take() {
                    break link;
                }
                set((Status::Reconnecting { reason: reason.to_string() }, None));
                tokio::time::timeout(pause, self.is_wanted.notified()).await.ok();
                pause = LONGEST_PAUSE.min(pause * 2);
                match self.place.link(Role::Window).await {
                    Ok(link) => break link,
                    Err(error) => reason = error,
                }
            }));
        }
    }

    async fn link(&self) -> Option<Link> {
        self.state.subscribe().wait_for(|(_, link)| link.is_some()).await.ok()?.1.clone()
    }

    /// A link, once a command has started the service. `None` if the user asks for it here.
    async fn started_by_user(&self) -> Option<Link> {
        let running = async {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                if let Ok(Some(link)) = self.place.link_if_running(Role::Window).await {
                    return link;
                }
            }
        };
        tokio::select! {
            link = running => Some(link),
            () = self.is_wanted.notified() => None,
        }
    }
}

fn connected(link: Link) -> (Status, Option<Link>) {
    (Status::Connected { notices: link.welcome().notices.clone() }, Some(link))
}
