//! What the model has seen of a file, worked out from its history, so that it survives a resume or a change of model.

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource, ToolKind};
use reqwest::Url;

use super::specs::BuiltIn;
use crate::history::{Context, Entry, Step};
use crate::project::Project;
use crate::seen::{Seen, Sighting, Version};

/// As of the latest reply. `file` is the project's name for it.
pub(super) fn recall(context: &Context, project: &Project, file: &str) -> Seen {
    let entries = context.entries();
    let mut seen = if entries.iter().any(predates_sightings) { Seen::unrecorded() } else { Seen::default() };
    for (index, entry) in entries.iter().enumerate() {
        match entry {
            Entry::Prompt(blocks) | Entry::Steering(blocks) => {
                for text in blocks.iter().filter_map(|block| attached_text(block, project, file)) {
                    seen.add(Sighting::Whole { version: Version::of(text) });
                }
            }
            Entry::Step(step) => {
                // The model wrote all the calls of a reply before it got the result of any.
                let is_latest = index + 1 == entries.len();
                for call in &step.reply.calls {
                    let Some(outcome) = step.outcome_of(call) else { continue };
                    let is_own_change = !outcome.failed && kind_of(&call.name) == Some(ToolKind::Edit);
                    let saw = outcome.saw.as_ref().filter(|saw| saw.file == file && (is_own_change || !is_latest));
                    if let Some(saw) = saw {
                        seen.add(saw.sighting.clone());
                    }
                }
            }
        }
    }
    seen
}

fn kind_of(tool: &str) -> Option<ToolKind> {
    BuiltIn::named(tool).map(BuiltIn::kind)
}

/// The first release did not record what its file tools showed.
fn predates_sightings(entry: &Entry) -> bool {
    let Entry::Step(step @ Step { reply, .. }) = entry else { return false };
    let file_calls =
        reply.calls.iter().filter(|call| matches!(kind_of(&call.name), Some(ToolKind::Read | ToolKind::Edit)));
    file_calls.filter_map(|call| step.outcome_of(call)).any(|outcome| !outcome.failed && outcome.saw.is_none())
}

fn attached_text<'a>(block: &'a ContentBlock, project: &Project, file: &str) -> Option<&'a str> {
    let ContentBlock::Resource(embedded) = block else { return None };
    let EmbeddedResourceResource::TextResourceContents(resource) = &embedded.resource else { return None };
    let path = Url::parse(&resource.uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    (project.name_of(&path) == file).then_some(&resource.text)
}
