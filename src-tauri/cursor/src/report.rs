//! What one turn tells the client. Each update carries the place that it brings the client to.

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::{Client, UntypedMessage};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::api::Run;
use crate::calls::call_update;
use crate::place::Place;

pub(crate) struct Report {
    client: ConnectionTo<Client>,
    session: String,
    turn: String,
    place: Mutex<Place>,
}

impl Report {
    pub fn new(client: ConnectionTo<Client>, session: String, turn: String, place: Place) -> Self {
        Self { client, session, turn, place: Mutex::new(place) }
    }

    pub fn place(&self) -> Place {
        self.place.lock().clone()
    }

    /// Whether a run has begun for this turn's prompt.
    pub fn is_taken(&self) -> bool {
        self.place.lock().turn == self.turn
    }

    pub fn take(&self, run: String) {
        self.change_place(|place| {
            place.move_to(run);
            place.turn.clone_from(&self.turn);
        });
    }

    pub fn change_place(&self, change: impl FnOnce(&mut Place)) {
        change(&mut self.place.lock());
        self.send_marks(json!({}));
    }

    /// Sending the prompt again would be a new turn.
    pub fn say_it_is_over(&self) {
        self.send_marks(json!({ "isOver": true }));
    }

    pub fn notice(&self, severity: &str, text: &str) {
        self.send(json!({ "sessionUpdate": "notice", "severity": severity, "title": text }), json!({}));
    }

    /// An `interaction_update` of the stream.
    pub fn tell(&self, update: &Value, id: Option<String>) {
        let text = update["text"].as_str().unwrap_or_default();
        let mut place = self.place.lock();
        place.stream.pass(id);
        let told = match update["type"].as_str().unwrap_or_default() {
            "text-delta" => {
                place.said.add(text);
                chunk("agent_message_chunk", text)
            }
            "thinking-delta" => {
                place.said.close();
                chunk("agent_thought_chunk", text)
            }
            kind @ ("tool-call-started" | "tool-call-completed") => {
                place.said.close();
                call_update(update, kind == "tool-call-completed")
            }
            // The rest is bookkeeping, or repeats what the client has.
            _ => return,
        };
        drop(place);
        self.send(told, json!({}));
    }

    /// `has_gap` if the stream was not read to its end.
    pub fn tell_end(&self, run: &Run, has_gap: bool) {
        let place = self.place();
        let rest = place.said.rest_of(run.last_words());
        if has_gap && !(rest.is_some() && place.said.is_open()) {
            self.notice("warning", "Cursor no longer has the steps of this run, so some may be missing here.");
        }
        let words = if has_gap || place.said.is_nothing() { rest.unwrap_or(run.last_words()) } else { "" };
        self.place.lock().has_ended = true;
        self.send(chunk("agent_message_chunk", words), json!({ "branch": run.branch() }));
    }

    fn send_marks(&self, marks: Value) {
        self.send(json!({ "sessionUpdate": "session_info_update" }), marks);
    }

    fn send(&self, mut update: Value, mut marks: Value) {
        marks["isTaken"] = self.is_taken().into();
        marks["place"] = json!(self.place());
        update["_meta"] = json!({ "remoteWork": marks });
        let params = json!({ "sessionId": self.session, "update": update });
        if let Err(error) = self.client.send_notification(UntypedMessage { method: "session/update".into(), params }) {
            tracing::debug!(%error, "an update came after the connection ended");
        }
    }
}

fn chunk(kind: &str, text: &str) -> Value {
    json!({ "sessionUpdate": kind, "content": { "type": "text", "text": text } })
}
