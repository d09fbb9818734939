//! Folds what seven real agents sent (`tests/traces`), and a few things that none of them did.

use serde_json::{Value, json};

use super::*;
use crate::model::SessionInfo;
use crate::model::*;

const AGENTS: [&str; 7] = ["gemini", "opencode", "qwen", "claude", "codex", "copilot", "vibe"];

struct Transcript {
    fold: Fold,
    batch: Batch,
    session: SessionInfo,
    entries: Vec<Entry>,
    /// Applies the batch after every update, rather than once at the end.
    eager: bool,
}

impl Transcript {
    fn new(eager: bool) -> Self {
        let fold = Fold::new("/workspace".into());
        Self { fold, batch: Batch::default(), session: SessionInfo::default(), entries: Vec::new(), eager }
    }

    fn of_trace(agent: &str, eager: bool) -> Self {
        let path = format!("{}/../../tests/traces/{agent}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let mut transcript = Self::new(eager);
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let message = &serde_json::from_str::<Value>(line).unwrap()["message"];
            let params = &message["params"];
            match message["method"].as_str() {
                Some("session/prompt") => transcript.prompt(params["prompt"][0]["text"].as_str().unwrap()),
                Some("session/update") => transcript.update(params["update"].clone()),
                Some("session/request_permission") => {
                    transcript.fold.calls.mention(&params["toolCall"], false, &mut transcript.batch);
                }
                _ if message["result"]["stopReason"].is_string() => {
                    transcript.fold.calls.stop_open(&mut transcript.batch)
                }
                _ => transcript.session.absorb_options(&message["result"]),
            }
        }
        transcript.flush();
        transcript
    }

    fn of(updates: impl IntoIterator<Item = Value>) -> Vec<Entry> {
        let mut transcript = Self::new(true);
        updates.into_iter().for_each(|update| transcript.update(update));
        transcript.entries
    }

    fn prompt(&mut self, text: &str) {
        self.batch.add(Body::User { text: text.into(), images: Vec::new() });
        self.fold.begin_turn();
    }

    fn update(&mut self, update: Value) {
        if !self.session.absorb_update(&update) && update["sessionUpdate"] != "session_info_update" {
            self.fold.apply(&update, &mut self.batch);
        }
        if self.eager {
            self.flush();
        }
    }

    fn flush(&mut self) {
        for change in self.batch.take().changes {
            match change {
                EntryChange::Add(entry) => self.entries.push(entry),
                EntryChange::Append(id, text) => self.entries[id as usize].body.text_mut().unwrap().push_str(&text),
                EntryChange::Replace(entry) => self.entries[entry.id as usize] = entry.clone(),
            }
        }
    }

    /// The entries after the prompt that starts with `words`, up to the next.
    fn turn(&self, words: &str) -> Vec<&Body> {
        let bodies = self.entries.iter().map(|entry| &entry.body);
        let from_prompt = bodies.skip_while(|body| !matches!(body, Body::User { text, .. } if text.starts_with(words)));
        from_prompt.skip(1).take_while(|body| !matches!(body, Body::User { .. })).collect()
    }

    fn tools(&self, words: &str) -> Vec<&Tool> {
        self.turn(words)
            .into_iter()
            .filter_map(|body| if let Body::Tool(tool) = body { Some(tool) } else { None })
            .collect()
    }
}

fn say(text: &str) -> Value {
    json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } })
}

fn markdown<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> Vec<String> {
    bodies.into_iter().map(Body::to_markdown).collect()
}

#[test]
fn every_real_agents_turns_read_the_same() {
    for agent in AGENTS {
        let transcript = Transcript::of_trace(agent, true);
        assert_eq!(markdown(transcript.turn("say Hello")), ["Hello from the scripted model."], "{agent}");

        let summaries = |words| transcript.tools(words).into_iter().map(Tool::summary).collect::<Vec<_>>();
        assert_eq!(summaries("write /workspace/approved"), ["Edit approved.txt"], "{agent}");
        assert_eq!(summaries("edit").last().unwrap(), "Edit notes.txt", "{agent}");
        assert_eq!(summaries("run"), ["Run echo hello && touch ran.txt"], "{agent}");
        assert_eq!(transcript.tools("run")[0].command.as_deref(), Some("echo hello && touch ran.txt"), "{agent}");

        let rejected = transcript.tools("write /workspace/rejected");
        assert!(matches!(rejected[..], [Tool { status: ToolStatus::Failed | ToolStatus::Stopped, .. }]), "{agent}");

        let thinking = transcript.turn("think");
        assert!(
            matches!(thinking[..], [Body::Thought { text }, Body::Agent { .. }] if text.contains("Weighing the options.")),
            "{agent}"
        );
        assert!(matches!(transcript.turn("slow")[0], Body::Agent { text, .. } if text.starts_with("tick1")), "{agent}");

        assert!(!transcript.entries.iter().any(|entry| matches!(entry.body, Body::Notice(_))), "{agent}");
        assert!(transcript.session.options.iter().any(|option| option.mode().is_some()), "{agent}");
        assert!(!transcript.session.commands.is_empty(), "{agent}");
    }
}

#[test]
fn a_plan_becomes_a_checklist() {
    for agent in ["qwen", "claude", "codex"] {
        let plan = markdown(Transcript::of_trace(agent, true).turn("plan"));
        assert!(plan.contains(&"- [ ] Read the code\n- [ ] Fix the bug\n".into()), "{agent}: {plan:?}");
    }
}

#[test]
fn where_batches_end_makes_no_difference() {
    for agent in AGENTS {
        let bodies =
            |eager| Transcript::of_trace(agent, eager).entries.into_iter().map(|entry| entry.body).collect::<Vec<_>>();
        assert_eq!(bodies(true), bodies(false), "{agent}");
    }
}

#[test]
fn what_is_unknown_costs_only_itself() {
    let entries = Transcript::of([
        json!({ "sessionUpdate": "future_thing" }),
        json!({ "sessionUpdate": "future_thing" }),
        json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "title": "{\"a\":1}", "kind": "zzz", "content": null }),
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "t", "status": "completed", "locations": [7] }),
        say("ok"),
    ]);
    let expected = ["does not know: future_thing", "- Use a tool", "ok"];
    assert_eq!(entries.len(), expected.len());
    for (entry, expected) in entries.iter().zip(expected) {
        assert!(entry.body.to_markdown().contains(expected), "{entry:?}");
    }
}

#[test]
fn a_label_never_shows_json() {
    for (title, label) in
        [("list_issues", "List issues"), ("github: search {\"q\":1}", "github: search"), ("{}", "Use a tool")]
    {
        let entries = Transcript::of([json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "title": title })]);
        assert!(matches!(&entries[0].body, Body::Tool(tool) if tool.label == label), "{entries:?}");
    }
}

#[test]
fn the_end_of_a_message_finds_its_start_after_the_next_prompt() {
    let part = |text: &str, id: &str| json!({ "sessionUpdate": "agent_message_chunk", "messageId": id, "content": say(text)["content"] });
    let mut transcript = Transcript::new(true);
    transcript.update(part("Hel", "m1"));
    transcript.prompt("next");
    transcript.update(part("lo", "m1"));
    transcript.update(part("New", "m2"));
    assert_eq!(markdown(transcript.entries.iter().map(|entry| &entry.body)), ["Hello", "next", "New"]);
}

#[test]
fn blank_chunks_make_no_entry_but_keep_an_indent() {
    assert!(Transcript::of([say(""), say("\n")]).is_empty());
    assert_eq!(Transcript::of([say("    "), say("code")])[0].body.to_markdown(), "    code");
}
