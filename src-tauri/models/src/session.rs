//! The open sessions of one connection, and their lifetimes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{ClientCapabilities, McpServer, PromptRequest, SessionId, StopReason};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::client::Client;
use crate::history::History;
use crate::mcp::Servers;
use crate::model::Model;
use crate::project::Project;
use crate::replay::replay;
use crate::tools::Toolbox;
use crate::turn::{Conversation, Steer, Steering};
use crate::{Config, Error};

pub(crate) struct Sessions {
    pub client_capabilities: Mutex<ClientCapabilities>,
    pub ending: CancellationToken,
    pub tasks: TaskTracker,
    config: Config,
    model: Mutex<Option<Arc<Model>>>,
    open: Mutex<HashMap<SessionId, Session>>,
}

struct Session {
    /// Locked for as long as a turn runs.
    conversation: Arc<tokio::sync::Mutex<Conversation>>,
    turn: CancellationToken,
    steering: Steering,
    closing: CancellationToken,
}

pub(crate) struct Opening {
    pub id: SessionId,
    pub cwd: PathBuf,
    pub additional_directories: Vec<PathBuf>,
    pub mcp_servers: Vec<McpServer>,
    pub connection: ConnectionTo<agent_client_protocol::Client>,
    pub origin: Origin,
}

pub(crate) enum Origin {
    New,
    Resumed,
    Replayed,
    ForkOf(SessionId),
}

impl Sessions {
    pub fn new(config: Config) -> Self {
        Self {
            client_capabilities: Mutex::default(),
            ending: CancellationToken::new(),
            tasks: TaskTracker::new(),
            config,
            model: Mutex::default(),
            open: Mutex::default(),
        }
    }

    pub async fn open(self: Arc<Self>, opening: Opening) -> Result<(), Error> {
        let Opening { id, cwd, additional_directories, mcp_servers, connection, origin } = opening;
        let path = History::path(&self.config.history_folder, &id.0)?;
        let project = Project::open(cwd, &additional_directories)?;
        let replays = matches!(origin, Origin::Replayed);
        let folder = self.config.history_folder.clone();
        self.close(&id).await?;
        let (history, records) = spawn_blocking(move || match origin {
            Origin::New => History::create(path).map(|history| (history, Vec::new())),
            Origin::Resumed | Origin::Replayed => History::load(path),
            Origin::ForkOf(source) => Ok((History::fork(History::path(&folder, &source.0)?, path)?, Vec::new())),
        })
        .await??;
        let client = Client { connection, session: id.clone(), capabilities: self.client_capabilities.lock().clone() };
        if replays {
            replay(&records, &project, &client);
        }
        let closing = self.ending.child_token();
        let servers = Servers::start(mcp_servers, &project.folder, &self.config.environment, &closing, &self.tasks);
        let toolbox = Toolbox::new(client, project, servers, self.tasks.clone());
        let conversation = Conversation::new(history, toolbox, self.config.endpoint.provider);
        let session = Session {
            conversation: Arc::new(conversation.into()),
            turn: CancellationToken::new(),
            steering: Steering::default(),
            closing,
        };
        // Two requests to open the same session may have overlapped.
        self.open.lock().insert(id, session).inspect(|replaced| replaced.closing.cancel());
        Ok(())
    }

    /// Claims the session before it returns, so that a cancellation right behind the prompt finds the turn.
    pub fn prompt(
        &self,
        request: PromptRequest,
    ) -> Result<impl Future<Output = Result<StopReason, Error>> + use<>, Error> {
        let model = self.model()?;
        let mut open = self.open.lock();
        let session = open.get_mut(&request.session_id).ok_or(Error::UnknownSession)?;
        let mut conversation = session.conversation.clone().try_lock_owned().map_err(|_| Error::Busy)?;
        session.turn = session.closing.child_token();
        let stop = session.turn.clone();
        let inbox = session.steering.open();
        Ok(async move { conversation.turn(&model, request.prompt, inbox, &stop).await })
    }

    pub fn steer(&self, id: &SessionId, steer: Steer) {
        let steering = self.open.lock().get(id).map(|session| session.steering.clone());
        steering.unwrap_or_default().offer(steer);
    }

    pub fn cancel(&self, id: &SessionId) {
        self.open.lock().get(id).inspect(|session| session.turn.cancel());
    }

    pub fn close(&self, id: &SessionId) -> impl Future<Output = Result<(), Error>> + use<> {
        let session = self.open.lock().remove(id).inspect(|session| session.closing.cancel());
        async move {
            if let Some(session) = session {
                session.conversation.lock().await.toolbox.servers.stopped().await?;
            }
            Ok(())
        }
    }

    pub fn delete(&self, id: &SessionId) -> impl Future<Output = Result<(), Error>> + use<> {
        let closed = self.close(id);
        let path = History::path(&self.config.history_folder, &id.0);
        async move {
            closed.await?;
            // The protocol has the deletion of an unknown session succeed.
            path.map_or(Ok(()), History::delete)
        }
    }

    pub async fn end(&self) {
        self.ending.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn model(&self) -> Result<Arc<Model>, Error> {
        let mut slot = self.model.lock();
        let model = match slot.take() {
            Some(model) => model,
            None => Arc::new(Model::new(&self.config.endpoint, &self.config.model)?),
        };
        Ok(slot.insert(model).clone())
    }
}
