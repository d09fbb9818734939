//! Turning the browser's way in on and off. Once on, it comes back with each start of the service.

use std::sync::Arc;

use qrcode::QrCode;
use qrcode::render::svg;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use ts_rs::TS;

use super::devices::{Device, Devices};
use super::site::{Site, WebSettings};
use crate::os::Environment;
use crate::thread::{Hold, Services};
use crate::{Error, Result};

const PREFERENCE: &str = "web";

#[derive(Serialize, Deserialize, TS)]
pub struct WebStatus {
    /// What browsers open. Null while the way in is off.
    pub url: Option<String>,
    /// Why it is off, though it was turned on.
    pub problem: Option<String>,
    /// As last given.
    pub settings: WebSettings,
    pub devices: Vec<Device>,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    /// It works once.
    pub link: String,
    /// The link's QR code, as SVG.
    pub qr: String,
    pub expires_at: i64,
}

/// A site for the server to serve.
pub(crate) struct Opening {
    pub site: Site,
    /// For the agents that browsers start.
    pub environment: Environment,
    pub closing: CancellationToken,
    /// To be dropped once the port is free.
    pub port: watch::Receiver<()>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Stored {
    is_on: bool,
    settings: WebSettings,
}

#[derive(Default)]
struct State {
    open: Option<Open>,
    problem: Option<String>,
}

struct Open {
    url: String,
    settings: WebSettings,
    closing: DropGuard,
    port: watch::Sender<()>,
    _hold: Hold,
}

#[derive(Clone)]
pub(crate) struct WebAccess {
    services: Arc<Services>,
    devices: Devices,
    server: mpsc::UnboundedSender<Opening>,
    state: Arc<Mutex<State>>,
}

impl WebAccess {
    pub(super) fn new(services: Arc<Services>, devices: Devices, server: mpsc::UnboundedSender<Opening>) -> Self {
        Self { services, devices, server, state: Arc::default() }
    }

    pub(super) fn for_caller(&self, services: Arc<Services>) -> Self {
        Self { services, ..self.clone() }
    }

    /// For the start of the service.
    pub async fn resume(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        let Stored { is_on, settings } = self.stored().await?;
        if is_on {
            state.problem = self.open(&mut state, settings).await.err().map(|error| error.to_string());
        }
        Ok(())
    }

    pub async fn web_status(&self) -> Result<WebStatus> {
        let state = self.state.lock().await;
        Ok(WebStatus {
            url: state.open.as_ref().map(|open| open.url.clone()),
            problem: state.problem.clone(),
            settings: self.stored().await?.settings,
            devices: self.devices.list().await?,
        })
    }

    pub async fn web_on(&self, settings: Option<WebSettings>) -> Result<Pairing> {
        let mut state = self.state.lock().await;
        let url = match (&state.open, settings) {
            (Some(open), None) => open.url.clone(),
            (_, Some(settings)) => self.reopen(&mut state, settings).await?,
            (None, None) => self.reopen(&mut state, self.stored().await?.settings).await?,
        };
        let (code, expires_at) = self.devices.new_code();
        // Browsers send no fragment, so the code is in no proxy's log.
        let link = format!("{url}/#pair={code}");
        let qr = QrCode::new(&link).map_err(|error| Error::Failed(format!("The QR code was not made: {error}.")))?;
        Ok(Pairing { qr: qr.render::<svg::Color>().build(), link, expires_at })
    }

    pub async fn web_off(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        close(&mut state).await;
        state.problem = None;
        self.devices.forget_codes();
        self.store(Stored { is_on: false, ..self.stored().await? }).await
    }

    /// Settings that are refused leave the way in as it was.
    async fn reopen(&self, state: &mut State, settings: WebSettings) -> Result<String> {
        let earlier = close(state).await;
        match self.open(state, settings).await {
            Ok((url, settings)) => {
                state.problem = None;
                self.store(Stored { is_on: true, settings }).await.map(|()| url)
            }
            Err(error) => {
                if let Some(settings) = earlier {
                    state.problem = self.open(state, settings).await.err().map(|error| error.to_string());
                }
                Err(error)
            }
        }
    }

    async fn open(&self, state: &mut State, mut settings: WebSettings) -> Result<(String, WebSettings)> {
        let site = Site::open(&mut settings).await?;
        let url = site.origins.first().cloned().unwrap_or_default();
        let (closing, (port, taken)) = (CancellationToken::new(), watch::channel(()));
        let environment = self.services.agents.given_environment().clone();
        let opening = Opening { site, environment, closing: closing.clone(), port: taken };
        self.server.send(opening).map_err(|_| Error::Failed("The service is ending. Try again.".into()))?;
        let _hold = self.services.board.hold_in_use();
        state.open =
            Some(Open { url: url.clone(), settings: settings.clone(), closing: closing.drop_guard(), port, _hold });
        Ok((url, settings))
    }

    async fn stored(&self) -> Result<Stored> {
        self.services.store.read(|db| db.preferences().get(PREFERENCE)).await
    }

    async fn store(&self, stored: Stored) -> Result<()> {
        self.services.store.write(move |db| db.preferences().set(PREFERENCE, &stored)).await
    }
}

/// Returns the settings with which it was open.
async fn close(state: &mut State) -> Option<WebSettings> {
    let Open { settings, closing, port, .. } = state.open.take()?;
    drop(closing);
    port.closed().await;
    Some(settings)
}
