//! Folds what seven real agents sent (`tests/traces`), and a few things that none of them did.

use serde_json::{Value, json};

use super::Transcript;
use crate::acp::{CallReport, SessionChange, Update};
use crate::model::*;

const AGENTS: [&str; 7] = ["gemini", "opencode", "qwen", "claude", "codex", "copilot", "vibe"];

struct Folded {
    transcript: Transcript,
    session: SessionInfo,
    entries: Vec<Entry>,
    /// Applies the batch after every update, rather than once at the end.
    eager: bool,
}

impl Folded {
    fn new(eager: bool) -> Self {
        let transcript = Transcript::new("/workspace".into(), String::new(), 0);
        Self { transcript, session: SessionInfo::default(), entries: Vec::new(), eager }
    }

    fn of_trace(agent: &str, eager: bool) -> Self {
        let path = format!("{}/../../tests/traces/{agent}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let mut folded = Self::new(eager);
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let message = &serde_json::from_str::<Value>(line).unwrap()["message"];
            let params = &message["params"];
            match message["method"].as_str() {
                Some("session/prompt") => folded.prompt(params["prompt"][0]["text"].as_str().unwrap()),
                Some("session/update") => folded.update(params["update"].clone()),
                Some("session/request_permission") => folded.allow(&params["toolCall"]),
                _ if message["result"]["stopReason"].is_string() => folded.transcript.stop_open_calls(&[]),
                _ => SessionChange::of_result(&message["result"]).apply(&mut folded.session),
            }
        }
        folded.flush();
        folded
    }

    fn of(updates: impl IntoIterator<Item = Value>) -> Vec<Entry> {
        let mut folded = Self::new(true);
        updates.into_iter().for_each(|update| folded.update(update));
        folded.entries
    }

    fn prompt(&mut self, text: &str) {
        self.transcript.add_message(text.into(), Vec::new());
        self.transcript.begin_turn();
    }

    fn ask(&mut self, call: &Value) -> EntryId {
        self.transcript.mention_in_question(&CallReport::read(call), None)
    }

    fn allow(&mut self, call: &Value) {
        let card = self.ask(call);
        let verdict = Verdict::new(VerdictOutcome::Allowed, "Yes".into());
        self.transcript.set_verdict(card, verdict);
    }

    fn command(&self, card: EntryId) -> &str {
        self.transcript.calls().get(card).unwrap().tool().command.as_deref().unwrap()
    }

    fn update(&mut self, update: Value) {
        match Update::read(&update) {
            Update::Session(change) => change.apply(&mut self.session),
            update => drop(self.transcript.fold(&update, "")),
        }
        if self.eager {
            self.flush();
        }
    }

    fn flush(&mut self) {
        for change in self.transcript.take_batch().changes {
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
    bodies.into_iter().map(body_as_markdown).collect()
}

#[test]
fn a_command_ends_as_it_did_whatever_the_agent_calls_that() {
    let ending = |is_interrupted: bool, status: &str, output: Value| {
        let mut folded = Folded::new(true);
        let input = json!({ "command": "make", "cwd": "/workspace/app" });
        folded.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "kind": "execute", "rawInput": input }));
        if is_interrupted {
            folded.transcript.note_interruption();
        }
        folded.update(
            json!({ "sessionUpdate": "tool_call_update", "toolCallId": "t", "status": status, "rawOutput": output }),
        );
        let tool = folded.transcript.calls().get(0).unwrap().tool().clone();
        assert_eq!(tool.folder.as_deref(), Some("app"));
        (tool.status, tool.terminal.and_then(|terminal| terminal.exit?.code))
    };
    assert_eq!(ending(false, "completed", json!({ "metadata": { "exit": 3 } })), (ToolStatus::Failed, Some(3)));
    assert_eq!(ending(false, "completed", json!({ "exitCode": 0 })), (ToolStatus::Completed, None));
    assert_eq!(ending(true, "completed", json!({ "exitCode": 0 })), (ToolStatus::Completed, None));
    assert_eq!(ending(true, "completed", Value::Null), (ToolStatus::Stopped, None));
    assert_eq!(ending(true, "failed", json!({ "exitCode": 143 })), (ToolStatus::Stopped, None));
    assert_eq!(ending(true, "failed", Value::Null), (ToolStatus::Stopped, None));
}

