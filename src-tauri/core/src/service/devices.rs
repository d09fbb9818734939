//! The browsers that are paired. Only hashes of their codes and tokens are kept.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::config::digest;
use crate::model::first_line;
use crate::store::{Db, Store};
use crate::{Error, Result, new_id, now};

const PREFERENCE: &str = "devices";
const CODE_LASTS_MS: i64 = 10 * 60 * 1000;
const MAX_GUESSES: usize = 10;
const GUESS_COUNTS_MS: i64 = 60 * 1000;

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub id: String,
    /// What the browser called itself.
    pub name: String,
    pub paired_at: i64,
    /// When it last connected.
    pub seen_at: i64,
}

#[derive(Serialize, Deserialize)]
struct Session {
    #[serde(flatten)]
    device: Device,
    hash: String,
}

pub(crate) enum Refusal {
    Unknown,
    TooManyGuesses,
    Failed(Error),
}

#[derive(Clone)]
pub(crate) struct Devices {
    store: Store,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// When each code expires, by its hash.
    codes: HashMap<String, i64>,
    /// When the latest wrong guesses were made.
    guesses: VecDeque<i64>,
    /// By the hash of a token.
    revocations: HashMap<String, CancellationToken>,
}

impl Devices {
    pub(super) fn new(store: Store) -> Self {
        Self { store, state: Arc::default() }
    }

    /// Returns it with the time at which it expires.
    pub(super) fn new_code(&self) -> (String, i64) {
        let (code, expires_at) = (secret(), now() + CODE_LASTS_MS);
        let codes = &mut self.state.lock().codes;
        codes.retain(|_, expiry| *expiry > now());
        codes.insert(digest(&code), expires_at);
        (code, expires_at)
    }

    pub(super) fn forget_codes(&self) {
        self.state.lock().codes.clear();
    }

    /// Uses the code up, and returns the new device's token.
    pub async fn pair(&self, code: &str, name: &str) -> Result<String, Refusal> {
        self.state.lock().spend(code)?;
        let token = secret() + &secret();
        let device = Device { id: new_id(), name: first_line(name, 80), paired_at: now(), seen_at: now() };
        let session = Session { device, hash: digest(&token) };
        self.change(|sessions| sessions.push(session)).await.map_err(Refusal::Failed)?;
        Ok(token)
    }

    /// Returns what fires when the device is revoked. Guesses never lock a paired device out.
    pub async fn admit(&self, token: &str) -> Result<CancellationToken, Refusal> {
        let hash = digest(token);
        // Before the look, so that a revocation in between is not missed.
        let revoked = self.state.lock().revocations.entry(hash.clone()).or_default().clone();
        if !self.store.read(sessions).await.map_err(Refusal::Failed)?.iter().any(|session| session.hash == hash) {
            let mut state = self.state.lock();
            state.revocations.remove(&hash);
            return Err(state.note_guess());
        }
        let seen = self
            .change(move |all| all.iter_mut().filter(|it| it.hash == hash).for_each(|it| it.device.seen_at = now()));
        if let Err(error) = seen.await {
            tracing::warn!(%error, "a device's visit was not noted");
        }
        Ok(revoked)
    }

    pub async fn list(&self) -> Result<Vec<Device>> {
        Ok(self.store.read(sessions).await?.into_iter().map(|session| session.device).collect())
    }

    pub async fn web_revoke(&self, id: String) -> Result<()> {
        let unknown =
            Error::Usage(format!("There is no device \"{id}\", or more than one. `tiller web devices` lists them."));
        let start = id.trim().to_lowercase();
        let meant: Vec<_> = self.list().await?.into_iter().filter(|device| device.id.starts_with(&start)).collect();
        let ([Device { id, .. }], false) = (&meant[..], start.is_empty()) else { return Err(unknown) };
        let id = id.clone();
        let is_it = move |session: &mut Session| session.device.id == id;
        let session = self.change(|sessions| sessions.extract_if(.., is_it).next()).await?.ok_or(unknown)?;
        self.state.lock().revocations.remove(&session.hash).inspect(|revoked| revoked.cancel());
        Ok(())
    }

    async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Vec<Session>) -> T + Send + 'static,
    ) -> Result<T> {
        let changed = self.store.write(|db| {
            let mut sessions = sessions(db)?;
            let result = change(&mut sessions);
            db.preferences().set(PREFERENCE, &sessions).map(|()| result)
        });
        changed.await
    }
}

impl State {
    fn spend(&mut self, code: &str) -> Result<(), Refusal> {
        if self.has_too_many_guesses() {
            return Err(Refusal::TooManyGuesses);
        }
        self.codes.remove(&digest(code)).filter(|expiry| *expiry > now()).map(drop).ok_or_else(|| self.note_guess())
    }

    fn note_guess(&mut self) -> Refusal {
        if self.has_too_many_guesses() {
            return Refusal::TooManyGuesses;
        }
        self.guesses.push_back(now());
        Refusal::Unknown
    }

    fn has_too_many_guesses(&mut self) -> bool {
        self.guesses.retain(|at| *at > now() - GUESS_COUNTS_MS);
        self.guesses.len() >= MAX_GUESSES
    }
}

fn sessions(db: &Db) -> Result<Vec<Session>> {
    db.preferences().get(PREFERENCE)
}

/// 122 random bits from the system.
fn secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
