//! What the demo agent says and does.

use std::path::Path;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ContentChunk, ReadTextFileRequest, SessionId, SessionNotification, SessionUpdate, ToolCall, ToolCallLocation,
    ToolCallStatus, ToolKind, WriteTextFileRequest,
};
use agent_client_protocol::{Client, Error, ErrorCode};

pub(super) const FILE: &str = "greeting.js";
pub(super) const ORIGINAL: &str = r#"// Builds the line that the app shows at start-up.
export function greeting(name) {
  return "Hello, " + name;
}

console.log(greeting(process.argv[2]));
"#;
const PLAIN: &str = "export function greeting(name) {\n  return \"Hello, \" + name;\n";
const IMPROVED: &str = "export function greeting(name = \"world\") {\n  return `Hello, ${name.trim()}!`;\n";

const WELCOME: &str = "I am Tiller's **demo agent**. I follow a script: there is no model behind me, and nothing leaves \
this machine.\n\nThree things to try:\n\n\
1. Say **edit**, and I propose a change to `greeting.js`. Nothing is written until you allow it.\n\
2. Quit Tiller, open it again and say **recall**. The thread is still here, and I still know how it began.\n\
3. Pick a real agent in the dropdown below.";

const WORD_TIME: Duration = Duration::from_millis(12);

pub(super) struct Speaker {
    pub client: ConnectionTo<Client>,
    pub session: SessionId,
}

impl Speaker {
    pub async fn answer(&self, message: &str, first_message: Option<String>, project: &Path) -> Result<(), Error> {
        let message = message.to_lowercase();
        match first_message {
            Some(first) if message.contains("recall") => {
                self.say(&format!("This thread began with you saying:\n\n> {}", first.replace('\n', "\n> "))).await
            }
            _ if message.contains("edit") => self.edit(&project.join(FILE)).await,
            _ => self.say(WELCOME).await,
        }
    }

    async fn edit(&self, path: &Path) -> Result<(), Error> {
        let thought = "The script says: read the file, then propose one small change.";
        self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(thought.into())))?;
        let text =
            match self.client.send_request(ReadTextFileRequest::new(self.session.clone(), path)).block_task().await {
                Ok(file) => file.content,
                Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => String::new(),
                Err(error) => return Err(error),
            };
        if !text.is_empty() {
            let read = ToolCall::new(crate::new_id(), "Read").kind(ToolKind::Read).status(ToolCallStatus::Completed);
            self.send(SessionUpdate::ToolCall(read.locations(vec![ToolCallLocation::new(path)])))?;
        }
        let (pitch, proposal) = if text.contains(PLAIN) {
            ("With no argument, this greets `undefined`. I would give `name` a default.", text.replace(PLAIN, IMPROVED))
        } else if text.contains(IMPROVED) {
            ("My earlier change is in place, so this time I propose to take it back.", text.replace(IMPROVED, PLAIN))
        } else {
            ("The function that I know is not there, so I propose to add it.", text + ORIGINAL)
        };
        self.say(pitch).await?;
        match self
            .client
            .send_request(WriteTextFileRequest::new(self.session.clone(), path, proposal))
            .block_task()
            .await
        {
            Ok(_) => self.say("Done: `greeting.js` is changed on disk.").await,
            Err(error) => self.say(&format!("I left the file as it was. {}", error.message)).await,
        }
    }

    async fn say(&self, text: &str) -> Result<(), Error> {
        for word in text.split_inclusive(' ') {
            self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(word.into())))?;
            tokio::time::sleep(WORD_TIME).await;
        }
        Ok(())
    }

    fn send(&self, update: SessionUpdate) -> Result<(), Error> {
        self.client.send_notification(SessionNotification::new(self.session.clone(), update))
    }
}
