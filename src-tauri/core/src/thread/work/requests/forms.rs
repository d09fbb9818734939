//! The agent asks the user for information, or to visit a page.

use std::collections::HashSet;

use crate::acp::{FormRequest, Reply, Response};
use crate::model::{
    Decision, DecisionOption, EntryId, Field, Form, FormValues, Notice, NoticeLevel, OptionKind, Subject, Tool,
    ToolStatus, Verdict, VerdictOutcome, first_line,
};
use crate::thread::transcript::Transcript;

#[derive(Default)]
pub(super) struct Forms {
    opened_pages: HashSet<String>,
}

pub(super) struct Inquiry {
    form: Form,
    page_id: Option<String>,
    card: Option<EntryId>,
}

impl From<FormRequest> for Inquiry {
    fn from(FormRequest { form, page_id }: FormRequest) -> Self {
        Self { form, page_id, card: None }
    }
}

impl Inquiry {
    pub fn put_on_card(&mut self, transcript: &mut Transcript) -> EntryId {
        self.card.unwrap_or_else(|| self.show(&FormValues::new(), transcript))
    }

    pub fn decision(&self, card: EntryId) -> Decision {
        let (title, accept) = match self.form.url {
            Some(_) => ("Wants you to open a web page", "Open in browser"),
            None => ("Has a question", "Send"),
        };
        let options = vec![
            DecisionOption::new("accept", accept, OptionKind::AllowOnce),
            DecisionOption::new("decline", "Decline", OptionKind::RejectOnce),
        ];
        Decision { form: Some(self.form.clone()), ..Decision::new(card, Subject::Form, title.into(), options) }
    }

    fn summary_of(&self, values: &FormValues) -> Option<String> {
        let fields = &self.form.fields;
        let answers = fields.iter().filter_map(|field| {
            let answer = first_line(&field.spell(values.get(&field.name)?), 200);
            Some(if values.len() > 1 { format!("{}: {answer}", field.title) } else { answer })
        });
        (!values.is_empty()).then(|| format!("You answered: {}", answers.collect::<Vec<_>>().join(" · ")))
    }

    /// A page's address may hold a secret, so only its site is kept.
    fn show(&mut self, values: &FormValues, transcript: &mut Transcript) -> EntryId {
        let card = *self.card.get_or_insert_with(|| transcript.add_card(Tool::default()));
        let Form { message, url, fields } = &self.form;
        let field = |name: &str, value| Field { name: name.into(), value };
        let urls = url.iter().flat_map(|url| url::Url::parse(url));
        let site = urls.map(|url| field("Site", url.origin().ascii_serialization()));
        let answers = fields.iter().filter_map(|each| Some(field(&each.title, each.spell(values.get(&each.name)?))));
        let fields = [field("Question", message.clone())].into_iter().chain(site).chain(answers).collect();
        transcript.show_form(card, format!("Question: {}", first_line(message, 200)), fields);
        card
    }
}

impl Forms {
    pub fn accept(&mut self, mut inquiry: Inquiry, values: FormValues, reply: Reply, transcript: &mut Transcript) {
        let card = inquiry.show(&values, transcript);
        transcript.set_status(card, ToolStatus::Completed);
        if let Some(label) = inquiry.summary_of(&values) {
            transcript.set_verdict(
                card,
                Verdict { notable: true, by_user: true, ..Verdict::new(VerdictOutcome::Allowed, label) },
            );
        }
        if inquiry.form.url.is_none() {
            return reply.respond(Response::FormFilled(values));
        }
        self.opened_pages.extend(inquiry.page_id);
        reply.respond(Response::PageOpened);
    }

    pub fn note_page_done(&mut self, page_id: &str, transcript: &mut Transcript) {
        if self.opened_pages.remove(page_id) {
            transcript.notice(Notice::new(NoticeLevel::Info, "The agent has what it needed from the web page."));
        }
    }
}
