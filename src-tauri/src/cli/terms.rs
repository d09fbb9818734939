//! The flags that `tiller run` and `tiller race` share: where the agent may work, and on what terms.

use serde_json::{Value, json};
use tiller_core::{OptionWish, Result, Role};

use super::approval::Approve;
use super::client::Client;
use super::questioning::is_on_terminal;

#[derive(clap::Args)]
#[group(skip)]
pub struct Terms {
    /// Give the thread a further folder, for this turn and later ones. It may be given several times
    #[arg(long = "add-dir", value_name = "DIR")]
    added_folders: Vec<String>,
    /// Confine the agent and all that it starts, for this turn and later ones. Edits and commands then go ahead unasked
    #[arg(long)]
    pub sandbox: bool,
    /// The agent's mode, such as plan
    #[arg(long)]
    pub mode: Option<String>,
    /// Set one of the agent's options, such as model=opus. It may be given several times
    #[arg(long = "option", value_name = "ID=VALUE", value_parser = option_wish)]
    options: Vec<OptionWish>,
    /// What to allow unasked. The rest is rejected. Without this, a terminal asks and anything else rejects
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    pub approve: Option<Approve>,
    /// Print the thread's id and return. The turn goes on, and without --approve its questions wait for any client
    #[arg(long)]
    pub detach: bool,
}

impl Terms {
    pub fn role(&self) -> Role {
        if self.detach { Role::Command } else { Role::Run }
    }

    pub async fn added_folders(&self, client: &Client) -> Result<Vec<String>> {
        let mut added = Vec::new();
        for folder in &self.added_folders {
            added.push(client.folder(folder).await?);
        }
        Ok(added)
    }

    pub fn wishes(&self) -> Vec<OptionWish> {
        let mode = self.mode.clone().map(|value| OptionWish { option: "mode".into(), value });
        self.options.iter().cloned().chain(mode).collect()
    }

    /// The arguments of `run_prompt`.
    pub fn prompt(&self, client: &Client, thread: &str, text: &str) -> Value {
        // Through ssh the turn outlives the link, so the service must know what to do with no one there.
        let is_unattended = client.is_remote() && !self.detach && !is_on_terminal();
        let approve = self.approve.or(is_unattended.then_some(Approve::None)).map(tiller_core::Approve::from);
        json!({ "threadId": thread, "text": text, "approve": approve, "options": self.wishes() })
    }
}

fn option_wish(text: &str) -> Result<OptionWish, &'static str> {
    let (option, value) = text.split_once('=').ok_or("write it as ID=VALUE")?;
    Ok(OptionWish { option: option.trim().into(), value: value.trim().into() })
}
