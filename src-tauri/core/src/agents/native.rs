//! The models that the built-in agent runs.

use futures::{SinkExt, TryStreamExt};
use tiller_models::Provider;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use super::launch::{BuiltIn, Launch, Reach};
use super::{Agents, catalogue};
use crate::config::WritePolicy;
use crate::{Error, Result, Tiller};

const MAX_MESSAGE_BYTES: usize = 64 << 20;
const MAX_NAME_BYTES: usize = 200;

/// `anthropic:NAME`, `openai:NAME` or `lmstudio:NAME`.
pub(super) struct NativeModel {
    pub provider: Provider,
    name: String,
}

impl NativeModel {
    /// `None` if the prefix is no provider's.
    pub fn parse(model: &str) -> Result<Option<Self>> {
        let (prefix, name) = model.split_once(':').unwrap_or((model, ""));
        let Some(provider) = Provider::from_prefix(&prefix.trim().to_lowercase()) else { return Ok(None) };
        let name = name.trim();
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            let prefix = provider.prefix();
            return Err(Error::Usage(format!("Name a model of at most {MAX_NAME_BYTES} characters: {prefix}:NAME.")));
        }
        Ok(Some(Self { provider, name: name.into() }))
    }

    pub fn model(&self) -> String {
        format!("{}:{}", self.provider.prefix(), self.name)
    }
}

impl Agents {
    pub(super) async fn launch_native(&self, native: NativeModel) -> Result<Launch> {
        let endpoint = self.endpoint(&self.settings(), native.provider).await?;
        if native.provider.needs_key() && endpoint.api_key.is_none() {
            return Err(Error::Usage(tiller_models::Error::NoKey(native.provider).to_string()));
        }
        Ok(Launch {
            model: native.model(),
            title: native.name.clone(),
            write_policy: WritePolicy::Approve,
            auth_method_id: None,
            profile: Some(&catalogue::BUILT_IN),
            reach: Reach::BuiltIn(BuiltIn {
                endpoint,
                model: native.name,
                history_folder: self.home.histories(),
                inherited: self.environment().await.clone(),
            }),
        })
    }

    /// Deletes what the built-in agent remembers of a session. Other agents keep their own.
    pub fn forget_session(&self, model: &str, session_id: &str) {
        if matches!(NativeModel::parse(model), Ok(Some(_)))
            && let Err(error) = tiller_models::delete_history(&self.home.histories(), session_id)
        {
            tracing::warn!(%error, "a session's history was left");
        }
    }
}

impl Tiller {
    /// Speaks ACP as the built-in agent on stdin and stdout, until stdin ends.
    pub async fn serve_built_in(&self, model: &str) -> Result<()> {
        let wrong = || {
            Error::Usage(format!(
                "\"{model}\" is not a native model. Write it as anthropic:NAME, openai:NAME or lmstudio:NAME."
            ))
        };
        let native = NativeModel::parse(model)?.ok_or_else(wrong)?;
        let Reach::BuiltIn(agent) = self.services.agents.launch_native(native).await?.reach else {
            return Err(wrong());
        };
        let broken = |error: LinesCodecError| std::io::Error::other(error);
        let outgoing =
            SinkExt::<String>::sink_map_err(FramedWrite::new(tokio::io::stdout(), LinesCodec::new()), broken);
        let incoming = FramedRead::new(tokio::io::stdin(), LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES));
        let served = tiller_models::serve(agent.into(), outgoing, incoming.map_err(broken)).await;
        served.map_err(|error| Error::Failed(error.to_string()))
    }
}