#[test]
fn every_real_agents_turns_read_the_same() {
    for agent in AGENTS {
        let folded = Folded::of_trace(agent, true);
        assert_eq!(markdown(folded.turn("say Hello")), ["Hello from the scripted model."], "{agent}");

        let summaries = |words| folded.tools(words).into_iter().map(Tool::summary).collect::<Vec<_>>();
        assert_eq!(summaries("write /workspace/approved"), ["Edit approved.txt"], "{agent}");
        assert_eq!(summaries("edit").last().unwrap(), "Edit notes.txt", "{agent}");
        assert_eq!(summaries("run"), ["Run echo hello && touch ran.txt"], "{agent}");
        assert_eq!(folded.tools("run")[0].command.as_deref(), Some("echo hello && touch ran.txt"), "{agent}");

        let rejected = folded.tools("write /workspace/rejected");
        assert!(matches!(rejected[..], [Tool { status: ToolStatus::Failed | ToolStatus::Stopped, .. }]), "{agent}");

        let thinking = folded.turn("think");
        assert!(
            matches!(thinking[..], [Body::Thought { text }, Body::Agent { .. }] if text.contains("Weighing the options.")),
            "{agent}"
        );
        assert!(matches!(folded.turn("slow")[0], Body::Agent { text, .. } if text.starts_with("tick1")), "{agent}");

        assert!(!folded.entries.iter().any(|entry| matches!(entry.body, Body::Notice(_))), "{agent}");
        assert!(folded.session.options.iter().any(|option| option.mode().is_some()), "{agent}");
        assert!(!folded.session.commands.is_empty(), "{agent}");
    }
}

#[test]
fn a_plan_becomes_a_checklist() {
    for agent in ["qwen", "claude", "codex"] {
        let plan = markdown(Folded::of_trace(agent, true).turn("plan"));
        assert!(plan.contains(&"- [ ] Read the code\n- [ ] Fix the bug\n".into()), "{agent}: {plan:?}");
    }
}

#[test]
fn where_batches_end_makes_no_difference() {
    for agent in AGENTS {
        let bodies =
            |eager| Folded::of_trace(agent, eager).entries.into_iter().map(|entry| entry.body).collect::<Vec<_>>();
        assert_eq!(bodies(true), bodies(false), "{agent}");
    }
}

#[test]
fn what_is_unknown_costs_only_itself() {
    let entries = Folded::of([
        json!({ "sessionUpdate": "future_thing" }),
        json!({ "sessionUpdate": "future_thing" }),
        json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "title": "{\"a\":1}", "kind": "zzz", "content": null }),
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "t", "status": "completed", "locations": [7] }),
        say("ok"),
    ]);
    let expected = ["does not know: future_thing", "- Use a tool", "ok"];
    assert_eq!(entries.len(), expected.len());
    for (entry, expected) in entries.iter().zip(expected) {
        assert!(body_as_markdown(&entry.body).contains(expected), "{entry:?}");
    }
}

#[test]
fn a_label_never_shows_json() {
    for (title, label) in
        [("list_issues", "List issues"), ("github: search {\"q\":1}", "github: search"), ("{}", "Use a tool")]
    {
        let entries = Folded::of([json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "title": title })]);
        assert!(matches!(&entries[0].body, Body::Tool(tool) if tool.label == label), "{entries:?}");
    }
}

#[test]
fn the_end_of_a_message_finds_its_start_after_the_next_prompt() {
    let part = |text: &str, id: &str| json!({ "sessionUpdate": "agent_message_chunk", "messageId": id, "content": say(text)["content"] });
    let mut folded = Folded::new(true);
    folded.update(part("Hel", "m1"));
    folded.prompt("next");
    folded.update(part("lo", "m1"));
    folded.update(part("New", "m2"));
    assert_eq!(markdown(folded.entries.iter().map(|entry| &entry.body)), ["Hello", "next", "New"]);
}

#[test]
fn blank_chunks_make_no_entry_but_keep_an_indent() {
    assert!(Folded::of([say(""), say("\n")]).is_empty());
    assert_eq!(body_as_markdown(&Folded::of([say("    "), say("code")])[0].body), "    code");
}

fn running(command: &str) -> Value {
    json!({ "sessionUpdate": "tool_call_update", "toolCallId": "t", "kind": "execute", "rawInput": { "command": command } })
}

#[test]
fn the_agent_cannot_change_the_command_on_a_card_once_it_has_asked() {
    let mut folded = Folded::new(true);
    let card = folded.ask(&running("rm -r src"));
    folded.update(running("ls"));
    assert_eq!(folded.command(card), "rm -r src");
    folded.allow(&running("rm -r src"));
    folded.update(running("ls"));
    assert_eq!(folded.command(card), "rm -r src");
}

#[test]
fn two_open_questions_under_one_id_get_a_card_each() {
    let mut folded = Folded::new(true);
    let cards = ["rm -r src", "ls"].map(|command| folded.ask(&running(command)));
    assert_eq!(cards.map(|card| folded.command(card)), ["rm -r src", "ls"]);
}

#[test]
fn arguments_in_the_text_count_for_more_than_a_title() {
    let text = json!({ "type": "text", "text": r#"{"command":"git status && git push"}"# });
    let mut folded = Folded::new(true);
    let card = folded.ask(&json!({ "title": "Shell: git st...", "content": [{ "type": "content", "content": text }] }));
    assert_eq!(folded.command(card), "git status && git push");
}

#[test]
fn only_a_long_title_with_an_ellipsis_is_taken_for_a_summary() {
    for (title, is_summarised) in
        [("go test ./...", false), ("git status --short --branch --untracked-files=a...", true)]
    {
        let mut folded = Folded::new(true);
        let card = folded.ask(&json!({ "kind": "execute", "title": title }));
        assert_eq!(folded.transcript.calls().get(card).unwrap().is_summarised(), is_summarised, "{title}");
    }
}
