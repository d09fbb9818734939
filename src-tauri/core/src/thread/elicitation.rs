//! `elicitation/create`: the agent asks the user for information.

use agent_client_protocol::ErrorCode;
use serde_json::{Map, Value, json};

use super::decisions::{Choice, Question};
use super::task::Task;
use crate::acp::{Reply, Request};
use crate::model::{
    Decision, EntryId, Field, Form, Lenient, Notice, NoticeLevel, OptionKind, Part, Subject, Tool, ToolStatus,
    first_line, readable,
};

impl Task {
    pub fn on_elicitation(&mut self, Request { params, reply, .. }: Request) {
        let form = match Form::from_wire(&params) {
            Ok(form) => form,
            Err(why) => return reply.fail(ErrorCode::INVALID_PARAMS, why),
        };
        let entry = self.add_card(Tool::default());
        self.fold.calls.change(entry, &mut self.journal.batch, |call, batch| {
            call.title = format!("Question: {}", first_line(&form.message, 200));
            call.set_part(Part::Input(record(&form, &Map::new())), batch);
        });
        let (title, accept) = if form.url.is_some() {
            ("Wants you to open a web page", "Open in browser")
        } else {
            ("Has a question", "Send")
        };
        let options = [("accept", accept, OptionKind::AllowOnce), ("decline", "Decline", OptionKind::RejectOnce)];
        let decision = Decision {
            form: Some(form.clone()),
            ..Decision::new(entry, Subject::Form, title.into()).offering(options)
        };
        self.ask(decision, Question::Form { form, page_id: params.string_at("elicitationId") }, reply);
    }

    pub fn answer_form(&mut self, entry: EntryId, form: &Form, page_id: Option<String>, choice: Choice, reply: Reply) {
        self.fold.calls.change(entry, &mut self.journal.batch, |call, batch| {
            call.tool.status = ToolStatus::Completed;
            call.set_part(Part::Input(record(form, &choice.values)), batch);
        });
        match (choice.kind().allows(), &form.url) {
            (false, _) => reply.ok(json!({ "action": "decline" })),
            (true, None) => reply.ok(json!({ "action": "accept", "content": choice.values })),
            (true, Some(_)) => {
                self.opened_pages.extend(page_id);
                reply.ok(json!({ "action": "accept" }));
            }
        }
    }

    pub fn on_page_done(&mut self, page_id: &str) {
        if self.opened_pages.remove(page_id) {
            self.notice(Notice::new(NoticeLevel::Info, "The agent has what it needed from the web page."));
        }
    }
}

/// The question and its answers, for the card. A page's address may hold a secret, so only its site is kept.
fn record(form: &Form, values: &Map<String, Value>) -> Vec<Field> {
    let field = |name: &str, value| Field { name: name.into(), value };
    let site = form
        .url
        .iter()
        .flat_map(|url| url::Url::parse(url))
        .map(|url| field("Site", url.origin().ascii_serialization()));
    let answers = form.fields.iter().filter_map(|each| Some(field(&each.title, readable(values.get(&each.name)?))));
    [field("Question", form.message.clone())].into_iter().chain(site).chain(answers).collect()
}
