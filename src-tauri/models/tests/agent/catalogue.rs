//! Lists of models.

use serde_json::{Value, json};
use tiller_models::{Endpoint, Error, Provider, list_models};

use crate::support::{KEY, StandIn};

async fn list(provider: Provider, page: Value) -> Result<Vec<String>, Error> {
    let server = StandIn::start(provider).await;
    server.page("/v1/models", page);
    let api_key = provider.needs_key().then(|| KEY.into());
    let models = list_models(&Endpoint {
        provider,
        base_url: format!("{}/v1/", server.address),
        api_key,
        workspace: None,
        network: Default::default(),
    })
    .await?;
    Ok(models.into_iter().map(|model| format!("{} = {}", model.id, model.name)).collect())
}

#[tokio::test]
async fn only_chat_models_are_listed() {
    let page = json!({ "data": [{ "id": "claude", "display_name": "Claude" }] });
    assert_eq!(list(Provider::Anthropic, page).await.unwrap(), ["claude = Claude"]);
    let page = json!({ "data": [{ "id": "old", "created": 1 }, { "id": "whisper-1" }, { "id": "new", "created": 2 }] });
    assert_eq!(list(Provider::OpenAi, page).await.unwrap(), ["new = new", "old = old"]);
    let page = json!({ "data": [{ "id": "qwen" }, { "id": "text-embedding-nomic" }] });
    assert_eq!(list(Provider::LmStudio, page).await.unwrap(), ["qwen = qwen"]);
}

#[tokio::test]
async fn another_kind_of_server_is_an_error() {
    let error = list(Provider::LmStudio, json!(["something"])).await.unwrap_err();
    assert!(error.to_string().ends_with("Check the address in Settings or in LMSTUDIO_BASE_URL."));
}
